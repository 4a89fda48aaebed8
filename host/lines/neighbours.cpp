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

/// How far off its axis `other` sees the point on `pose`'s axis at a depth, in half fields of view.
double off_axis(const ViewPose& pose, const ViewPose& other, double depth) {
  const double cosine = dot(unit(pose.centre + pose.axes[2] * depth - other.centre), other.axes[2]);
  return std::acos(std::min(cosine, 1.0)) / std::max(pose.half_view, other.half_view);
}

/// Of the views that stand apart from this one, those to which cost(pose, distance) gives a number.
template <class Cost>
Ranking rank_views(const Views& views, int view, const Cost& cost) {
  const ViewPose& pose = views.poses[view];
  Ranking ranking;
  for (int other = 0; other < std::ssize(views.poses); ++other) {
    const double distance = norm(views.poses[other].centre - pose.centre);
    if (distance < 0.1 || !can_match(pose, views.poses[other])) continue;
    if (const std::optional<double> value = cost(views.poses[other], distance))
      ranking.emplace_back(coarse(*value), other);
  }
  std::ranges::sort(ranking);
  return ranking;
}

/// Those that see the same place from about a tenth of its depth away, and not from each other's.
std::vector<int> by_poses(const Views& views, int view, int count) {
  const ViewPose& pose = views.poses[view];
  const double depth = pose.depth > 0 ? pose.depth : views.depth;
  if (depth == 0) return near_and_far(views, view, count);
  const Ranking ranking = rank_views(views, view, [&](const ViewPose& other, double distance) {
    const double off = off_axis(pose, other, depth);
    const bool overlaps = off < 1.5 && distance < 3 * depth;
    return overlaps ? std::optional(std::abs(std::log(distance / (0.1 * depth))) + off * off)
                    : std::nullopt;
  });
  std::vector<int> chosen;
  for (const double apart : {least_baseline * depth, 0.0}) {
    for (const auto& [cost, other] : ranking) {
      if (std::ssize(chosen) == count) break;
      const auto is_beside = [&](int taken) {
        return norm(views.poses[taken].centre - views.poses[other].centre) <= apart;
      };
      if (std::ranges::none_of(chosen, is_beside)) chosen.push_back(other);
    }
  }
  return chosen;
}

}  // namespace

std::vector<int> near_and_far(const Views& views, int view, int count) {
  const ViewPose& pose = views.poses[view];
  const Ranking ranking = rank_views(views, view, [&](const ViewPose& other, double distance) {
    double off = HUGE_VAL;
    for (const double depth : {1, 2, 4, 8, 16})
      off = std::min(off, off_axis(pose, other, depth * distance));
    return off < 1.5 ? std::optional(distance * (1 + 2 * off * off)) : std::nullopt;
  });
  std::vector<int> chosen(std::min<std::size_t>(ranking.size(), count));
  const double furthest = std::min<double>(ranking.size(), 500);
  for (int k = 0, rank = -1; k < std::ssize(chosen); ++k) {
    rank = std::max(rank + 1, static_cast<int>(std::pow(furthest, k / (count - 1.0))) - 1);
    chosen[k] = ranking[std::min<std::size_t>(rank, ranking.size() - chosen.size() + k)].second;
  }
  return chosen;
}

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
