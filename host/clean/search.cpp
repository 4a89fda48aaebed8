#include "host/clean/search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "host/clean/cpu_loop.hpp"
#include "kernels/clean.hpp"

namespace calotype::clean {
namespace {

View every_nth(const View& plane, int shift) {
  return {plane.data(),
          plane.type(),
          Size::of(plane).coarsened(shift).shape(),
          {plane.strides()[0] << shift, plane.strides()[1] << shift},
          plane.location()};
}

template <class T>
T* as(const Array& bytes) {
  return static_cast<T*>(bytes.data());
}

}  // namespace

Search::Search(Stages& stages, const CleanOptions& options, const ScaleBank& bank,
               Responses& responses, int channels)
    : stages_(stages), options_(options), bank_(bank), responses_(responses), channels_(channels) {
  for (const Scale& scale : bank.scales()) {
    const Size points = bank.image().coarsened(scale.shift);
    const Size segments{(points.width - 1) / Segment::points + 1, points.height};
    ScaleState& state = scales_.emplace_back(ScaleState{points, segments, segment_count_});
    segment_count_ += segments.width * segments.height;
    if (scale.is_point()) continue;
    const Size grid = bank.grid().coarsened(scale.shift);
    state.values = stages.engine().allocate<float>({channels, grid.height, grid.width});
  }
}

void Search::compute_weights(const View& dirty, const View& mask, const View& factors, int shift,
                             Size margin, float least, float bias, const View& target) const {
  const Size image = bank_.image();
  const auto first = [&](std::int64_t pixel) {
    return static_cast<int>((pixel + (1 << shift) - 1) >> shift);
  };
  const auto last = [&](std::int64_t pixel) { return static_cast<int>(pixel >> shift); };
  GeneratedKernel(stages_.engine(), kernels::clean_weights, "f32")(
      KernelBuffer(every_nth(dirty, shift)), KernelBuffer(mask),
      KernelBuffer(every_nth(factors, shift)), least, bias, first(margin.width),
      last(image.width - 1 - margin.width), first(margin.height),
      last(image.height - 1 - margin.height), KernelBuffer(target));
}

void Search::weigh(const View& dirty, const View& mask, const View& factors,
                   const UsedPoints* only) {
  const Size image = bank_.image();
  const Array ones = stages_.constant(image, 1);
  // Cornwell's scales must lie almost wholly within the mask.
  Array mask_spectrum;
  if (options_.method == CleanOptions::Method::cornwell && mask.rank() > 0 &&
      bank_.has_extended()) {
    const Array allowed = stages_.plane(image);
    compute_weights(ones, mask, ones, 0, {}, 0, 1, allowed);
    mask_spectrum = stages_.spectrum(allowed, {}, bank_.grid());
  }

  for (int index = 0; index < bank_.count(); ++index) {
    const Scale& scale = bank_.scales()[index];
    ScaleState& state = scales_[index];
    const auto margin = [&](std::int64_t side) {
      return std::max<std::int64_t>(scale.margin, std::llround(side * options_.border / 100));
    };
    const bool covered = !mask_spectrum.empty() && !scale.is_point();
    Array allowed(every_nth(mask.rank() > 0 ? mask : ones, scale.shift), nullptr);
    if (covered) {
      allowed = stages_.plane(bank_.grid().coarsened(scale.shift));
      bank_.convolve(mask_spectrum, bank_.spectrum(index), allowed);
    }
    state.weights = stages_.plane(state.points);
    compute_weights(dirty, allowed, factors.rank() > 0 ? factors : ones, scale.shift,
                    {margin(image.width), margin(image.height)}, covered ? 0.9F : 0,
                    responses_.bias(index) / static_cast<float>(channels_), state.weights);
    if (only == nullptr) continue;
    const Array all = std::exchange(state.weights, stages_.plane(state.points));
    const Array points = stages_.upload((*only)[index]);
    stages_.pad(ones, {}, 0, state.weights);
    stages_.executor().for_each(
        std::ssize((*only)[index]),
        KeepWeights{as<std::int64_t>(points), as<float>(all), as<float>(state.weights)});
  }
}

void Search::add_used_points(const ComponentList& list, UsedPoints& used) const {
  used.resize(scales_.size());
  for (const auto& [scale, y, x] : list.places) {
    const int shift = bank_.scales()[scale].shift;
    used[scale].push_back((y >> shift) * scales_[scale].points.width + (x >> shift));
  }
  for (std::vector<std::int64_t>& points : used) {
    std::ranges::sort(points);
    points.erase(std::ranges::unique(points).begin(), points.end());
  }
}

float Search::scan(const View& residuals) {
  for (int channel = 0; channel < channels_ && bank_.has_extended(); ++channel) {
    const Array spectrum = stages_.spectrum(layer(residuals, channel), {}, bank_.grid());
    for (int index = 0; index < bank_.count(); ++index) {
      if (bank_.scales()[index].is_point()) continue;
      bank_.convolve(spectrum, bank_.spectrum(index), layer(scales_[index].values, channel));
    }
  }
  maxima_ = {};
  const Array all = stages_.engine().allocate<float>({segment_count_});
  for (int index = 0; index < bank_.count(); ++index) {
    ScaleState& state = scales_[index];
    if (bank_.scales()[index].is_point()) state.values = {residuals, nullptr};
    stages_.maxima(state.values, state.weights, options_.negative == CleanOptions::Negative::forbid,
                   state.maxima_of(all));
  }
  maxima_ = stages_.fetch(all);

  float peak = 0;
  for (ScaleState& state : scales_) {
    state.row_peaks = stages_.row_peaks(state.maxima_of(maxima_));
    state.peak = highest_of(state.row_peaks);
    peak = std::max(peak, state.peak);
  }
  return peak;
}

float Search::unbiased_peak() const {
  float peak = 0;
  for (int index = 0; index < bank_.count(); ++index) {
    const float bias = responses_.bias(index);
    if (bias > 0) peak = std::max(peak, scales_[index].peak / bias);
  }
  return peak;
}

void Search::insist_on(Point corner, std::int64_t side) {
  const View maxima = first_maxima();
  const std::int64_t end = std::min((corner.x + side) / Segment::points, maxima.columns());
  for (std::int64_t y = corner.y; y < std::min(corner.y + side, maxima.rows()); ++y) {
    scales_.front().row_peaks[y] = INFINITY;
    for (std::int64_t x = corner.x / Segment::points; x < end; ++x)
      maxima.at<float>(y, x) = INFINITY;
  }
}

void Search::shortlist(float least) {
  shortlist_.clear();
  constexpr std::size_t block = 32;
  for (int index = 0; index < bank_.count(); ++index) {
    const int shift = bank_.scales()[index].shift;
    const View maxima = scales_[index].maxima_of(maxima_);
    const auto width = static_cast<std::size_t>(maxima.columns());
    for (int y = 0; y < maxima.rows(); ++y) {
      if (scales_[index].row_peaks[y] < least) continue;
      const float* const row = &maxima.at<float>(y);
      for (std::size_t first = 0; first < width; first += block) {
        const std::size_t end = std::min(first + block, width);
        if (highest_of({row + first, row + end}) < least) continue;
        for (std::size_t x = first; x < end; ++x) {
          if (row[x] < least) continue;
          shortlist_.push_back(
              {{static_cast<int>(x) * Segment::points << shift, y << shift, index, shift}, row[x]});
        }
      }
    }
  }
}

float Search::level_with(std::int64_t segments, float lowest, float highest) const {
  std::vector<float> scores;
  for (const Candidate& candidate : shortlist_) {
    if (candidate.score >= lowest) scores.push_back(candidate.score);
  }
  if (std::ssize(scores) <= segments) return lowest;
  std::ranges::nth_element(scores, scores.begin() + segments, std::greater{});
  return std::min(scores[segments], highest);
}

LoopEnd Search::run_batch(float listed, float level, std::int64_t most_iterations,
                          ComponentList& list) {
  Engine& engine = stages_.engine();
  std::vector<Segment> segments;
  for (const Candidate& candidate : shortlist_) {
    if (candidate.score >= listed) segments.push_back(candidate.segment);
  }
  // For whole vectors. A copy always ties with its original, and so is never picked.
  if (segments.size() % 2 == 1 && !stages_.executor().on_gpu()) segments.push_back(segments.back());
  std::vector<Lattice> lattices;
  lattices.reserve(scales_.size());
  for (const ScaleState& state : scales_) {
    const Dims& strides = state.values.strides();
    lattices.push_back({as<float>(state.values), as<float>(state.weights), strides[0], strides[1],
                        state.points.width});
  }
  const CrossTerm* const terms = responses_.terms_for(segments);
  const Array listing = stages_.upload(segments);
  const Array sources = stages_.upload(lattices);
  const std::int64_t entries = std::ssize(segments) * Segment::points;
  const Array values = stages_.plane({entries, channels_ + 1});
  auto* const weights = as<float>(values) + entries * channels_;
  // The end, the picks and the fluxes, in words, so that one copy fetches them.
  const Array words = stages_.plane({4 + most_iterations * (2 + channels_), 1});
  stages_.pad(scales_.front().weights, {}, 0, words);
  const auto layout = [&](const Array& memory) {
    auto* const first = as<float>(memory);
    return std::tuple(reinterpret_cast<LoopEnd*>(first), reinterpret_cast<Pick*>(first + 4),
                      first + 4 + 2 * most_iterations);
  };
  {
    const KernelClock::Span span(engine.clock(), kernels::clean_loop.name, {});
    stages_.executor().for_each(entries, FillList{as<Segment>(listing), as<Lattice>(sources),
                                                  entries, channels_, as<float>(values), weights});
    const auto [end, picks, fluxes] = layout(words);
    using enum CleanOptions::Negative;
    const ComponentLoop loop{as<Segment>(listing),
                             static_cast<int>(entries),
                             channels_,
                             bank_.count(),
                             as<float>(values),
                             weights,
                             terms,
                             responses_.gains(),
                             level,
                             static_cast<int>(most_iterations),
                             options_.negative == forbid,
                             options_.negative == stop,
                             end,
                             picks,
                             fluxes};
    if (!stages_.executor().on_gpu()) {
      run_loop(engine, loop);
    } else if constexpr (CALOTYPE_HAS_CUDA) {
      launch_loop(engine.gpu(), engine.knob(kernels::clean_loop, "loop_threads"), loop);
    }
  }

  const Array fetched = stages_.fetch(words);
  const auto [end, picks, fluxes] = layout(fetched);
  for (const Pick& pick : std::span(picks, end->iterations)) {
    const Segment& segment = segments[pick.entry / Segment::points];
    list.places.push_back(
        {segment.scale, segment.y, segment.x + (pick.entry % Segment::points << segment.shift)});
    list.peaks.push_back(pick.score);
  }
  list.fluxes.insert(list.fluxes.end(), fluxes, fluxes + std::int64_t{end->iterations} * channels_);
  return *end;
}

}  // namespace calotype::clean
