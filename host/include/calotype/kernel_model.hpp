#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace calotype {

/// Functions of position, ordered by total degree and then x first: 1, x, y, x^2, xy, y^2, ...
/// Coordinates are those of the parent frame: 0-based, with integers at pixel centres.
struct SpatialTerms {
  enum class Kind { polynomial, chebyshev };
  static constexpr int max_degree = 8;

  int degree = 0;
  Kind kind = Kind::polynomial;
  /// The box that Chebyshev terms map onto -1 to 1. Polynomial terms take raw coordinates.
  double x_min = -1;
  double x_max = 1;
  double y_min = -1;
  double y_max = 1;

  /// Throws unless some degree up to max_degree has that many terms.
  static int degree_for(int terms);
  int count() const { return (degree + 1) * (degree + 2) / 2; }
  std::vector<double> at(double x, double y) const;
};

/// A kernel that varies over the frame: K(x, y) = sum over k and m of c[k][m] P_m(x, y) B_k.
struct KernelModel {
  static constexpr int max_side = 255;

  /// exp(-p^2 / 2 sigma_1^2 - q^2 / 2 sigma_2^2) / (2 pi sigma_1 sigma_2), with the p axis at
  /// `angle` radians from x towards y.
  struct Gaussian {
    double sigma_1;
    double sigma_2;
    double angle = 0;
  };
  /// A round Gaussian, times every monomial up to a degree.
  struct ModulatedGaussian {
    double sigma;
    int degree;
  };

  int width = 0;
  int height = 0;
  std::vector<double> basis = {};         ///< B: bases x height x width.
  std::vector<double> coefficients = {};  ///< c: bases x spatial.count().
  SpatialTerms spatial = {};
  /// The tap that lies on the output pixel. Unset: (width - 1) / 2 and (height - 1) / 2.
  std::optional<int> centre_x = {};
  std::optional<int> centre_y = {};

  /// These three give a model that does not vary, for the caller to fill in: every coefficient of
  /// `gaussians` is 1, and of `alard_lupton` only the first.
  static KernelModel fixed(int width, int height, std::vector<double> taps);
  static KernelModel gaussians(int width, int height, std::span<const Gaussian> list);
  /// As lsst/ip_diffim's: the first basis sums to 1, and the others to 0 with a unit sum of
  /// squares.
  static KernelModel alard_lupton(int side, std::span<const ModulatedGaussian> list);

  int bases() const;
  int left() const { return centre_x.value_or((width - 1) / 2); }
  int top() const { return centre_y.value_or((height - 1) / 2); }
  /// The taps at one position, height x width, not normalised.
  std::vector<double> at(double x, double y) const;
  /// Throws Error::Kind::invalid_input, with the cause, unless the members fit together.
  void check() const;
};

/// Reads sigma:degree pairs, such as "0.7:4,1.5:2,3:2". Throws Error::Kind::invalid_option.
std::vector<KernelModel::ModulatedGaussian> parse_modulated_gaussians(std::string_view text);
/// Reads sigma or sigma:sigma:degrees items, such as "2,0.5:4:45". Throws likewise.
std::vector<KernelModel::Gaussian> parse_gaussians(std::string_view text);

}  // namespace calotype
