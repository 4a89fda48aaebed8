#include "host/convolve/subtraction/kernel_fitter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "host/convolve/subtraction/global_fit.hpp"
#include "host/convolve/subtraction/outliers.hpp"
#include "host/convolve/subtraction/stamp_measurer.hpp"
#include "runtime/fail.hpp"
#include "runtime/median.hpp"

namespace calotype::convolve {
namespace {

constexpr int usual_kernel_degree = 2;
constexpr int usual_background_degree = 1;
/// Only the brighter stamps say much about the kernel, but each gives the background to a thirtieth
/// of the noise. A degree that the user names is kept unless it is all but undetermined.
constexpr Evidence for_kernel{3, 10};
constexpr Evidence for_background{2, 40};
constexpr Evidence on_request{1, 1000};
/// A typical stamp with a higher score has residuals that its variance does not explain.
constexpr double poor_score = 2;

/// A source, and what is known of it so far.
struct Trial {
  Pixel centre;
  Stamp::Status status = Stamp::Status::spare;
  std::optional<StampEquations> equations = {};
  Vector terms = {};
  StampEquations::Estimate flux_ratio = {not_a_number(), 0};
  Misfit misfit = {not_a_number(), 0, 0};

  bool has_bad_pixel() const { return status == Stamp::Status::spare && equations; }
};

class Fitter {
 public:
  Fitter(Engine& engine, const Pair& pair, const std::vector<Cell>& cells, const Design& design,
         const SubtractOptions& options)
      : engine_(engine),
        pair_(pair),
        design_(design),
        options_(options),
        basis_(design.gaussians, design.kernel_radius),
        basis_images_(basis_.images()),
        measurer_(engine, pair, design, basis_),
        kernel_degree_(options.kernel_degree.value_or(usual_kernel_degree)),
        background_degree_(options.background_degree.value_or(usual_background_degree)) {
    const auto taps =
        Matrix::Map(basis_images_.data(), basis_.side() * basis_.side(), basis_.count());
    basis_products_ = taps.transpose() * taps;
    for (const Cell& cell : cells) {
      cells_.emplace_back();
      for (const Pixel centre : cell) cells_.back().push_back({centre});
    }
  }

  void run() {
    for (rounds_ = 1;; ++rounds_) {
      fill_cells();
      const bool rejects = options_.rejection_rounds > 0;
      const bool found_variables = rejects && reject_variables();
      solve();
      if (rounds_ > options_.rejection_rounds || !(reject_misfits() || found_variables)) return;
    }
  }

  KernelFit result() const {
    KernelFit fit{.convolved_science = design_.convolve_science,
                  .kernel = {basis_.side(), basis_.side(), basis_images_},
                  .background_terms = terms_of(std::max(degrees_.background, degrees_.flux))};
    fit.kernel.spatial = terms_of(degrees_.kernel);
    for (int k = 0; k < basis_.count(); ++k) {
      for (int m = 0; m < fit.kernel.spatial.count(); ++m) {
        fit.kernel.coefficients.push_back(coefficients_(k, m));
      }
    }
    // The fit saw both frames without their skies.
    for (int m = 0; m < fit.background_terms.count(); ++m) {
      fit.background.push_back(coefficients_(basis_.count(), m) -
                               coefficients_(0, m) * pair_.convolved(fit.convolved_science).sky);
    }
    fit.background.front() += pair_.target(fit.convolved_science).sky;

    for (const std::vector<Trial>& cell : cells_) {
      for (const Trial& trial : cell) {
        if (trial.has_bad_pixel()) continue;
        const double ratio = trial.flux_ratio.value;
        fit.stamps.push_back({static_cast<int>(pair_.overlap.x + trial.centre.x),
                              static_cast<int>(pair_.overlap.y + trial.centre.y),
                              design_.stamp_radius, trial.status,
                              fit.convolved_science ? 1 / ratio : ratio, trial.misfit.score});
      }
    }
    return fit;
  }

  void describe(const KernelFit& fit, Report& report) const {
    using enum Stamp::Status;
    const auto count = [&](Stamp::Status status) {
      return std::ranges::count(fit.stamps, status, &Stamp::status);
    };
    report.figures.insert(report.figures.end(),
                          {{"bases", static_cast<double>(basis_.count())},
                           {"kernel_degree", static_cast<double>(degrees_.kernel)},
                           {"background_degree", static_cast<double>(degrees_.background)}});
    report.counts.insert(report.counts.end(),
                         {{"stamps_used", count(used)},
                          {"stamps_rejected_flux", count(rejected_flux)},
                          {"stamps_rejected_residual", count(rejected_residual)},
                          {"stamps_with_bad_pixels", with_bad_pixels_},
                          {"rounds", rounds_}});
    const auto warn_if_lowered = [&](const char* what, int wanted, int degree) {
      if (degree == wanted) return;
      report.warnings.push_back(
          fmt::format("The {}'s degree was lowered from {} to {}: {} stamps are too few, or too "
                      "close together.",
                      what, wanted, degree, used_.size()));
    };
    warn_if_lowered("kernel", kernel_degree_, degrees_.kernel);
    warn_if_lowered("background", background_degree_, degrees_.background);
    if (used_.size() < least_stamps) {
      report.warnings.push_back(fmt::format(
          "The fit rests on {} of the stamps alone, so nothing checks it; {} had bad pixels.",
          used_.size(), with_bad_pixels_));
    }

    const double score = median(of_used([](const Trial& trial) { return trial.misfit.score; }));
    report.figures.push_back({"score", score});
    report.figures.push_back({"mean_score", mean_score(fit)});
    if (const double worst = std::max(score, mean_score(fit)); worst > poor_score) {
      report.warnings.push_back(fmt::format(
          "The stamps' squared residuals are {:.3g} times their variance: the fit is poor, or the "
          "variances are too small.",
          worst));
    } else if (score < 1 / poor_score) {
      report.warnings.push_back(fmt::format(
          "The stamps' squared residuals are only {:.3g} of their variance: the variances are too "
          "large, or the frames share their noise.",
          score));
    }
  }

 private:
  SpatialTerms terms_of(int degree) const {
    const Region& box = pair_.overlap;
    return {degree,      SpatialTerms::Kind::chebyshev,
            box.x + 0.0, box.right() - 1.0,
            box.y + 0.0, box.bottom() - 1.0};
  }

  template <class Value>
  std::vector<std::invoke_result_t<Value, const Trial&>> of_used(Value value) const {
    std::vector<std::invoke_result_t<Value, const Trial&>> values;
    values.reserve(used_.size());
    for (const Trial* trial : used_) values.push_back(value(*trial));
    return values;
  }

  /// Tries sources until every cell has one in use, or none left.
  void fill_cells() {
    const auto is_open = [](const Trial& trial) {
      return !trial.equations || trial.status == Stamp::Status::used;
    };
    while (true) {
      std::vector<Trial*> untried;
      used_.clear();
      for (std::vector<Trial>& cell : cells_) {
        const auto next = std::ranges::find_if(cell, is_open);
        if (next != cell.end()) (next->equations ? used_ : untried).push_back(&*next);
      }
      if (untried.empty()) break;
      measure(untried);
    }
    if (used_.empty()) {
      fail(
          Error::Kind::invalid_input,
          "no usable stamp: each of the {} sources tried has a pixel within {} that is not finite, "
          "or is flagged as one of {},NO_DATA",
          with_bad_pixels_, design_.stamp_radius + design_.kernel_radius, options_.bad_planes);
    }
  }

  void measure(const std::vector<Trial*>& trials) {
    std::vector<Pixel> centres(trials.size());
    std::ranges::transform(trials, centres.begin(), &Trial::centre);
    const Array& products = batches_.emplace_back(measurer_.measure(centres));
    const SpatialTerms spatial = terms_of(std::max(kernel_degree_, background_degree_));
    engine_.threads().parallel_for(std::ssize(trials), [&](std::int64_t index, int) {
      Trial& trial = *trials[index];
      if (!trial.equations.emplace(&products.at<double>(index), basis_).usable()) return;
      trial.status = Stamp::Status::used;
      trial.flux_ratio = trial.equations->flux_ratio(basis_products_(0, 0));
      const std::vector<double> terms =
          spatial.at(pair_.overlap.x + trial.centre.x, pair_.overlap.y + trial.centre.y);
      trial.terms = Vector::Map(terms.data(), std::ssize(terms));
    });
    with_bad_pixels_ += std::ranges::count_if(trials, &Trial::has_bad_pixel);
  }

  bool reject(const std::vector<bool>& outliers, Stamp::Status reason) {
    for (std::size_t index = 0; index < used_.size(); ++index) {
      if (outliers[index]) used_[index]->status = reason;
    }
    return std::erase_if(used_, [&](const Trial* trial) { return trial->status == reason; }) > 0;
  }

  bool reject_variables() {
    const auto ratios = of_used([](const Trial& trial) { return trial.flux_ratio; });
    return reject(flux_outliers(ratios, options_.rejection_sigma), Stamp::Status::rejected_flux);
  }

  bool reject_misfits() {
    const auto misfits = of_used([](const Trial& trial) { return trial.misfit; });
    return reject(residual_outliers(misfits, options_.rejection_sigma),
                  Stamp::Status::rejected_residual);
  }

  void solve() {
    // One weight for a whole stamp: weights from each pixel's own counts would bias the flux.
    const double ratio = median(of_used([](const Trial& trial) { return trial.flux_ratio.value; }));
    const std::vector<WeightedStamp> stamps = of_used([&](const Trial& trial) {
      const double noise = trial.equations->noise(ratio * ratio * basis_products_(0, 0)).value;
      return WeightedStamp{&*trial.equations, 1 / noise, &trial.terms};
    });
    degrees_.kernel = bearable_degree(stamps, terms_of(kernel_degree_),
                                      options_.kernel_degree ? on_request : for_kernel);
    degrees_.flux = options_.varying_flux ? degrees_.kernel : 0;
    degrees_.background = bearable_degree(stamps, terms_of(background_degree_),
                                          options_.background_degree ? on_request : for_background);
    coefficients_ = fit_globally(engine_.threads(), stamps, degrees_);

    engine_.threads().parallel_for(std::ssize(used_),
                                   [&](std::int64_t index, int) { score(*used_[index]); });
  }

  void score(Trial& trial) const {
    const Vector local = coefficients_.lazyProduct(trial.terms.head(coefficients_.cols()));
    const auto kernel = local.head(basis_.count());
    const auto noise = trial.equations->noise(kernel.dot(basis_products_ * kernel));
    trial.misfit = {trial.equations->residual(local) / noise.value, noise.error / noise.value,
                    trial.equations->signal() / noise.value};
  }

  Engine& engine_;
  const Pair& pair_;
  const Design& design_;
  const SubtractOptions& options_;
  SeparableBasis basis_;
  std::vector<double> basis_images_;
  Matrix basis_products_;
  StampMeasurer measurer_;
  int kernel_degree_;
  int background_degree_;

  std::vector<std::vector<Trial>> cells_;
  std::vector<Array> batches_;  ///< What the trials' equations refer to.
  std::vector<Trial*> used_;
  std::int64_t with_bad_pixels_ = 0;
  int rounds_ = 0;
  Degrees degrees_{};
  Matrix coefficients_;
};

double evaluate(const SpatialTerms& spatial, const double* coefficients, double x, double y) {
  const std::vector<double> terms = spatial.at(x, y);
  return std::inner_product(terms.begin(), terms.end(), coefficients, 0.0);
}

}  // namespace

KernelFit fit_kernel(Engine& engine, const Pair& pair, const std::vector<Cell>& cells,
                     const Design& design, const SubtractOptions& options, Report& report) {
  const Region& overlap = pair.overlap;
  const int margin = design.stamp_radius + design.kernel_radius;
  const std::vector<Cell> inner = clear_of_edges(cells, overlap, margin, options.candidates);
  if (inner.empty()) {
    fail(Error::Kind::invalid_input,
         "no usable stamp: every source is within {} pixels of an edge of the {} x {} that the "
         "frames share; a smaller stamp_size or kernel_size needs less room",
         margin, overlap.width, overlap.height);
  }
  Fitter fitter(engine, pair, inner, design, options);
  fitter.run();
  KernelFit fit = fitter.result();

  const double x = overlap.x + (overlap.width - 1) / 2.0;
  const double y = overlap.y + (overlap.height - 1) / 2.0;
  const double sum = kernel_sum_at(fit, x, y);
  if (!std::isnormal(sum) || sum < 0) {
    fail(Error::Kind::invalid_input,
         "the fitted kernel sums to {:.3g}: the stamps do not show the same sources in both frames",
         sum);
  }
  report.figures.push_back({"flux_ratio", fit.convolved_science ? 1 / sum : sum});
  report.figures.push_back({"background", background_at(fit, x, y)});
  fitter.describe(fit, report);
  return fit;
}

double mean_score(const KernelFit& fit) {
  double sum = 0;
  double count = 0;
  for (const Stamp& stamp : fit.stamps) {
    if (stamp.status != Stamp::Status::used) continue;
    sum += stamp.score;
    ++count;
  }
  return sum / count;
}

double kernel_sum_at(const KernelFit& fit, double x, double y) {
  return evaluate(fit.kernel.spatial, fit.kernel.coefficients.data(), x, y);
}

double background_at(const KernelFit& fit, double x, double y) {
  return evaluate(fit.background_terms, fit.background.data(), x, y);
}

}  // namespace calotype::convolve
