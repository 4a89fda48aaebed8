// Image subtraction: its stages in order.
#include "calotype/subtract.hpp"

#include "host/convolve/subtraction/design.hpp"
#include "host/convolve/subtraction/differencer.hpp"
#include "host/convolve/subtraction/kernel_fitter.hpp"
#include "host/convolve/subtraction/options.hpp"
#include "host/convolve/subtraction/padding.hpp"
#include "host/convolve/subtraction/pair.hpp"
#include "host/convolve/subtraction/seeing.hpp"
#include "host/convolve/subtraction/survey.hpp"
#include "host/convolve/subtraction/whitening.hpp"
#include "runtime/progress.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

using namespace convolve;

/// Roughly the share of a run that is done after the fit, and after the difference.
constexpr double fitted = 0.15;
constexpr double subtracted = 0.85;

/// On the mean score of the stamps.
constexpr double worth_another_try = 1.5;
constexpr double clearly_less = 0.8;

}  // namespace

class Subtractor::Plan {
 public:
  Plan(const Context& context, const SubtractOptions& options)
      : context_(context), engine_(context.engine()), options_(checked(options)) {}

  Engine& engine() const { return engine_; }
  const SubtractOptions& options() const { return options_; }

  Subtraction run(const MaskedView& science, const MaskedView& reference,
                  const SubtractExtras& extras) {
    Subtraction result;
    Report& report = result.report;
    Stopwatch watch;
    const auto lap = [&](std::string_view stage) {
      report.seconds.push_back({stage, watch.lap()});
    };

    Pair pair = pair_up(engine_, science, reference, options_);
    for (const auto list : {&SubtractOptions::bad_planes, &SubtractOptions::copied_planes}) {
      if (options_.*list != SubtractOptions{}.*list)
        warn_of_unknown_planes(options_.*list, pair.names, report);
    }
    if (options_.blank_padding) blank_padding(engine_, pair, report);
    lap("prepare");
    const std::vector<Cell> cells = survey(engine_, pair, options_, extras.stamps);
    model_missing_variances(engine_, pair, report);
    lap("survey");
    const Seeing seeing = measure_seeing(engine_, pair, cells, options_);
    lap("seeing");
    result.fit = best_fit(pair, cells, seeing, report);
    report_progress(extras.progress, fitted);
    lap("fit");

    std::optional<Whitening> whitening;
    if (options_.decorrelate) {
      whitening = plan_whitening(pair.overlap, result.fit, seeing, report);
      lap("whitening");
    }
    Differencer differencer(engine_, pair, result.fit, whitening, options_, extras.keep_matched);
    differencer.subtract(part_of(extras.progress, fitted, whitening ? subtracted : 1));
    lap("difference");
    if (whitening) {
      differencer.decorrelate(part_of(extras.progress, subtracted, 1));
      lap("decorrelate");
    }

    const Location location = science.image.location();
    result.difference = deliver(engine_, differencer.difference(), pair.names, location);
    if (extras.keep_matched) {
      result.matched =
          location.is_host() ? on_host(engine_, differencer.matched()) : differencer.matched();
    }
    if (location != engine_.location()) lap("download");
    return result;
  }

 private:
  /// With the usual basis, or with a richer one if that leaves clearly less.
  KernelFit best_fit(const Pair& pair, const std::vector<Cell>& cells, const Seeing& seeing,
                     Report& report) {
    const auto attempt = [&](bool rich, Report& notes) {
      return fit_kernel(engine_, pair, cells, choose_design(options_, seeing, rich, notes),
                        options_, notes);
    };
    Report other = report;
    KernelFit usual = attempt(false, report);
    if (!options_.basis.empty() || mean_score(usual) < worth_another_try) return usual;
    KernelFit rich = attempt(true, other);
    if (mean_score(rich) > clearly_less * mean_score(usual)) return usual;
    report = std::move(other);
    return rich;
  }

  Context context_;
  Engine& engine_;
  SubtractOptions options_;
};

Subtractor::Subtractor(const Context& context, const SubtractOptions& options)
    : plan_(std::make_unique<Plan>(context, options)) {}

Subtractor::Subtractor(Subtractor&&) noexcept = default;
Subtractor& Subtractor::operator=(Subtractor&&) noexcept = default;
Subtractor::~Subtractor() = default;

Subtraction Subtractor::run(const MaskedView& science, const MaskedView& reference,
                            const SubtractExtras& extras) {
  const Engine::Scope scope(plan_->engine());
  return plan_->run(science, reference, extras);
}

const SubtractOptions& Subtractor::options() const { return plan_->options(); }

}  // namespace calotype
