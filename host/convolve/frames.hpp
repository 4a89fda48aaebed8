// From a caller's planes to what the kernels take, and back.
#pragma once

#include <string_view>

#include "calotype/masked_image.hpp"
#include "calotype/report.hpp"

#include "host/convolve/region.hpp"
#include "runtime/engine.hpp"

namespace calotype::convolve {

/// Throws unless the planes are rows x columns, of one size within the limit, with an integer mask.
void require_masked_image(const MaskedView& input, std::string_view what);

/// A listed plane that is neither the frame's nor a standard one is most likely misspelt.
void warn_of_unknown_planes(std::string_view list, const MaskPlanes& planes, Report& report);

/// u32 if the mask is that wide or `bits` needs it; else u16.
DType mask_type_for(const View& mask, std::uint32_t bits);

/// A frame, and the memory of those of its planes that are not the caller's.
struct OwnedFrame {
  Region region;
  Array image = {};
  Array variance = {};
  Array mask = {};

  Frame view() const { return {region, image, variance, mask}; }
};

/// Copies or converts only the planes that are not as a Frame needs them. Absent ones stay absent.
OwnedFrame frame_of(Engine& engine, const MaskedView& input, DType mask_type);

/// Packed and uninitialised.
OwnedFrame allocate_frame(Engine& engine, const Region& region, bool with_variance,
                          DType mask_type);

/// The same with the planes that `frame` has.
OwnedFrame allocate_like(Engine& engine, const Frame& frame, const Region& region);

/// Gives each pixel of the target the nearest of the source, in the planes that both have.
void copy_nearest(Engine& engine, const Frame& source, const Frame& target);

/// Of a packed mask.
void clear_mask(Engine& engine, const View& mask);

/// Outside `inner`, gives the target the pixels of a source on the same region, and sets `bits`.
/// For a plane that the source lacks: NaN, infinite variance, and no other bit.
void fill_border(Engine& engine, const Frame& source, const Frame& target, const Region& inner,
                 std::uint32_t bits);

/// The frame's planes at `location`: copied to the host, with a wait, if they are not there.
MaskedImage deliver(Engine& engine, const OwnedFrame& frame, MaskPlanes planes, Location location);

}  // namespace calotype::convolve
