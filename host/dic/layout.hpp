// Where the user's points are, and where the subsets that measure them lie on a reference.
#pragma once

#include "calotype/dic.hpp"

#include "cuda/dic/field_steps.hpp"
#include "host/dic/anchor_finder.hpp"

namespace calotype::dic {

/// A grid, or else a list on the device.
struct Layout {
  DicGrid grid = {};
  /// n x 2, of whole pixels.
  Array centres = {};
  Box box = {};

  bool is_grid() const { return centres.empty(); }
  int count() const {
    return is_grid() ? grid.columns * grid.rows : static_cast<int>(centres.rows());
  }
  Sites sites(int side) const {
    return {grid, static_cast<const Pixel*>(centres.data()), count(), side};
  }
};

struct Points {
  /// For the first reference.
  Layout layout;
  /// n x 2 f32 on the device, or empty for a grid.
  Array listed = {};
};

/// Throws if the region has no point.
Points points_of(Engine& engine, const DicOptions& options, const View& listed, int width,
                 int height);

/// For the points where `field`, which is on the host, has taken them: a grid of the same step if
/// `dense`, or else a subset for each.
Layout moved_layout(Engine& engine, const DicField& field, bool dense, int width, int height);

/// The mask, which is on the host, as `field` has moved it. Pixels further than `reach` from every
/// valid point are off it.
Array moved_mask(Engine& engine, const View& mask, const DicField& field, int reach);

}  // namespace calotype::dic
