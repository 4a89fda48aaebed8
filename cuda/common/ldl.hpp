#pragma once

#include "cuda/common/unrolled.hpp"

namespace calotype {

/// L D L^T of a small symmetric matrix, without pivoting.
template <class T, int N>
struct Ldl {
  /// Reads entry(row, column) for column <= row.
  template <class Entry>
  CALOTYPE_SHARED explicit Ldl(const Entry& entry) : condition(1) {
    CALOTYPE_FOR(row, 0, N) {
      T scaled[N];
      const T diagonal = entry(row, row);
      T pivot = diagonal;
      CALOTYPE_FOR(column, 0, row) {
        T value = entry(row, column);
        CALOTYPE_FOR(k, 0, column) value = value - scaled[k] * lower[column][k];
        scaled[column] = value;
        lower[row][column] = value * inverse_pivots[column];
        pivot = pivot - value * lower[row][column];
      }
      inverse_pivots[row] = T(1) / pivot;
      condition = select(pivot > T(0), min(condition, pivot / diagonal), T(0));
    }
  }

  /// Replaces a right-hand side by the solution.
  CALOTYPE_SHARED void solve(T (&values)[N]) const {
    CALOTYPE_FOR(row, 1, N) {
      CALOTYPE_FOR(k, 0, row) values[row] = values[row] - lower[row][k] * values[k];
    }
    CALOTYPE_FOR(back, 0, N) {
      const int row = N - 1 - back;
      values[row] = values[row] * inverse_pivots[row];
      CALOTYPE_FOR(k, row + 1, N) values[row] = values[row] - lower[k][row] * values[k];
    }
  }

  T lower[N][N];
  T inverse_pivots[N];
  /// The least share of a diagonal entry that the earlier unknowns leave. 0 if there is no factor.
  T condition;
};

}  // namespace calotype
