#pragma once

#include <array>

#include "cuda/convolve/surface_layout.hpp"
#include "host/convolve/region.hpp"
#include "runtime/function_ref.hpp"

namespace calotype::convolve {

/// The smooth functions of position that a difference needs, as polynomials over one region.
/// At first they change nothing: no background, and factors of 1.
class Surfaces {
 public:
  explicit Surfaces(const Region& region);

  /// Interpolates function(x, y) of the parent frame, exactly if it is of at most this degree.
  void set(surfaces::Index surface, int degree, FunctionRef<double(double, double)> function);

  /// What generators/convolve/difference.cpp takes, for pixels counted from the region's corner.
  View polynomials() const { return {coefficients_.data(), {surfaces::count, powers, powers}}; }
  float x_scale() const { return 2.0F / static_cast<float>(region_.width); }
  float y_scale() const { return 2.0F / static_cast<float>(region_.height); }

 private:
  static constexpr int powers = surfaces::max_degree + 1;

  Region region_;
  std::array<float, surfaces::count * powers * powers> coefficients_{};
};

}  // namespace calotype::convolve
