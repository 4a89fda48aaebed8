#pragma once

#include <cstddef>

namespace calotype {

/// One-dimensional transforms of some rows or columns of a plane, on the calling thread.
struct DuccPass {
  enum class Kind { rows_forward, columns_forward, columns_inverse, rows_inverse };

  Kind kind;
  float* real;      ///< The first row, for a pass along rows.
  float* spectrum;  ///< The first row or column, as pairs.
  std::size_t lines;
  std::size_t rows;
  std::size_t columns;  ///< Of the real plane.
  /// Along columns, the rows that a forward pass reads, from 0 on, or that an inverse pass writes.
  std::size_t begin_live = 0;
  std::size_t end_live = 0;
};

}  // namespace calotype

extern "C" {
void calotype_ducc_generic(const calotype::DuccPass& pass);
void calotype_ducc_avx2(const calotype::DuccPass& pass);
void calotype_ducc_avx512(const calotype::DuccPass& pass);
}
