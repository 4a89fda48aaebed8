#include "host/lines/verification.hpp"

#include <algorithm>
#include <numeric>

#include "host/common/transfers.hpp"
#include "host/lines/matching.hpp"
#include "runtime/median.hpp"

namespace calotype::lines {
namespace {

constexpr int rounds = 2;
/// Of the median miss: over three standard deviations.
constexpr double tolerance_factor = 5;
constexpr double least_tolerance = 0.1;
/// Two views 4 degrees apart have about this.
constexpr double most_dilution = 20;

double sigma_in_pixels(const SegmentRays& rays) {
  std::vector<double> sigmas(rays.frames().size());
  std::ranges::transform(rays.frames(), sigmas.begin(),
                         [](const ViewFrame& frame) { return frame.sigma / frame.pixel; });
  return median(sigmas);
}

}  // namespace

Verification::Verification(const Executor& executor, const TrackFitter& fitter,
                           const SegmentRays& rays, const std::vector<std::vector<int>>& neighbours,
                           const LineOptions& options)
    : executor_(executor),
      fitter_(fitter),
      rays_(rays),
      neighbours_(neighbours),
      options_(options),
      tolerance_(sigma_in_pixels(rays)) {}

double Verification::run(std::vector<Track>& tracks, std::span<const Estimate> estimates) {
  each(tracks, [&](Track& track, int) {
    fitter_.start(track, estimates);
    fitter_.prune(track, options_.refine ? HUGE_VAL : tolerance_);
    if (options_.refine && !track.members.empty()) fitter_.refine(track, tolerance_ / 4);
  });
  if (options_.refine) {
    tolerance_ = tolerance_from(tracks);
    std::vector<std::vector<Track>> others(tracks.size());
    each(tracks,
         [&](Track& track, int) { others[&track - tracks.data()] = split(track, estimates); });
    for (std::vector<Track>& more : others) std::ranges::move(more, std::back_inserter(tracks));
  }
  drop_weak(tracks);
  for (int round = 0; round < rounds && options_.refine; ++round) {
    complete(tracks);
    share_out(tracks);
    each(tracks, [&](Track& track, int) { settle(track); });
    drop_weak(tracks);
  }
  std::erase_if(tracks, [](const Track& track) { return !(track.dilution < most_dilution); });
  return tolerance_;
}

void Verification::each(std::vector<Track>& tracks, FunctionRef<void(Track&, int)> action) const {
  constexpr std::int64_t grain = 16;
  const std::int64_t count = std::ssize(tracks);
  executor_.engine().threads().parallel_for((count + grain - 1) / grain, [&](std::int64_t task,
                                                                             int worker) {
    for (std::int64_t index = task * grain; index < std::min(count, (task + 1) * grain); ++index)
      action(tracks[index], worker);
  });
}

void Verification::drop_weak(std::vector<Track>& tracks) const {
  std::erase_if(tracks, [&](const Track& track) { return fitter_.count_views(track.members) < 3; });
}

double Verification::tolerance_from(const std::vector<Track>& tracks) const {
  std::vector<double> misses;
  for (std::size_t index = 0; index < tracks.size(); index += tracks.size() / 500 + 1) {
    const Track& track = tracks[index];
    if (track.members.size() < 3) continue;
    // The fit has used up four of the misses' degrees of freedom.
    const double correction = std::sqrt(track.members.size() / (track.members.size() - 2.0));
    for (const int segment : track.members) {
      for (const double miss : fitter_.misses(track, segment)) {
        if (std::isfinite(miss)) misses.push_back(miss * correction);
      }
    }
  }
  if (misses.empty()) return tolerance_;
  return std::min(std::max(tolerance_factor * median(std::move(misses)), least_tolerance),
                  tolerance_);
}

void Verification::settle(Track& track) const {
  for (int round = 0; round < 3 && track.members.size() >= 3; ++round) {
    fitter_.refine(track, tolerance_ / 2);
    if (!fitter_.prune(track, tolerance_)) return;
  }
}

std::vector<Track> Verification::split(Track& track, std::span<const Estimate> estimates) const {
  constexpr std::size_t most_seeds = 4;
  std::vector<int> rest = track.members;
  std::vector<Track> others;
  settle(track);
  for (Track* best = &track;; best = &others.emplace_back()) {
    // A fit between two lines keeps few of their segments, while a member's own estimate is on one.
    const std::size_t seeds = std::min(rest.size(), most_seeds);
    for (std::size_t k = 0; k < seeds && 3 * best->members.size() < 2 * rest.size(); ++k) {
      Track trial{{rest[rest.size() * (2 * k + 1) / (2 * seeds)]}};
      fitter_.start(trial, estimates);
      trial.members = rest;
      fitter_.prune(trial, 3 * tolerance_);
      settle(trial);
      if (trial.members.size() > best->members.size()) *best = std::move(trial);
    }
    std::erase_if(rest,
                  [&](int segment) { return std::ranges::binary_search(best->members, segment); });
    if (best->members.size() < 3 || fitter_.count_views(rest) < 3) break;
  }
  // No detector tells edges apart that are this near: those are the first line's stray segments.
  const double resolution = std::max(2 * tolerance_, 1.5);
  std::erase_if(others, [&](const Track& other) { return lies_on(other, track, resolution); });
  return others;
}

std::optional<LineQuery> Verification::query(const Track& track, int view) const {
  const ViewPose& pose = fitter_.views().poses[view];
  const Vec3 first = unit(track.point + track.direction * track.first - pose.centre);
  const Vec3 last = unit(track.point + track.direction * track.last - pose.centre);
  const Vec3 middle = unit(first + last);
  const double half = norm(last - first) / 2;
  // A chord is no longer than its arc, and a half chord under a right angle is over half of its
  // own.
  if (!(half > rays_.frames()[view].pixel) ||
      norm(middle - pose.axes[2]) > pose.half_view + 2 * half)
    return {};
  return LineQuery{view, unit(cross(first, last)).as<float>(), middle.as<float>(),
                   static_cast<float>(half)};
}

std::vector<Verification::Questions> Verification::ask(std::vector<Track>& tracks) const {
  std::vector lists(executor_.engine().threads().size(),
                    Questions{{}, std::vector(neighbours_.size(), -1)});
  each(tracks, [&](Track& track, int worker) {
    if (std::exchange(track.searched, true)) return;
    const auto index = static_cast<int>(&track - tracks.data());
    const auto ask_in = [&](int view) {
      if (std::exchange(lists[worker].last_asker[view], index) == index) return;
      if (const auto found = query(track, view)) lists[worker].asked.emplace_back(*found, index);
    };
    for (int last = -1; const int segment : track.members) {
      const int view = fitter_.rays().view_of(segment);
      if (std::exchange(last, view) == view) continue;
      ask_in(view);
      std::ranges::for_each(neighbours_[view], ask_in);
    }
  });
  return lists;
}

void Verification::complete(std::vector<Track>& tracks) const {
  Engine& engine = executor_.engine();
  const std::vector<Questions> lists = ask(tracks);
  std::vector<int> firsts{0};
  for (const Questions& list : lists)
    firsts.push_back(firsts.back() + static_cast<int>(list.asked.size()));
  // Calls visit(query, track, place) on all threads. Places go view by view within each list, so
  // that a view's segments stay in cache.
  const auto each_query = [&](const auto& visit) {
    engine.threads().parallel_for(std::ssize(lists), [&](std::int64_t list, int) {
      std::vector<int> next(neighbours_.size() + 1);
      next[0] = firsts[list];
      for (const auto& [one, track] : lists[list].asked) ++next[one.view + 1];
      std::inclusive_scan(next.begin(), next.end(), next.begin());
      for (const auto& [one, track] : lists[list].asked)
        visit(one, tracks[track], next[one.view]++);
    });
  };

  const Array queries = engine.allocate_host(DType::u8, {firsts.back(), sizeof(LineQuery)});
  each_query([&](const LineQuery& one, Track&, int place) {
    static_cast<LineQuery*>(queries.data())[place] = one;
  });
  const Array found = on_host(engine, search_along_lines(executor_, rays_, &queries, tolerance_));

  each_query([&](const LineQuery& one, Track& track, int place) {
    for (const Row row : std::span(&found.at<Row>(place), SearchJob::most_found)) {
      if (row == no_row) break;
      const int segment = rays_.frames()[one.view].first + row;
      const auto after = std::ranges::lower_bound(track.members, segment);
      if (after != track.members.end() && *after == segment) continue;
      track.members.insert(after, segment);
      track.searched = false;
    }
  });
}

bool Verification::lies_on(const Track& track, const Track& other, double limit) const {
  const auto agree = std::ranges::count_if(track.members, [&](int segment) {
    const Vector2 misses = fitter_.misses(other, segment);
    return std::max(misses[0], misses[1]) < limit;
  });
  return 3 * agree >= 2 * std::ssize(track.members);
}

void Verification::share_out(std::vector<Track>& tracks) const {
  std::vector<std::pair<double, int>> order(tracks.size());
  each(tracks, [&](Track& track, int) {
    const int index = static_cast<int>(&track - tracks.data());
    double support = 0;
    for (const int segment : track.members) support += fitter_.pixels_long(segment);
    order[index] = {-(fitter_.count_views(track.members) + support / (support + 1000)), index};
  });
  std::ranges::sort(order);

  std::vector<int> owners(rays_.size(), -1);
  std::vector<int> free;
  std::vector<int> rivals;
  for (const auto& [rank, index] : order) {
    Track& track = tracks[index];
    free.clear();
    rivals.clear();
    for (const int segment : track.members)
      owners[segment] < 0 ? free.push_back(segment) : rivals.push_back(owners[segment]);
    std::ranges::sort(rivals);
    // A line that shares segments with a better one, and lies on it, is more of that line.
    int heir = fitter_.count_views(free) >= 3 ? index : -1;
    for (std::size_t k = 1; k < rivals.size() && !free.empty(); ++k) {
      const bool second = rivals[k] == rivals[k - 1] && (k == 1 || rivals[k] != rivals[k - 2]);
      if (second && lies_on(track, tracks[rivals[k]], 2 * tolerance_)) {
        heir = rivals[k];
        break;
      }
    }
    track.members.clear();
    if (heir < 0) continue;
    Track& keeper = tracks[heir];
    keeper.members.insert(keeper.members.end(), free.begin(), free.end());
    if (heir != index) {
      std::ranges::sort(keeper.members);
      keeper.searched = false;
    }
    for (const int segment : free) owners[segment] = heir;
  }
}

}  // namespace calotype::lines
