// What the stages of a subtraction share in handling planes.
#pragma once

#include <cstdint>
#include <vector>

#include "host/common/transfers.hpp"
#include "host/convolve/region.hpp"
#include "runtime/generated_kernel.hpp"

namespace calotype::convolve {

/// An f32 plane that knows where it lies.
struct Plane {
  Region region;
  Array pixels;

  static Plane allocate(Engine& engine, const Region& region) {
    return {region, engine.allocate<float>({region.height, region.width})};
  }
  static Plane constant(Engine& engine, const Region& region, double value) {
    return {region, constant_plane(engine, {region.height, region.width}, DType::f32, value)};
  }
  View operator[](const Region& part) const { return region.window(pixels, part); }
  Frame frame() const { return {region, pixels}; }
};

/// chosen = (mask & bits) != 0 ? where_set : elsewhere, over windows of one size.
void choose(Engine& engine, const View& mask, std::uint32_t bits, const View& where_set,
            const View& elsewhere, const View& chosen);

Region grown(const Region& region, std::int64_t margin);

/// Gives a value to the pixels that lie outside `inner`.
void fill_round(Engine& engine, const Plane& plane, const Region& inner, float value);

}  // namespace calotype::convolve
