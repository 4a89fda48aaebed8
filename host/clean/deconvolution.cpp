// CLEAN in batches: scan the residual, iterate on its brightest points, and compute it afresh.
#include "host/clean/deconvolution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/clean/noise.hpp"
#include "runtime/progress.hpp"

namespace calotype::clean {
namespace {

using Cause = LoopEnd::Cause;

constexpr std::int64_t default_iterations = 10'000'000;
constexpr std::int64_t longest_batch = 1 << 15;
constexpr std::int64_t longest_list = 1 << 14;
constexpr std::int64_t few_segments = 64;
constexpr std::size_t most_doubtful_tiles = 512;
/// Hogbom also lists points somewhat under a batch's level, since its components may raise them.
constexpr float list_margin = 0.85F;
/// Sigma is estimated again at each level, until it falls by less than this.
constexpr double settled_fall = 0.05;
/// So many batches, and so many iterations, without a lower peak end a run.
constexpr int patience_batches = 12;
constexpr std::int64_t patience_iterations = 5000;
constexpr double local_window_beams = 25;

class Deconvolution {
 public:
  Deconvolution(Stages& stages, const CleanOptions& options, Instrument& instrument,
                const Problem& problem, AutomaticMask& automatic_mask)
      : stages_(stages),
        options_(options),
        instrument_(instrument),
        bank_(*instrument.bank),
        problem_(problem),
        automatic_mask_(automatic_mask),
        channels_(static_cast<int>(problem.dirty.size())),
        search_(stages, options, bank_, *instrument.responses, channels_),
        list_{channels_},
        residuals_(stages.engine().allocate<float>(
            {channels_, bank_.image().height, bank_.image().width})) {
    if (problem.noise.rank() > 0) noise_weights_ = weights_from_map(stages, problem.noise);
  }

  void run(const Progress& progress) {
    hides_padding_ = is_padded_ = is_padded(stages_, problem_.dirty.front());
    go_back_to(0);
    estimate_noise();
    weigh_and_scan();
    first_peak_ = tested_peak();
    std::optional<StopReason> stop = reason_to_stop();
    while (!stop) {
      report_depth(progress);
      stop = run_batch();
      if (!stop) stop = reason_to_stop();
    }
    stop_ = *stop;
    if ((stop_ == StopReason::diverged || stop_ == StopReason::no_progress) &&
        best_.iterations < list_.size()) {
      go_back_to(best_.iterations);
      peak_ = search_.scan(residuals_);
    }
    if (is_collecting_mask()) search_.add_used_points(list_, automatic_mask_.points);
    for (int channel = 0; channel < channels_; ++channel) {
      noises_.push_back(measure_scatter(stages_, layer(residuals_, channel)));
    }
    if (std::exchange(hides_padding_, false)) update_residuals(list_.size());
  }

  Cleaned result(int channel) const;

 private:
  /// The lowest peak so far, and when it was.
  struct Best {
    float peak = std::numeric_limits<float>::infinity();
    std::int64_t iterations = 0;
    int batch = 0;
  };

  bool is_collecting_mask() const { return options_.auto_mask && !automatic_mask_.is_closed; }
  bool counts_in_sigmas() const { return options_.auto_threshold || is_collecting_mask(); }
  std::int64_t most_iterations() const { return options_.niter.value_or(default_iterations); }
  /// What the thresholds apply to.
  float tested_peak() const { return instrument_.by_chi_square ? search_.unbiased_peak() : peak_; }

  /// No component can remove an offset, so the level stays above that too.
  double sigma_level() const {
    const double sigmas =
        is_collecting_mask() ? *options_.auto_mask : options_.auto_threshold.value_or(0);
    return sigmas > 0 ? std::hypot(sigmas * noise_.sigma, 1.5 * noise_.median) : 0;
  }
  double cycle_level() const { return (1 - options_.mgain) * first_peak_; }
  /// Under this the residual is rounding.
  double noise_floor() const { return 1e-6 * first_peak_; }
  double level() const {
    return std::max({options_.threshold.value_or(0), sigma_level(), cycle_level(), noise_floor()});
  }

  void go_back_to(std::int64_t iterations) {
    list_.truncate(iterations);
    models_.clear();
    for (const Array& start : problem_.models) {
      models_.emplace_back(stages_, bank_, problem_.dirty_is_residual ? Array() : start);
    }
    update_residuals(0);
  }

  void update_residuals(std::int64_t first_new) {
    for (int channel = 0; channel < channels_; ++channel) {
      const View& dirty = problem_.dirty[channel];
      const View residual = layer(residuals_, channel);
      models_[channel].add(list_.merged(channel, first_new));
      if (list_.size() == 0 && (problem_.dirty_is_residual || problem_.models[channel].empty())) {
        stages_.add(dirty, models_[channel].view(), 0, residual, hides_padding_);
      } else {
        stages_.add(dirty, instrument_.psfs[channel].filter(models_[channel].view()), -1, residual,
                    hides_padding_);
      }
    }
  }

  /// Of the channels' mean, which is what is searched. It is blank only where they all are.
  Array mean_residual() const {
    if (channels_ == 1) return {layer(residuals_, 0), residuals_.owner()};
    const Array share = stages_.plane(bank_.image());
    Array mean = stages_.constant(bank_.image(), 0);
    for (int channel = 0; channel < channels_; ++channel) {
      const Array sum = stages_.plane(bank_.image());
      stages_.pad(layer(residuals_, channel), {}, 1.0F / static_cast<float>(channels_), share);
      stages_.add(mean, share, 1, sum);
      mean = sum;
    }
    stages_.add(mean, mean, 0, share, true);
    return share;
  }

  bool measures_local_noise() const { return options_.local_rms && problem_.noise.rank() == 0; }

  void estimate_noise() {
    if (measures_local_noise()) {
      noise_weights_ =
          weights_from_residual(stages_, mean_residual(), local_window_beams * instrument_.beam);
    }
    if (!noise_weights_.factors.empty()) {
      noise_ = {noise_weights_.least};
    } else if (counts_in_sigmas()) {
      noise_ = measure_scatter(stages_, mean_residual());
    }
  }

  /// Scores under other weights do not compare, so the best state starts anew.
  void weigh_and_scan() {
    search_.weigh(mean_residual(), problem_.mask, noise_weights_.factors,
                  automatic_mask_.is_closed ? &automatic_mask_.points : nullptr);
    peak_ = search_.scan(residuals_);
    best_ = {peak_, list_.size(), batches_};
  }

  std::optional<StopReason> reason_to_stop() {
    if (!(peak_ <= 2 * best_.peak)) return diverge();
    while (tested_peak() <= level()) {
      if (counts_in_sigmas() && sigma_level() >= level() && list_.size() > estimated_at_) {
        const Scatter before = noise_;
        const double level_before = sigma_level();
        estimated_at_ = list_.size();
        estimate_noise();
        if (measures_local_noise()) weigh_and_scan();
        if (sigma_level() < (1 - settled_fall) * level_before) continue;
        noise_ = before;
      }
      if (is_collecting_mask() && sigma_level() >= level()) {
        search_.add_used_points(list_, automatic_mask_.points);
        automatic_mask_.is_closed = true;
        weigh_and_scan();
        continue;
      }
      if (list_.size() == 0) return StopReason::nothing_to_clean;
      if (sigma_level() >= level()) return StopReason::sigma;
      const bool is_final = std::max(options_.threshold.value_or(0), noise_floor()) >= level();
      return is_final ? StopReason::threshold : StopReason::first_peak_fraction;
    }
    if (list_.size() >= most_iterations()) return StopReason::iterations;
    if (batches_ > best_.batch + patience_batches &&
        list_.size() > best_.iterations + patience_iterations) {
      return StopReason::no_progress;
    }
    return {};
  }

  StopReason diverge() {
    diverged_at_ = std::find_if(list_.peaks.begin() + best_.iterations, list_.peaks.end(),
                                [&](float peak) { return peak > 2 * best_.peak; }) -
                   list_.peaks.begin();
    return StopReason::diverged;
  }

  /// The score that a batch cleans down to, and that from which it lists.
  std::pair<float, float> batch_levels() {
    const bool points = !bank_.has_extended();
    const std::int64_t pixels = bank_.image().width * bank_.image().height;
    // Just past the goal, where the cross terms' errors would otherwise ask for one batch more.
    double aim = level() * (points ? 1 : 0.99);
    if (instrument_.by_chi_square) aim = peak_ * std::min(0.9, aim / tested_peak());
    const float below_peak = peak_ * (1 - 1e-6F);
    const float goal = std::min(static_cast<float>(aim), below_peak);
    // An update costs some FFTs, so a batch goes deeper than half its peak while its list is short.
    const float deepest = std::max((points ? 0.1F : 0.3F) * peak_, goal);
    const float margin = points ? list_margin : 1;
    search_.shortlist(margin * deepest);
    const float usual = search_.level_with(pixels / 1024, deepest, std::max(0.5F * peak_, goal));
    const float stop = search_.level_with(longest_list, usual, std::max(0.98F * peak_, goal));
    // The last few components may raise points that lie just under the goal. Those cost little to
    // list, and a batch each if they are not.
    if (stop == goal && !points && search_.shortlisted() <= few_segments) {
      search_.shortlist(list_margin * stop);
      return {stop, search_.level_with(longest_list, list_margin * stop, stop)};
    }
    return {stop, margin * stop};
  }

  /// Adds a batch of iterations to the list. An exact one is run again with the tiles in which its
  /// proof failed, and is then cut to what is proved.
  LoopEnd iterate() {
    const std::int64_t begin = list_.size();
    const auto [stop, listed] = batch_levels();
    const auto attempt = [&, stop = stop](float least) {
      list_.truncate(begin);
      return search_.run_batch(least, stop, std::min(longest_batch, most_iterations() - begin),
                               list_);
    };
    if (!options_.exact) return attempt(listed);
    const std::optional<Certificate>& certificate = instrument_.certificate;
    if (!certificate || search_.first_maxima().size() <= longest_list) {
      search_.shortlist(0);
      return attempt(0);
    }

    LoopEnd end = attempt(listed);
    Certificate::Verdict verdict = certificate->check(search_.first_maxima(), listed, list_, begin);
    if (verdict.proved < list_.size()) {
      verdict.doubtful_tiles.resize(std::min(verdict.doubtful_tiles.size(), most_doubtful_tiles));
      for (const Point corner : verdict.doubtful_tiles)
        search_.insist_on(corner, Certificate::tile);
      search_.shortlist(listed);
      end = attempt(listed);
      verdict = certificate->check(search_.first_maxima(), listed, list_, begin);
    }
    list_.truncate(verdict.proved);
    // Only the next scan can say that the peak has risen, or turned negative.
    if (end.iterations > 0) end.cause = Cause::level;
    return end;
  }

  std::optional<StopReason> run_batch() {
    const std::int64_t begin = list_.size();
    const LoopEnd end = iterate();
    ++batches_;
    const auto lowest = std::min_element(list_.peaks.begin() + begin, list_.peaks.end());
    if (options_.exact && begin < list_.size() && *lowest < best_.peak) {
      best_ = {*lowest, lowest - list_.peaks.begin(), batches_};
    }
    if (end.cause == Cause::rising) {
      const std::int64_t kept = lowest - list_.peaks.begin();
      if (options_.exact || kept == begin) return diverge();
      list_.truncate(kept);
    }
    if (list_.size() == begin) {
      return end.cause == Cause::negative ? StopReason::negative_component
                                          : StopReason::no_progress;
    }
    update_residuals(begin);
    peak_ = search_.scan(residuals_);
    if (peak_ < best_.peak) best_ = {peak_, list_.size(), batches_};
    return {};
  }

  void report_depth(const Progress& progress) {
    if (!progress) return;
    const double depth = std::log(first_peak_ / tested_peak()) / std::log(first_peak_ / level());
    done_ = std::min(
        1.0, std::max({done_, depth, static_cast<double>(list_.size()) / most_iterations()}));
    report_progress(progress, done_);
  }

  Stages& stages_;
  const CleanOptions& options_;
  const Instrument& instrument_;
  const ScaleBank& bank_;
  const Problem& problem_;
  AutomaticMask& automatic_mask_;
  int channels_;
  Search search_;
  ComponentList list_;
  std::vector<Model> models_;
  Array residuals_;
  NoiseWeights noise_weights_;

  std::vector<Scatter> noises_;
  bool is_padded_ = false;
  /// Padding is blank while it cleans, but a finite image must give finite results.
  bool hides_padding_ = false;
  Scatter noise_;
  std::int64_t estimated_at_ = 0;
  float first_peak_ = 0;
  float peak_ = 0;
  Best best_;
  int batches_ = 0;
  double done_ = 0;
  StopReason stop_ = StopReason::nothing_to_clean;
  std::int64_t diverged_at_ = 0;
};

Cleaned Deconvolution::result(int channel) const {
  Cleaned result{.model = stages_.plane(bank_.image()),
                 .residual = {layer(residuals_, channel), residuals_.owner()},
                 .components = list_.merged(channel),
                 .peaks = list_.peaks,
                 .stop = stop_,
                 .wants_major_cycle = stop_ == StopReason::first_peak_fraction};
  if (problem_.dirty_is_residual && !problem_.models[channel].empty()) {
    stages_.add(models_[channel].view(), problem_.models[channel], 1, result.model);
  } else {
    stages_.pad(models_[channel].view(), {}, 1, result.model);
  }
  double flux = 0;
  for (const Scale& scale : bank_.scales()) result.scales.push_back({scale.size, scale.fwhm});
  for (const ComponentList::Place& place : list_.places) ++result.scales[place.scale].iterations;
  for (const Component& component : result.components) {
    result.scales[component.scale].flux += component.flux;
    flux += component.flux;
  }

  const Psf& psf = instrument_.psfs[channel];
  Report& report = result.report;
  report.counts = {{"iterations", list_.size()},
                   {"components", std::ssize(result.components)},
                   {"batches", batches_}};
  report.figures = {{"flux", flux},
                    {"first_peak", first_peak_},
                    {"last_peak", tested_peak()},
                    {"noise", noises_[channel].sigma},
                    {"psf_peak", psf.peak}};
  report.words = {{"stop", std::string(name_of(stop_))}};
  report.warnings = instrument_.warnings;
  if (is_padded_)
    report.warnings.emplace_back("The image's exact zeros were taken as padding, and not cleaned.");
  if (counts_in_sigmas() && std::abs(noises_[channel].median) > noises_[channel].sigma) {
    report.warnings.emplace_back(
        "The residual lies off zero by more than its noise. If that is a background, subtract it "
        "first: the model takes up part of it.");
  }
  if (!psf.is_centred)
    report.warnings.emplace_back(
        "The PSF's peak is not at its middle pixel; the peak was taken as its centre.");
  if (stop_ == StopReason::diverged) {
    report.figures.push_back({"diverged_at", static_cast<double>(diverged_at_)});
    report.warnings.push_back(
        fmt::format("The peak had doubled by iteration {}, so this is the state at iteration {}, "
                    "where it was lowest.{}",
                    diverged_at_, list_.size(),
                    psf.covers_image ? ""
                                     : " A PSF that is cut off makes deep cleans diverge: give one "
                                       "of twice the image's size."));
  }
  return result;
}

}  // namespace

std::vector<Cleaned> deconvolve(Stages& stages, const CleanOptions& options, Instrument& instrument,
                                const Problem& problem, AutomaticMask& automatic_mask,
                                const Progress& progress) {
  Deconvolution deconvolution(stages, options, instrument, problem, automatic_mask);
  deconvolution.run(progress);
  std::vector<Cleaned> results(problem.dirty.size());
  for (int channel = 0; Cleaned& result : results) result = deconvolution.result(channel++);
  return results;
}

}  // namespace calotype::clean
