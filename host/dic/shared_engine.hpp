// The shared-warp engine: each pass warps the frame once for all the subsets of a grid, and gets
// their sums as separable window moments, so that its cost follows the pixels, not the points.
#pragma once

#include "cuda/dic/shared_steps.hpp"
#include "host/dic/matcher.hpp"
#include "host/dic/window_moments.hpp"

namespace calotype::dic {

/// What depends on the options alone.
struct SharedKernels {
  SharedKernels(Engine& engine, const DicOptions& options);

  GeneratedKernel warp;
  /// In the order of PatternSums.
  std::array<WindowMoments, 3> pattern;
  /// In the order of SolveShared's sums.
  WindowMoments warped_greys;
  WindowMoments warped_slopes;
};

class SharedEngine {
 public:
  /// Whether it is the faster on this grid, and near enough to the exact engine for the tolerance.
  /// It takes no account of the device, so that all give one answer.
  static bool pays(const DicOptions& options, const DicGrid& grid);

  /// Keeps the sums of the reference for the whole series.
  SharedEngine(const Executor& executor, const SharedKernels& kernels,
               const ReferencePlanes& reference, const Sites& sites, int order);

  /// From the matcher's starts. Sites that it cannot settle stay pending, with better starts.
  /// `trend` is a plane near the displacement, about the image's origin. Returns the passes.
  int run(const Matcher& matcher, const Bordered& spline, const Affine& trend) const;

 private:
  template <int Order>
  int run(const Matcher& matcher, const Bordered& spline, const Affine& trend) const;
  Array allocate_sums(int count) const;
  bool wants_another_pass(const Matches& matches, float settled) const;

  const Executor& executor_;
  const SharedKernels& kernels_;
  ReferencePlanes reference_;
  Sites sites_;
  Array places_;
  Array pattern_sums_;
};

}  // namespace calotype::dic
