#include "host/cli/dic/track_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "calotype/error.hpp"

#include "host/cli/common/command.hpp"
#include "host/cli/common/steps.hpp"

namespace calotype::cli {
namespace {

constexpr int frames_ahead = 2;

std::int64_t count_sectors(const std::vector<Domain>& domains) {
  std::int64_t count = 0;
  for (const Domain& domain : domains) {
    if (const auto* rectangle = std::get_if<Rectangle>(&domain)) {
      count += std::int64_t{rectangle->columns} * rectangle->rows;
    } else if (const auto* annulus = std::get_if<Annulus>(&domain)) {
      count += std::int64_t{annulus->rings} * annulus->wedges;
    } else {
      ++count;
    }
  }
  return count;
}

struct Attempt {
  Array image;
  TrackedFrame frame;
  std::optional<io::FrameFault> fault;
};

Attempt track_next(Tracker& tracker, FrameReader& reader, const std::string& name) {
  Attempt attempt;
  try {
    attempt.image = reader.next();
    attempt.frame = tracker.run(attempt.image);
  } catch (const Error& error) {
    // The reader's errors name the frame, and the library's do not.
    tell(attempt.image.empty() ? error.what() : fmt::format("{}: {}", name, error.what()));
    attempt.fault = is_bad_input(error) ? io::FrameFault::unreadable : io::FrameFault::device;
  }
  return attempt;
}

void record(const TrackSinks& sinks, const io::TrackedPair& pair, const TrackedFrame& frame,
            const Tracker& tracker) {
  sinks.report->add(pair, frame);
  if (sinks.pictures != nullptr) sinks.pictures->add(pair.number, frame, tracker);
  if (sinks.points == nullptr) return;
  for (int sector = 0; sector < std::ssize(frame.sectors); ++sector) {
    sinks.points->add(pair.number, sector, tracker.points(sector));
  }
}

}  // namespace

TrackedSeries track_series(Tracker& tracker, const Series& series, const Array& reference,
                           const std::vector<Domain>& domains, const TrackSinks& sinks,
                           const Progress& progress) {
  FrameReader reader(series.frames, reference, frames_ahead);
  tracker.start(reference, domains);
  const std::int64_t sectors = count_sectors(domains);
  const std::int64_t frames = std::ssize(series.frames);
  const TrackOptions& options = tracker.options();

  TrackedSeries result{{}, reference, {}};
  io::TrackedPair pair{0, series.reference.name(), {}};
  std::int64_t tracked = 0;
  std::int64_t valid = 0;
  for (; pair.number < frames && result.failure.empty(); ++pair.number) {
    pair.deformed = series.frames[pair.number].name();
    const Attempt attempt = track_next(tracker, reader, pair.deformed);
    bool stops = attempt.frame.stopped;
    if (attempt.fault) {
      sinks.report->add(pair, *attempt.fault, sectors);
      stops = attempt.fault == io::FrameFault::device ||
              options.on_error == TrackOptions::OnError::stop_all;
    } else {
      record(sinks, pair, attempt.frame, tracker);
      ++tracked;
      const std::int64_t matched = attempt.frame.report.count("ok");
      valid += matched;
      result.last_image = attempt.image;
      // A frame that nothing matched does not become the reference.
      if (options.reference == TrackOptions::Reference::previous && matched > 0) {
        pair.undeformed = pair.deformed;
      }
    }
    if (stops) {
      result.failure = fmt::format("the series stopped at an error in {}", pair.deformed);
    } else if (progress && !progress((pair.number + 1.0) / frames)) {
      result.failure = "interrupted";
    }
  }
  if (sinks.pictures != nullptr) sinks.pictures->finish(tracker);

  if (result.failure.empty() && tracked < frames) {
    result.failure = fmt::format("{} of {} frames could not be used", frames - tracked, frames);
  }
  const std::int64_t failed = tracked * sectors - valid;
  result.report.counts = {{"frames", tracked}, {"sectors", sectors}, {"ok", valid}};
  if (failed > 0) {
    result.report.warnings.push_back(fmt::format(
        "{} of {} rows have no motion; their status column says why", failed, tracked * sectors));
  }
  return result;
}

}  // namespace calotype::cli
