#pragma once

#include "calotype/dic.hpp"

#include "runtime/fail.hpp"

namespace calotype::dic {

/// Throws unless the arrays and the grid of a field, which a user may have made, fit together.
inline void require_field(const DicField& field) {
  const Array& points = field.points;
  const bool shaped = points.type() == DType::f32 && points.rank() == 2 && !points.empty() &&
                      points.columns() * sizeof(float) == sizeof(DicPoint) &&
                      field.status.type() == DType::u8 && field.status.size() == points.rows();
  const DicGrid grid = field.grid.value_or(DicGrid{0, 0, 1, static_cast<int>(points.rows()), 1});
  if (!shaped || grid.step < 1 || grid.rows < 1 ||
      std::int64_t{grid.columns} * grid.rows != points.rows()) {
    fail(Error::Kind::invalid_input,
         "a field needs n x 11 f32 points, n u8 statuses, and a grid of n points if any");
  }
}

}  // namespace calotype::dic
