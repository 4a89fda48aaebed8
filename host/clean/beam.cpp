#include "host/clean/beam.hpp"

#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "cuda/common/image_samples.hpp"
#include "host/common/planes.hpp"
#include "runtime/fail.hpp"

namespace calotype {
namespace {

constexpr double cutoff = 0.35;
constexpr std::size_t least_samples = 10;
constexpr double four_ln2 = 4 * std::numbers::ln2;

struct Sample {
  Eigen::Vector3d powers;  ///< x^2, 2xy and y^2, from the peak.
  double value;
};

/// The PSF about its peak and divided by it, between its pixels too.
class Lobe {
 public:
  explicit Lobe(const View& psf) : image_(psf) {
    for (std::int64_t y = 0; y < psf.rows(); ++y) {
      for (std::int64_t x = 0; x < psf.columns(); ++x) {
        if (pixel(x, y) <= peak_) continue;
        peak_ = pixel(x, y);
        x_ = x;
        y_ = y;
      }
    }
  }

  bool empty() const { return peak_ == 0; }

  /// The points of a grid with `fineness` to a pixel that connect to the peak above the cutoff.
  std::vector<Sample> samples(int fineness) const {
    std::vector<Sample> found;
    std::set<std::pair<int, int>> seen{{0, 0}};
    for (std::vector<std::pair<int, int>> open{{0, 0}}; !open.empty();) {
      const auto [i, j] = open.back();
      open.pop_back();
      const double x = static_cast<double>(i) / fineness;
      const double y = static_cast<double>(j) / fineness;
      const double value = at(x, y);
      if (value <= cutoff) continue;
      found.push_back({{x * x, 2 * x * y, y * y}, value});
      for (const auto& next : {std::pair(i + 1, j), {i - 1, j}, {i, j + 1}, {i, j - 1}}) {
        if (seen.insert(next).second) open.push_back(next);
      }
    }
    return found;
  }

 private:
  double pixel(std::int64_t x, std::int64_t y) const {
    if (x < 0 || y < 0 || x >= image_.columns || y >= image_.rows) return 0;
    const double value = image_.element(y * image_.row_stride + x * image_.column_stride);
    return std::isfinite(value) ? value : 0;
  }

  /// Keys's cubic interpolation.
  double at(double x, double y) const {
    const auto weight = [](double offset) {
      const double d = std::abs(offset);
      return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
    };
    double sum = 0;
    for (int n = 0; n < 16; ++n) {
      const int row = n / 4;
      const double i = std::floor(x) - 1 + n % 4;
      const double j = std::floor(y) - 1 + row;
      sum += weight(x - i) * weight(y - j) * pixel(x_ + std::lround(i), y_ + std::lround(j));
    }
    return sum / peak_;
  }

  ImageSamples image_;
  double peak_ = 0;
  std::int64_t x_ = 0;
  std::int64_t y_ = 0;
};

/// The q of exp(-q . powers): from the logarithms, and then by Gauss and Newton. None if the
/// samples lie on a line.
std::optional<Eigen::Vector3d> fit_form(const std::vector<Sample>& samples) {
  Eigen::Vector3d form = Eigen::Vector3d::Zero();
  for (int round = 0; round < 12; ++round) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d right = Eigen::Vector3d::Zero();
    for (const auto& [powers, value] : samples) {
      const double model = round == 0 ? value : std::exp(-form.dot(powers));
      normal += model * model * powers * powers.transpose();
      right += model * powers * (round == 0 ? -value * std::log(value) : model - value);
    }
    if (!(normal.determinant() > 1e-9 * normal.diagonal().prod())) return {};
    form += normal.inverse() * right;
  }
  return form(0) > 0 && form(0) * form(2) > form(1) * form(1) ? std::optional(form) : std::nullopt;
}

}  // namespace

Beam fit_beam(const View& psf) {
  require_image(psf, "the PSF");
  if (!psf.location().is_host()) fail(Error::Kind::invalid_input, "fit_beam needs host memory");
  const Lobe lobe(psf);
  if (lobe.empty()) return {};
  for (const int fineness : {1, 4}) {
    const std::vector<Sample> samples = lobe.samples(fineness);
    const auto form = samples.size() >= least_samples ? fit_form(samples) : std::nullopt;
    if (!form) continue;
    const double mean = (form->x() + form->z()) / 2;
    const double spread = std::hypot((form->x() - form->z()) / 2, form->y());
    const double narrow_axis = std::atan2(2 * form->y(), form->x() - form->z()) / 2;
    return {std::sqrt(four_ln2 / (mean - spread)), std::sqrt(four_ln2 / (mean + spread)),
            narrow_axis + std::numbers::pi / 2};
  }
  fail(Error::Kind::invalid_input, "the PSF has no main lobe that a beam can be fitted to");
}

Array clean::beam_image(const Beam& beam, std::int64_t most_radius) {
  const auto radius = static_cast<int>(std::min<double>(std::ceil(2.6 * beam.major), most_radius));
  Array image(DType::f32, {2 * radius + 1, 2 * radius + 1});
  const double cosine = std::cos(beam.angle);
  const double sine = std::sin(beam.angle);
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const double u = (x * cosine + y * sine) / beam.major;
      const double v = (y * cosine - x * sine) / beam.minor;
      image.at<float>(y + radius, x + radius) =
          static_cast<float>(std::exp(-four_ln2 * (u * u + v * v)));
    }
  }
  return image;
}

}  // namespace calotype
