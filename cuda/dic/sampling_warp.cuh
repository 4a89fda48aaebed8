// A warp as the Team of the solvers (subset_solver.hpp).
#pragma once

#include "cuda/common/warp_team.cuh"
#include "cuda/dic/interpolants.hpp"
#include "cuda/dic/matches.hpp"
#include "generators/dic/layout.hpp"

namespace calotype::dic {

struct SamplingWarp : WarpTeam {
  /// Rows follow on from each other, so that no lane idles at an odd side.
  template <class Visit>
  __device__ static void each_in_square(int side, const Visit& visit) {
    const int more_rows = size / side;
    const int more_columns = size % side;
    for (int column = lane() % side, row = lane() / side; row < side;) {
      visit(column, row, static_cast<float>(column), true);
      column += more_columns;
      row += more_rows;
      if (column >= side) {
        column -= side;
        ++row;
      }
    }
  }

  /// Here the whole block shares the pixels, which follow on from span to span.
  template <class Span, class Visit>
  __device__ static void each_in_spans(const Span* span, const Span* end, const Visit& visit) {
    for (int offset = threadIdx.x;; offset += blockDim.x) {
      for (; span != end && offset >= span->pixels(); ++span) offset -= span->pixels();
      if (span == end) return;
      const int x = span->begin + offset % span->width();
      visit(x, span->y + offset / span->width(), static_cast<float>(x), true);
    }
  }

  template <class Kernel, class Use>
  __device__ static auto sample(const Plane& plane, int x, int y, float u, float v,
                                const Use& use) {
    const float floor_u = ::floorf(u);
    const float floor_v = ::floorf(v);
    const auto corner = [](int place, int extent) {
      return max(-margin, min(place - taps_before<Kernel>, extent + margin - Kernel::taps));
    };
    const float* first = plane.at(corner(x + static_cast<int>(floor_u), plane.width),
                                  corner(y + static_cast<int>(floor_v), plane.height));
    return use(u - floor_u, v - floor_v,
               [&](int i, int j) { return __ldg(first + j * plane.pitch + i); });
  }
};

}  // namespace calotype::dic
