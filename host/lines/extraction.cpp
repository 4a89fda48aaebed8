#include "host/lines/extraction.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/median.hpp"

namespace calotype::lines {
namespace {

/// From where to where along the line `least` or more views show it.
std::vector<Vector2> covered(const Track& track, const TrackFitter& fitter, int least) {
  struct Event {
    double place;
    int view;
    int change;
  };
  std::vector<Event> events;
  events.reserve(2 * track.members.size());
  int views = 0;
  for (int last = -1; const int segment : track.members) {
    views +=
        int{std::exchange(last, fitter.rays().view_of(segment)) != fitter.rays().view_of(segment)};
    if (const auto shown = fitter.stretch(track, segment)) {
      events.insert(events.end(), {{(*shown)[0], views - 1, 1}, {(*shown)[1], views - 1, -1}});
    }
  }
  std::ranges::sort(events, {},
                    [](const Event& event) { return std::pair(event.place, -event.change); });

  std::vector<Vector2> stretches;
  std::vector<int> open(views);
  int seeing = 0;
  for (const auto& [place, view, change] : events) {
    const int before = seeing;
    seeing -= int{open[view] > 0};
    open[view] += change;
    seeing += int{open[view] > 0};
    if (before < least && seeing >= least) stretches.push_back({place, place});
    if (before >= least && seeing < least) stretches.back()[1] = place;
  }
  return stretches;
}

/// Judged in the view of the longest segment.
void drop_specks(std::vector<Vector2>& stretches, const Track& track, const TrackFitter& fitter) {
  const int longest =
      std::ranges::max(track.members, {}, [&](int segment) { return fitter.pixels_long(segment); });
  const ViewPose& pose = fitter.views().poses[fitter.rays().view_of(longest)];
  const double least = 0.005 * std::hypot(pose.camera.width, pose.camera.height) *
                       *fitter.rays().at(Rays::pixel, longest);
  const auto ray = [&](double place) {
    return unit(track.point + track.direction * place - pose.centre);
  };
  std::erase_if(stretches, [&](Vector2 stretch) {
    return !(norm(ray(stretch[1]) - ray(stretch[0])) > least);
  });
}

struct Undistortion {
  explicit Undistortion(const Camera& camera)
      : lens(camera),
        plain(undistorted(camera)),
        needed(!is_wide(camera.model) && !lens.is_pinhole()) {}

  std::array<double, 4> operator()(std::array<double, 4> ends) const {
    for (int k = 0; needed && k < 4; k += 2) {
      std::ranges::copy(*plain.project(*lens.unproject({ends[k], ends[k + 1]})), &ends[k]);
    }
    return ends;
  }

  Lens lens;
  Lens plain;
  bool needed;
};

}  // namespace

std::vector<Line3d> extract(ThreadPool& threads, std::span<const Track> tracks,
                            const TrackFitter& fitter, std::span<const Segments> segments,
                            const LineOptions& options, Report& report) {
  const Views& views = fitter.views();
  std::vector<Undistortion> undistortions;
  undistortions.reserve(views.poses.size());
  for (const ViewPose& pose : views.poses) {
    undistortions.emplace_back(options.undistorted_segments ? undistorted(pose.camera)
                                                            : pose.camera);
  }
  std::vector<std::size_t> firsts(tracks.size() + 1);
  for (std::size_t index = 0; index < tracks.size(); ++index)
    firsts[index + 1] = firsts[index] + 2 * tracks[index].members.size();

  std::vector<Line3d> lines(tracks.size());
  std::vector<double> lengths(tracks.size());
  std::vector<double> misses(firsts.back(), -1);
  threads.parallel_ranges(std::ssize(tracks), 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      const Track& track = tracks[index];
      std::vector<Vector2> stretches = covered(track, fitter, options.min_views);
      drop_specks(stretches, track, fitter);
      Line3d& line = lines[index];
      for (const auto& [from, to] : stretches) {
        line.pieces.push_back({views.to_model(track.point + track.direction * from),
                               views.to_model(track.point + track.direction * to)});
        lengths[index] += (to - from) * views.unit;
      }
      line.supports.reserve(track.members.size());
      for (const int segment : track.members) {
        const Vector2 shown = fitter.stretch(track, segment).value_or(Vector2{NAN, NAN});
        if (std::ranges::none_of(stretches, [&](Vector2 stretch) {
              return shown[0] < stretch[1] && shown[1] > stretch[0];
            }))
          continue;
        const int view = fitter.rays().view_of(segment);
        const int image = views.poses[view].image;
        const int row = segment - fitter.rays().views[view].first;
        std::ranges::copy(fitter.misses(track, segment),
                          &misses[firsts[index] + 2 * line.supports.size()]);
        line.supports.push_back({image, row, undistortions[view](ends_of(segments[image], row))});
      }
    }
  });
  std::erase_if(lines, [](const Line3d& line) { return line.pieces.empty(); });
  std::erase(misses, -1);

  report.figures.push_back({"length", std::reduce(lengths.begin(), lengths.end())});
  if (misses.empty()) return lines;
  const double rms = std::sqrt(
      std::inner_product(misses.begin(), misses.end(), misses.begin(), 0.0) / misses.size());
  report.figures.insert(report.figures.end(),
                        {{"median_px", median(std::move(misses))}, {"rms_px", rms}});
  return lines;
}

}  // namespace calotype::lines
