// The detector straight from its formulas: slow, in double precision, with plain 2D sums.
#pragma once

#include <array>
#include <vector>

#include "calotype/edges.hpp"

namespace calotype::test {

using ExactEdgel = BasicEdgel<double>;

class ReferenceDetector {
 public:
  /// [m][n]: the derivative of order m in x and n in y.
  using Derivatives = std::array<std::array<double, 4>, 4>;

  /// Reads `sigma`, `threshold`, `grid` and `method`. The image is grey, of any type.
  ReferenceDetector(const View& image, const EdgeOptions& options);

  /// At any point, with the standard method's taps and mirrored border.
  Derivatives derivatives_at(double x, double y) const;
  Derivatives derivatives_at_node(int u, int v) const;
  static double orientation(const Derivatives& f);

  std::vector<ExactEdgel> edgels() const;

 private:
  double pixel(int column, int row) const;

  std::vector<double> pixels_;
  int width_;
  int height_;
  EdgeOptions options_;
  bool toed_;
};

}  // namespace calotype::test
