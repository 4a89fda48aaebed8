#include "host/lines/neighbours.hpp"

#include <algorithm>

namespace calotype::lines {
namespace {

/// Of the depth. A shorter baseline fixes no line.
constexpr double least_baseline = 0.023;

/// A cost, and a view.
using Ranking = std::vector<std::pair<double, int>>;

/// So that rounding, which differs with the model's origin, breaks no tie.
double coarse(double value) { return static_cast<float>(value * 1024 + 12582912) - 12582912.0; }

bool can_match(const ViewPose& a, const ViewPose& b) {
  return a.has_segments && b.has_segments &&
         (is_wide(a.camera.model) || is_wide(b.camera.model) || dot(a.axes[2], b.axes[2]) > -2e-4);
}

/// The views that see each point, and the points that each view sees.
struct Sightings {
  Sightings(const SfmModel& model, const Views& views) : points(views.poses.size()) {
    starts.push_back(0);
    for (int point = 0; point < std::ssize(model.points); ++point) {
      for (const int image : model.points[point].images) {
        const int view = views.view_of_image[image];
        if (!points[view].empty() && points[view].back() == point) continue;
        points[view].push_back(point);
        seers.push_back(view);
      }
      starts.push_back(seers.size());
    }
  }

  std::vector<std::vector<int>> points;
  std::vector<std::size_t> starts;
  std::vector<int> seers;
};

/// `shared` is all zeros, and is left so.
std::vector<int> by_points(const Sightings& sightings, const Views& views, int view, int count,
                           std::vector<int>& shared) {
  std::vector<int> met;
  for (const int point : sightings.points[view]) {
    for (std::size_t k = sightings.starts[point]; k < sightings.starts[point + 1]; ++k) {
      if (shared[sightings.seers[k]]++ == 0) met.push_back(sightings.seers[k]);
    }
  }
  const ViewPose& pose = views.poses[view];
  Ranking ranking;
  for (const int other : met) {
    const int common = std::exchange(shared[other], 0);
    if (other == view || common <= 4 || !can_match(pose, views.poses[other])) continue;
    ranking.emplace_back(
        -2.0 * common / (sightings.points[view].size() + sightings.points[other].size()), other);
  }
  std::ranges::sort(ranking);

  // Of those that share nearly the most, the ones furthest to the side come first.
  Ranking widest;
  for (const auto& [cost, other] : ranking) {
    if (std::ssize(ranking) <= count || cost >= 0.8 * ranking.front().first) break;
    const Vec3 offset = pose.to_camera(views.poses[other].centre - pose.centre);
    widest.emplace_back(-coarse(std::abs(offset.x) + std::abs(offset.y)), other);
  }
  std::ranges::sort(widest);
  ranking.insert(ranking.begin(), widest.begin(),
                 widest.begin() + std::min<std::ptrdiff_t>(std::ssize(widest), count / 2));

  std::vector<int> chosen;
  for (const auto& [cost, other] : ranking) {
    if (std::ssize(chosen) < count && std::ranges::count(chosen, other) == 0 &&
        norm(views.poses[other].centre - pose.centre) > least_baseline * pose.depth) {
      chosen.push_back(other);
    }
  }
  return chosen;
}

std::vector<int> by_poses(const Views& views, int view, int count) {
  const ViewPose& pose = views.poses[view];
  Ranking ranking;
  for (int other = 0; other < std::ssize(views.poses); ++other) {
    const ViewPose& near = views.poses[other];
    const Vec3 offset = near.centre - pose.centre;
    const double distance = norm(offset);
    if (distance < 0.1 || !can_match(pose, near)) continue;
    // How far off its axis the other sees this one's axis, at the depth that suits it best.
    double cosine = -1;
    for (const double depth : {1, 2, 4, 8, 16}) {
      cosine =
          std::max(cosine, dot(unit(pose.axes[2] * (depth * distance) - offset), near.axes[2]));
    }
    const double off = std::acos(std::min(cosine, 1.0)) / std::max(pose.half_view, near.half_view);
    if (off < 1.5) ranking.emplace_back(coarse(distance * (1 + 2 * off * off)), other);
  }
  const auto end = ranking.begin() + std::min<std::ptrdiff_t>(std::ssize(ranking), count);
  std::ranges::partial_sort(ranking, end);
  std::vector<int> chosen(end - ranking.begin());
  std::transform(ranking.begin(), end, chosen.begin(),
                 [](const auto& entry) { return entry.second; });
  return chosen;
}

}  // namespace

std::vector<std::vector<int>> choose_neighbours(ThreadPool& threads, const SfmModel& model,
                                                const Views& views, int count) {
  const Sightings sightings(model, views);
  std::vector<std::vector<int>> neighbours(views.poses.size());
  std::vector<std::vector<int>> shared(threads.size());
  threads.parallel_for(std::ssize(neighbours), [&](std::int64_t index, int worker) {
    const int view = static_cast<int>(index);
    shared[worker].resize(neighbours.size());
    neighbours[view] = by_points(sightings, views, view, count, shared[worker]);
    if (neighbours[view].size() < 2) neighbours[view] = by_poses(views, view, count);
  });
  return neighbours;
}

}  // namespace calotype::lines
