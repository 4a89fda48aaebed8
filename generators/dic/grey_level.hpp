#pragma once

#include "generators/common/dense.hpp"
#include "generators/dic/layout.hpp"

namespace calotype::dic {

/// The mean of a few pixels of a plane with a border. Sums of products of the plane less this keep
/// their digits, however bright it is.
struct GreyLevel {
  template <class Plane>
  Halide::Expr of(const Plane& plane) {
    constexpr int side = 6;
    Halide::Expr sum = 0.0F;
    const auto place = [&](int axis, int index) {
      return plane.dim(axis).min() + plane.dim(axis).extent() * (2 * index + 1) / (2 * side);
    };
    for (int index = 0; index < side * side; ++index) {
      const Halide::Expr value = plane(place(0, index % side), place(1, index / side));
      sum += Halide::select(is_number(value), value, 0.0F);
    }
    level() = sum / (side * side);
    return level();
  }

  void schedule(const Halide::Target& target) {
    level.compute_root();
    if (target.has_gpu_feature()) level.gpu_single_thread();
  }

  Halide::Func level{"level"};
};

}  // namespace calotype::dic
