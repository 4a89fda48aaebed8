#pragma once

#include <optional>

#include "calotype/edges.hpp"

#include "cuda/edges/geometry.hpp"
#include "host/common/planes.hpp"
#include "host/edges/filters.hpp"
#include "runtime/generated_kernel.hpp"

namespace calotype::edges {

/// The filters of a plan, on its device and in its number type.
struct DeviceFilters {
  DeviceFilters(Engine& engine, const EdgeOptions& options, DType real);

  Filters design;
  Array smoothing;
  Array taps;
};

/// The planes of one band, as (plane, row, column). cuda/edges/band_layout.hpp lines them up.
struct BandPlanes {
  View smooth;
  View ridge;
  View orientation;  ///< With the origin of `ridge`; empty without an orientation map.
};

/// The generated kernels of edge detection, bound to one image.
class DenseStages {
 public:
  DenseStages(Engine& engine, const EdgeOptions& options, const DeviceFilters& filters,
              const View& image, const View& orientation);

  Field field() const { return field_; }
  /// The elements of scratch memory that a band of so many rows needs.
  std::int64_t scratch_size(int rows) const;

  /// Takes image rows from `top` on as far as the ridge map, and fills their part of any `maps`.
  /// Several threads may call it at once, each with its own scratch memory.
  BandPlanes run(int top, int rows, const View& scratch, const View& maps) const;

 private:
  struct Shapes {
    PlaneShape converted;
    PlaneShape smooth;
    PlaneShape orientation;
    PlaneShape ridge;
  };

  Shapes shapes(int rows) const;
  void fill_maps(const View& smooth, int top, int rows, const View& maps) const;

  const EdgeOptions& options_;
  const DeviceFilters& filters_;
  View image_;
  View orientation_;
  Field field_;
  PlaneConverter convert_;
  std::optional<PlaneConverter> convert_orientation_;
  std::optional<GeneratedKernel> smooth_;
  GeneratedKernel suppress_;
  std::optional<GeneratedKernel> maps_;
  double noise_ = 0;
  double least_bend_ = 0;
};

}  // namespace calotype::edges
