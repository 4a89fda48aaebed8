// Results in float, from arithmetic in whichever precision the image needs.
#include <algorithm>
#include <cmath>
#include <limits>

#include "cuda/common/image_samples.hpp"
#include "host/common/executor.hpp"
#include "host/edges/edgel_finder.hpp"
#include "host/edges/filters.hpp"
#include "kernels/edges.hpp"

namespace calotype::edges {
namespace {

/// A peak must bend by twice the rounding error, which grows with the level that it stands on. This
/// is the level at which float would begin to lose soft edges that just pass the threshold.
double highest_level_for_float(const EdgeOptions& options) {
  const double softest_width = std::max(3 * options.sigma, 16.0);
  const double bend = *options.threshold / std::pow(softest_width * options.grid, 2);
  return bend / (2 * standard_filters(options.sigma, options.grid).rounding_noise(DType::f32));
}

class AdaptiveFinder final : public EdgelFinder {
 public:
  AdaptiveFinder(Engine& engine, const EdgeOptions& options)
      : executor_(engine,
                  kernels::edges_contours),  // Its two short loops need no knobs of their own.
        options_(options),
        highest_level_(highest_level_for_float(options)),
        in_float_(make_in(DType::f32, engine, options)) {}

  FoundEdgels run(const View& image, const View& orientation, const Progress& progress) override {
    if (float_suffices(image)) return in_float_->run(image, orientation, progress);
    if (!in_double_) in_double_ = make_in(DType::f64, executor_.engine(), options_);
    const FoundEdgels found = in_double_->run(image, orientation, progress);
    return {rounded(found.edgels), rounded(found.curvature_shifts), rounded(found.maps)};
  }

 private:
  /// It goes by the values and not by their type, so that every type gives the same edgels. A
  /// sample is enough, since a soft edge needs a wide pedestal to stand on.
  bool float_suffices(const View& image) const {
    const double type_limit = visit(image.type(), []<class T>(T) {
      return static_cast<double>(std::numeric_limits<T>::max());
    });
    if (type_limit + 1 <= highest_level_) return true;
    TallyHighCells step{ImageSamples(image), highest_level_, nullptr};
    const auto tallies = executor_.buffer<std::uint64_t>(step.cells() + 1);
    step.tallies = tallies.data();
    executor_.for_each(step.cells(), step);
    executor_.prefix_sum(tallies.data(), step.cells());
    return executor_.read(tallies.data() + step.cells()) == 0;
  }

  Array rounded(const Array& exact) const {
    if (exact.rank() == 0) return {};
    Array result = executor_.engine().allocate<float>(exact.shape());
    executor_.for_each(exact.size(),
                       RoundToFloat{exact.pointer<double>(), result.pointer<float>()});
    return result;
  }

  Executor executor_;
  EdgeOptions options_;
  double highest_level_;
  std::unique_ptr<EdgelFinder> in_float_;
  std::unique_ptr<EdgelFinder> in_double_;
};

}  // namespace

std::unique_ptr<EdgelFinder> EdgelFinder::make(Engine& engine, const EdgeOptions& options) {
  if (options.precision == EdgeOptions::Precision::float64)
    return make_in(DType::f64, engine, options);
  // The original has no guard against rounding, and a probability has no pedestal.
  if (options.method == EdgeOptions::Method::toed ||
      options.input == EdgeOptions::Input::probability) {
    return make_in(DType::f32, engine, options);
  }
  return std::make_unique<AdaptiveFinder>(engine, options);
}

}  // namespace calotype::edges
