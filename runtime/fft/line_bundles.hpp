// Moves between a plane and bundles of lines, with a line in each lane of a vector. ducc's own
// moves go number by number, and take longer than its transforms.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <utility>

namespace calotype {

template <std::size_t Lanes>
struct FloatVector;
template <>
struct FloatVector<4> {
  using Type = float __attribute__((vector_size(16)));
};
template <>
struct FloatVector<8> {
  using Type = float __attribute__((vector_size(32)));
};

template <std::size_t Lanes>
class LineBundles {
 public:
  using Vector = FloatVector<Lanes>::Type;
  using Rows = std::array<float*, Lanes>;

  /// bundle[n][lane] = rows[lane][n]
  static void gather_rows(const Rows& rows, std::size_t length, Vector* bundle) {
    std::size_t at = 0;
    for (; at + Lanes <= length; at += Lanes) {
      transpose([&](std::size_t lane) { return load(rows[lane] + at); },
                [&](std::size_t n, Vector column) { bundle[at + n] = column; });
    }
    for (; at < length; ++at) {
      for (std::size_t lane = 0; lane < Lanes; ++lane) bundle[at][lane] = rows[lane][at];
    }
  }

  static void scatter_rows(const Vector* bundle, std::size_t length, const Rows& rows) {
    std::size_t at = 0;
    for (; at + Lanes <= length; at += Lanes) {
      transpose([&](std::size_t n) { return bundle[at + n]; },
                [&](std::size_t lane, Vector row) { store(row, rows[lane] + at); });
    }
    for (; at < length; ++at) {
      for (std::size_t lane = 0; lane < Lanes; ++lane) rows[lane][at] = bundle[at][lane];
    }
  }

  /// The real parts and the imaginary parts of up to `Lanes` complex numbers.
  static void split_pairs(const float* pairs, std::size_t count, Vector* parts) {
    std::array<float, 2 * Lanes> padded{};
    if (count < Lanes) pairs = std::copy_n(pairs, 2 * count, padded.data()) - 2 * count;
    const Vector low = load(pairs);
    const Vector high = load(pairs + Lanes);
    parts[0] = unzip<0>(low, high, lanes);
    parts[1] = unzip<1>(low, high, lanes);
  }

  static void join_pairs(const Vector* parts, std::size_t count, float* pairs) {
    std::array<float, 2 * Lanes> padded;
    float* const target = count < Lanes ? padded.data() : pairs;
    store(zip<0>(parts[0], parts[1], lanes), target);
    store(zip<1>(parts[0], parts[1], lanes), target + Lanes);
    if (count < Lanes) std::copy_n(target, 2 * count, pairs);
  }

 private:
  static constexpr std::make_index_sequence<Lanes> lanes{};

  static Vector load(const float* source) {
    Vector vector;
    std::memcpy(&vector, source, sizeof vector);
    return vector;
  }
  static void store(Vector vector, float* target) { std::memcpy(target, &vector, sizeof vector); }

  template <std::size_t Half, std::size_t... N>
  static Vector zip(Vector a, Vector b, std::index_sequence<N...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (Half * Lanes / 2 + N / 2 + N % 2 * Lanes)...);
  }
  template <std::size_t Odd, std::size_t... N>
  static Vector unzip(Vector a, Vector b, std::index_sequence<N...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (2 * N + Odd)...);
  }

  /// Each perfect shuffle turns the bits of an element's index by one place.
  template <class Get, class Put>
  static void transpose(const Get& get, const Put& put) {
    Vector square[Lanes];
#pragma GCC unroll 8
    for (std::size_t n = 0; n < Lanes; ++n) square[n] = get(n);
#pragma GCC unroll 3
    for (std::size_t round = 1; round < Lanes; round *= 2) {
      Vector next[Lanes];
#pragma GCC unroll 4
      for (std::size_t n = 0; n < Lanes / 2; ++n) {
        next[2 * n] = zip<0>(square[n], square[n + Lanes / 2], lanes);
        next[2 * n + 1] = zip<1>(square[n], square[n + Lanes / 2], lanes);
      }
#pragma GCC unroll 8
      for (std::size_t n = 0; n < Lanes; ++n) square[n] = next[n];
    }
#pragma GCC unroll 8
    for (std::size_t n = 0; n < Lanes; ++n) put(n, square[n]);
  }
};

}  // namespace calotype
