// The workloads that the dic kernels are tuned on, and when two of their results are the same.
#include <fmt/core.h>

#include <cmath>

#include "calotype/strain.hpp"

#include "host/cli/dic/dic.hpp"
#include "host/cli/dic/workloads.hpp"
#include "kernels/dic.hpp"

namespace calotype::cli {
namespace {

/// The part of the points whose status rounding may decide.
constexpr double undecided = 2e-3;

/// The first array has u and v, or exx and eyy, in its third and fourth columns. They are NaN
/// where the point is not valid. A second array has the statuses.
std::optional<std::string> disagreement(const std::vector<Array>& wanted,
                                        const std::vector<Array>& found) {
  if (wanted[0].shape() != found[0].shape()) return "the number of points differs";
  const bool is_strain = wanted[0].columns() * sizeof(float) == sizeof(StrainPoint);
  const double tolerance = is_strain ? 2e-4 : 2e-3;
  std::int64_t changed = 0;
  for (std::int64_t point = 0; point < wanted[0].rows(); ++point) {
    const float* ours = &wanted[0].at<float>(point, 2);
    const float* theirs = &found[0].at<float>(point, 2);
    if (std::isnan(ours[0]) != std::isnan(theirs[0]) ||
        (!is_strain && wanted[1].at<std::uint8_t>(point) != found[1].at<std::uint8_t>(point))) {
      ++changed;
    } else if (std::abs(ours[0] - theirs[0]) > tolerance ||
               std::abs(ours[1] - theirs[1]) > tolerance) {
      return fmt::format("point {} differs by more than {}", point, tolerance);
    }
  }
  if (changed <= undecided * wanted[0].rows()) return {};
  return fmt::format("{} points differ in status", changed);
}

Compute strain(const Context& context) {
  Correlator correlator(context, grid_options(24, 4, 500, 135));
  const DicField field = correlate(correlator, sample14().images());
  const auto calculator = std::make_shared<StrainCalculator>(context);
  return [=](const Progress&) {
    const StrainField result = calculator->run(field);
    return Outcome{result.report, {result.points}};
  };
}

}  // namespace

Tuning dic_tuning() {
  using enum Devices;
  DicOptions blurred = grid_options(30, 8, 25, 100);
  blurred.spline = DicOptions::Spline::cubic;
  blurred.prefilter = 1;
  const std::vector<Workload> workloads{
      {"W2", both, correlation(sample14(), grid_options(24, 4, 500, 135))},
      {"sparse", both, correlation(sample14(), grid_options(24, 24, 84, 23))},
      {"blurred-cubic", both, correlation(open_hole(), blurred)},
      {"rot170", both, correlation(turned_plate(), grid_options(96, 10, 33, 33))},
      {"strain", both, strain},
      {"track", both, tracking(sample14(), {Rectangle{24, 24, 2024, 564, 8, 2}}, {})},
  };
  return {{kernels::dic}, workloads, disagreement};
}

}  // namespace calotype::cli
