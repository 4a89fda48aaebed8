#pragma once

#include <cstdint>
#include <memory>

#include "runtime/engine.hpp"

namespace calotype {

/// Unnormalised 2D transforms of packed real f32 planes of one size, on an engine's device: ducc on
/// the CPU, and cuFFT on a GPU. A spectrum is rows x (columns / 2 + 1) x 2, packed.
class Fft {
 public:
  static std::unique_ptr<Fft> make(Engine& engine, std::int64_t rows, std::int64_t columns);
  /// The least size from `least` up that is a multiple of `factor` and quick to transform.
  static std::int64_t good_size(std::int64_t least, std::int64_t factor = 2);

  virtual ~Fft() = default;

  /// The plane is zero from `filled_rows` on.
  virtual void forward(const View& plane, std::int64_t filled_rows, const View& spectrum) = 0;
  /// Only the rows from `begin` up to `end` need be right. The spectrum is spoilt.
  virtual void inverse(const View& spectrum, std::int64_t begin, std::int64_t end,
                       const View& plane) = 0;
};

std::unique_ptr<Fft> make_gpu_fft(Engine& engine, std::int64_t rows, std::int64_t columns);

}  // namespace calotype
