#pragma once

#include <cstdint>

#include "calotype/edges.hpp"

#include "runtime/fail.hpp"

namespace calotype::edges {

/// Twice as many must still fit an i32.
inline constexpr std::int64_t max_grouped_edgels = 1'000'000'000;

/// Calls `visitor` with a BasicEdgel pointer to the rows of a packed n x 4 list, on either device.
template <class Visitor>
decltype(auto) visit_edgels(const View& edgels, Visitor&& visitor) {
  const bool is_real = edgels.type() == DType::f32 || edgels.type() == DType::f64;
  if (!is_real || edgels.rank() != 2 || edgels.columns() != 4) {
    fail(Error::Kind::invalid_input, "edgels must be n x 4 of f32 or f64, not {} of {}",
         edgels.shape().text(), name_of(edgels.type()));
  }
  if (edgels.rows() > max_grouped_edgels) {
    fail(Error::Kind::invalid_input, "cannot group {} edgels: the limit is {}", edgels.rows(),
         max_grouped_edgels);
  }
  if (edgels.type() == DType::f32) return visitor(static_cast<BasicEdgel<float>*>(edgels.data()));
  return visitor(static_cast<BasicEdgel<double>*>(edgels.data()));
}

}  // namespace calotype::edges
