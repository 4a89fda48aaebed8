#include "host/cli/dic/series_solver.hpp"

#include <utility>

#include "calotype/error.hpp"

#include "host/cli/common/steps.hpp"

namespace calotype::cli {

SeriesSolver::SeriesSolver(std::span<const Context> contexts, const DicOptions& options,
                           Specimen specimen, std::span<const SeriesFrame> frames)
    : specimen_(std::move(specimen)), frames_(frames), threads_(contexts.front().device().threads) {
  lanes_.reserve(contexts.size());
  for (const Context& context : contexts) {
    lanes_.push_back({Correlator(context, options), {}});
    specimen_.start(lanes_.back().correlator);
  }
}

DicField SeriesSolver::solve_apart(const View& image) {
  DicField field = lanes_.front().correlator.run(image);
  specimen_.start(lanes_.front().correlator);
  return field;
}

std::function<DicField()> SeriesSolver::submit(std::size_t index, const Array& image,
                                               const Progress& progress) {
  follow_up_to(index, progress);
  next_frame_ = index + 1;
  const std::size_t lane = solved_++ % lanes_.size();
  return [lane, results = post(image, &lanes_[lane], progress)] {
    for (const Result& result : results) result.wait();
    for (const Result& result : results) result.get();
    return results[lane].get();
  };
}

std::vector<SeriesSolver::Result> SeriesSolver::post(const Array& image, const Lane* solver,
                                                     const Progress& progress) {
  // A lone device needs no thread, and finishes within the frame's turn.
  const bool alone = lanes_.size() == 1;
  std::vector<Result> results;
  results.reserve(lanes_.size());
  for (Lane& lane : lanes_) {
    auto job = [&lane, solver, progress, pixels = image, before = lane.last]() mutable {
      // Letting go of the frame before keeps the chain, and so the memory, short.
      if (before.valid()) std::exchange(before, {}).wait();
      const Array frame = std::exchange(pixels, {});
      if (&lane == solver) return lane.correlator.run(frame, progress);
      lane.correlator.skip(frame);
      return DicField{};
    };
    lane.last = std::async(alone ? std::launch::deferred : std::launch::async, std::move(job));
    if (alone) lane.last.wait();
    results.push_back(lane.last);
  }
  return results;
}

void SeriesSolver::follow_up_to(std::size_t index, const Progress& progress) {
  FrameReader reader(frames_.subspan(next_frame_, index - next_frame_), specimen_.reference,
                     threads_);
  while (!reader.done()) {
    if (progress && !progress(0)) throw Error(Error::Kind::cancelled, "interrupted");
    ++next_frame_;
    try {
      for (const Result& result : post(reader.next(), nullptr, {})) result.get();
    } catch (const Error& error) {
      // A bad frame has been reported in its own turn, and is no part of the series.
      if (!is_bad_input(error)) throw;
    }
  }
}

}  // namespace calotype::cli
