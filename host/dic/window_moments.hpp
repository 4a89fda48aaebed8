// The host's side of the kernel dic_moments.
#pragma once

#include <array>
#include <vector>

#include "calotype/dic.hpp"

#include "runtime/generated_kernel.hpp"

namespace calotype::dic {

/// Sums over square windows of some products of planes, times each term up to a degree.
class WindowMoments {
 public:
  /// Planes (plane, row, column) whose first element is the pixel (left, top).
  struct Source {
    View planes;
    int left = 0;
    int top = 0;
  };

  /// Each product is a plane of the left source and one of the right. dx and dy count pixels from a
  /// window's centre, times `unit`.
  WindowMoments(Engine& engine, DType type, int side, int degree,
                const std::vector<std::array<int, 2>>& products, double unit = 1);

  /// Writes a packed plane of the grid for each product and term, from row `first` of `sums` on.
  /// Returns the next row.
  int operator()(const Source& left, const Source& right, const DicGrid& grid, const View& sums,
                 int first) const;

 private:
  GeneratedKernel kernel_;
  int side_;
  Array factors_;
  Array powers_;
  Array weights_;
};

}  // namespace calotype::dic
