#include "host/convolve/kernel_field.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/convolve/spatial_terms.hpp"
#include "runtime/fail.hpp"

namespace calotype::convolve {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A polynomial in one variable, lowest power first.
struct Series {
  explicit Series(double constant, double slope = 0) : powers{constant, slope} {}

  friend Series operator+(Series a, const Series& b) {
    for (std::size_t p = 0; p < a.powers.size(); ++p) a.powers[p] += b.powers[p];
    return a;
  }
  friend Series operator*(const Series& a, const Series& b) {
    Series product(0);
    for (std::size_t p = 0; p < a.powers.size(); ++p) {
      for (std::size_t q = 0; q <= p; ++q) product.powers[p] += a.powers[q] * b.powers[p - q];
    }
    return product;
  }

  std::array<double, SpatialTerms::max_degree + 1> powers;
};

/// The highest degree that has a coefficient.
int degree_in_use(const KernelModel& model) {
  const Eigen::Map<const RowMajor> coefficients(model.coefficients.data(), model.bases(),
                                                model.spatial.count());
  int degree = model.spatial.degree;
  while (degree > 0 &&
         coefficients.middleCols(Polynomials::column(degree, 0), degree + 1).isZero(0))
    --degree;
  return degree;
}

}  // namespace

Polynomials Polynomials::zeros(Eigen::Index count, int degree) {
  return {degree, Eigen::MatrixXd::Zero(count, column(0, degree) + 1)};
}

Eigen::VectorXd Polynomials::at(double u, double v) const {
  const std::vector<double> monomials = SpatialTerms{degree}.at(u, v);
  return terms * Eigen::Map<const Eigen::VectorXd>(monomials.data(), terms.cols());
}

Polynomials Polynomials::squared() const {
  Polynomials square = zeros(count(), 2 * degree);
  for (int p = 0; p <= degree; ++p) {
    for (int q = 0; p + q <= degree; ++q) {
      for (int r = 0; r <= degree; ++r) {
        for (int s = 0; r + s <= degree; ++s) {
          square.terms.col(column(p + r, q + s)) +=
              terms.col(column(p, q)).cwiseProduct(terms.col(column(r, s)));
        }
      }
    }
  }
  return square;
}

KernelField::KernelField(const KernelModel& model, bool normalize, const Region& region)
    : width(model.width),
      height(model.height),
      x_anchor(region.x + region.width / 2),
      y_anchor(region.y + region.height / 2),
      scale(2.0 / std::bit_ceil<std::uint64_t>(std::max(region.width, region.height))) {
  fold(model, region);
  std::vector<double> sizes;
  sizes.reserve(samples.size());
  for (const auto [u, v] : samples) sizes.push_back(taps.at(u, v).lpNorm<1>());
  const auto [least, most] = std::ranges::minmax_element(sizes);
  if (*most > 4 * *least) {
    // Polynomials about any other point would cancel in float where the kernel is small.
    const Point smallest = samples[least - sizes.begin()];
    x_anchor += std::llround(smallest.u / scale);
    y_anchor += std::llround(smallest.v / scale);
    fold(model, region);
  }
  if (!std::isfinite(*most)) {
    fail(Error::Kind::invalid_input, "the kernel overflows within the frame");
  }

  const double unit = *most > 0 ? std::exp2(-std::round(std::log2(*most))) : 1;
  taps.terms *= unit;
  divisor = Polynomials::zeros(1, taps.degree);
  divisor.terms(0, 0) = unit;
  if (normalize) {
    divisor.terms = taps.terms.colwise().sum();
    require_nonzero_sum();
  }
  for (int tap = 0; tap < taps.count(); ++tap) {
    if (!taps.terms.row(tap).isZero(0)) support.push_back(tap);
  }
}

bool KernelField::is_symmetric() const {
  const Eigen::ArrayXd sizes = taps.terms.rowwise().lpNorm<1>();
  const Eigen::ArrayXd gaps = (taps.terms - taps.terms.colwise().reverse()).rowwise().lpNorm<1>();
  return (gaps <= 1e-12 * sizes).all();
}

void KernelField::fold(const KernelModel& model, const Region& region) {
  const SpatialTerms& spatial = model.spatial;
  const int degree = degree_in_use(model);
  const auto about = [&](std::int64_t anchor, double least, double most) {
    return axis_terms(spatial, Series(static_cast<double>(anchor), 1 / scale), least, most);
  };
  const std::vector<Series> across = about(x_anchor, spatial.x_min, spatial.x_max);
  const std::vector<Series> down = about(y_anchor, spatial.y_min, spatial.y_max);
  Polynomials expanded = Polynomials::zeros(spatial.count(), degree);
  for (int p = 0; p <= degree; ++p) {
    for (int q = 0; p + q <= degree; ++q) {
      for (int r = 0; r <= p; ++r) {
        for (int s = 0; s <= q; ++s) {
          expanded.terms(Polynomials::column(p, q), Polynomials::column(r, s)) =
              across[p].powers[r] * down[q].powers[s];
        }
      }
    }
  }
  const Eigen::Map<const Eigen::MatrixXd> basis(model.basis.data(), Eigen::Index{width} * height,
                                                model.bases());
  const Eigen::Map<const RowMajor> weights(model.coefficients.data(), model.bases(),
                                           spatial.count());
  taps = {degree, basis * (weights * expanded.terms)};

  samples.clear();
  const int steps = degree == 0 ? 0 : degree + 2;
  const auto spot = [&](std::int64_t first, std::int64_t size, int step) {
    const std::int64_t pixel = first + (size - 1) * step / std::max(steps, 1);
    return static_cast<double>(pixel);
  };
  for (int row = 0; row <= steps; ++row) {
    for (int column = 0; column <= steps; ++column) {
      samples.push_back(
          {u_at(spot(region.x, region.width, column)), v_at(spot(region.y, region.height, row))});
    }
  }
}

void KernelField::require_nonzero_sum() const {
  // Of the sum of |K|. Less is what sampling and rounding leave of a kernel without flux.
  constexpr double least_sum = 1e-3;
  const double first = divisor.at(samples.front().u, samples.front().v)(0);
  for (const auto [u, v] : samples) {
    const double sum = divisor.at(u, v)(0);
    if (sum * first > 0 && std::abs(sum) > least_sum * taps.at(u, v).lpNorm<1>()) continue;
    fail(Error::Kind::invalid_input,
         "the kernel's sum is zero, or nearly,{} so it cannot be normalised; turn normalize off",
         taps.degree > 0 ? " somewhere in the frame," : "");
  }
}

}  // namespace calotype::convolve
