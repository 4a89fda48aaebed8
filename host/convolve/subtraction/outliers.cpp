#include "host/convolve/subtraction/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "host/common/gaussian.hpp"
#include "runtime/median.hpp"

namespace calotype::convolve {
namespace {

/// No frame is flat, nor any kernel true, to much better than this share of a source.
constexpr double least_systematic = 0.005;
/// A stamp that scores under this many times the typical one does the fit more good than harm.
constexpr double harmless_misfit = 2;

template <class Item, class Value>
double median_of(const std::vector<Item>& items, Value value) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), value);
  return median(std::move(values));
}

/// The eighth with the lowest keys, or enough for a majority.
template <class Item, class Key>
std::vector<Item> best_few(std::vector<Item> items, Key key) {
  const std::size_t count =
      std::min(items.size(), std::max(items.size() / 8, 2 * least_stamps + 1));
  std::ranges::nth_element(items, items.begin() + count - 1, {}, key);
  items.resize(count);
  return items;
}

}  // namespace

std::vector<bool> flux_outliers(const std::vector<StampEquations::Estimate>& ratios,
                                double sigmas) {
  using Ratio = StampEquations::Estimate;
  std::vector<bool> outliers(ratios.size());
  if (ratios.size() < least_stamps) return outliers;
  const std::vector<Ratio> best = best_few(ratios, &Ratio::error);
  const double centre = median_of(best, &Ratio::value);
  const auto deviation = [&](const Ratio& ratio) { return std::abs(ratio.value - centre); };
  const double scatter = std::max(sigma_per_median_deviation * median_of(best, deviation),
                                  least_systematic * std::abs(centre));
  for (std::size_t index = 0; index < ratios.size(); ++index) {
    outliers[index] = deviation(ratios[index]) > sigmas * std::hypot(ratios[index].error, scatter);
  }
  return outliers;
}

std::vector<bool> residual_outliers(const std::vector<Misfit>& misfits, double sigmas) {
  std::vector<bool> outliers(misfits.size());
  if (misfits.size() < least_stamps) return outliers;
  // score = typical + (systematic share of the source)^2 signal, give or take the scatter.
  const double typical = median_of(misfits, &Misfit::score);
  const double scatter = sigma_per_median_deviation * median_of(misfits, [&](const Misfit& misfit) {
                           return std::abs(misfit.score - typical);
                         });
  const double systematic_squared =
      std::max(median_of(best_few(misfits, [](const Misfit& misfit) { return -misfit.signal; }),
                         [&](const Misfit& misfit) {
                           return (misfit.score - typical) / std::max(misfit.signal, 1.0);
                         }),
               least_systematic * least_systematic);
  for (std::size_t index = 0; index < misfits.size(); ++index) {
    const Misfit& misfit = misfits[index];
    const double limit = typical + sigmas * std::max(scatter, typical * misfit.error) +
                         sigmas * sigmas * systematic_squared * misfit.signal;
    outliers[index] = misfit.score > std::max(limit, harmless_misfit * typical);
  }
  return outliers;
}

}  // namespace calotype::convolve
