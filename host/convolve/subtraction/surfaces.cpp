#include "host/convolve/subtraction/surfaces.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace calotype::convolve {
namespace {

/// A Chebyshev node in -1 to 1, and the polynomial that is 1 there and 0 at the others.
struct Node {
  double position;
  std::array<double, surfaces::max_degree + 1> polynomial = {1};
};

std::vector<Node> nodes_for(int degree) {
  std::vector<Node> nodes;
  for (int index = 0; index <= degree; ++index) {
    nodes.push_back({std::cos(std::numbers::pi * (index + 0.5) / (degree + 1))});
  }
  for (Node& node : nodes) {
    for (const Node& other : nodes) {
      if (&other == &node) continue;
      for (int power = degree; power >= 0; --power) {
        const double lower = power > 0 ? node.polynomial[power - 1] : 0;
        node.polynomial[power] =
            (lower - other.position * node.polynomial[power]) / (node.position - other.position);
      }
    }
  }
  return nodes;
}

}  // namespace

Surfaces::Surfaces(const Region& region) : region_(region) {
  for (const int factor : {surfaces::divisor, surfaces::matched_gain}) {
    coefficients_[factor * powers * powers] = 1;
  }
}

void Surfaces::set(surfaces::Index surface, int degree,
                   FunctionRef<double(double, double)> function) {
  std::array<double, powers * powers> sums{};
  const std::vector<Node> nodes = nodes_for(degree);
  for (const Node& down : nodes) {
    for (const Node& across : nodes) {
      const double value = function(region_.x + (across.position + 1) * region_.width / 2,
                                    region_.y + (down.position + 1) * region_.height / 2);
      for (int term = 0; term < powers * powers; ++term) {
        sums[term] += value * down.polynomial[term / powers] * across.polynomial[term % powers];
      }
    }
  }
  std::ranges::copy(sums, coefficients_.begin() + surface * powers * powers);
}

}  // namespace calotype::convolve
