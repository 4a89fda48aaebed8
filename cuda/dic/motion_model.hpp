// The four motion models of tracking, as affine warps.
#pragma once

#include "calotype/track.hpp"

#include "cuda/dic/warp.hpp"

namespace calotype::dic {

using Motion = Warp<double, 1>;

struct MotionModel {
  using Model = TrackOptions::Model;

  Model model;

  CALOTYPE_SHARED int parameters() const {
    return model == Model::affine ? 6 : static_cast<int>(model) + 1;
  }

  CALOTYPE_SHARED Motion motion(const double* p) const {
    if (model == Model::affine) return {{{p[0], p[2], p[3]}, {p[1], p[4], p[5]}}};
    const double sine = model == Model::uvq ? ::sin(p[2]) : 0;
    const double shrink = model == Model::uvq ? ::cos(p[2]) - 1 : 0;
    return {{{p[0], shrink, -sine}, {model == Model::u ? 0 : p[1], sine, shrink}}};
  }

  /// The model's nearest to any motion.
  CALOTYPE_SHARED void read(const Motion& from, double* p) const {
    const auto& of = from.of;
    const double all[] = {of[0][0], of[1][0], model == Model::uvq ? angle(from) : of[0][1],
                          of[0][2], of[1][1], of[1][2]};
    CALOTYPE_FOR(k, 0, 6) p[k] = k < parameters() ? all[k] : 0;
  }

  /// The derivative of a rigid motion by its angle.
  CALOTYPE_SHARED static Motion turn_at(const Motion& at) {
    const double sine = at.of[1][1];
    const double cosine = 1 + at.of[0][1];
    return {{{0, -sine, -cosine}, {0, cosine, -sine}}};
  }

  CALOTYPE_SHARED static double angle(const Motion& motion) {
    return atan2(motion.of[1][1] - motion.of[0][2], 2 + motion.of[0][1] + motion.of[1][2]);
  }
};

}  // namespace calotype::dic
