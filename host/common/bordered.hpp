// Images as float planes with a mirrored border, perhaps filtered on the way.
#pragma once

#include <span>

#include "host/common/planes.hpp"

namespace calotype {

struct Bordered {
  /// (plane, row, column), from the border's corner on. There may be more rows and columns.
  Array planes;
  int width = 0;
  int height = 0;
  int margin = 0;

  /// One plane with exactly its border, or with none.
  View bordered(int index = 0) const;
  View inner(int index = 0) const;
  /// (row, column, channel), without the border.
  View image() const;
};

/// A symmetric filter, on the device.
struct Filter {
  Array taps = {};
  int radius = 0;
};

class Borderer {
 public:
  Borderer(Engine& engine, int margin);

  /// Of an odd number of taps, which are scaled to sum to 1.
  Filter filter(std::span<const double> taps) const;
  /// One plane is the luma. The image is on the device.
  Bordered operator()(const View& image, int planes, const Filter& filter = {}) const;

 private:
  Engine* engine_;
  int margin_;
  GeneratedKernel smooth_;
};

Array allocate_planes(Engine& engine, const PlaneShape& shape);
/// One of (plane, row, column) as (row, column).
View plane_of(const View& planes, int index);

}  // namespace calotype
