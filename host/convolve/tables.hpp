// The numbers that the convolution kernels read, on the engine's device.
#pragma once

#include <cstdint>
#include <vector>

#include "host/convolve/kernel_field.hpp"
#include "runtime/engine.hpp"

namespace calotype::convolve {

/// A list of pairs, such as offsets.
Array upload_pairs(Engine& engine, const std::vector<std::int32_t>& pairs);

/// Polynomials in two variables, from which tables of polynomials in one are made.
class Collapsible {
 public:
  enum class Axis { x, y };

  Collapsible() = default;
  /// `collapsed` is the axis that a table fixes. It pads the other's powers up to `degree`.
  Collapsible(Engine& engine, const Polynomials& polynomials, Axis collapsed, int degree);

  /// A table's bytes for each position.
  std::int64_t bytes_each() const { return terms_.rows() * std::int64_t{sizeof(float)}; }

  /// At `count` values of u or v, `step` apart: (group, k, lane), where k = polynomial * (degree +
  /// 1) + power. A group is one position along y, or `table_lanes` along x.
  Array table(double first, double step, std::int64_t count) const;

 private:
  Engine* engine_ = nullptr;
  Axis collapsed_ = Axis::y;
  Array terms_;
};

}  // namespace calotype::convolve
