// The exact engine: inverse-compositional Gauss-Newton on one subset (Baker and Matthews 2004; with
// ZNSSD, Pan, Li and Tong 2013).
//
// A Team is a warp or a vector. It visits pixels, several at a time as its Value, samples an image
// there, and adds up a Value. All its members do the arithmetic between the passes alike.
#pragma once

#include "cuda/dic/interpolants.hpp"
#include "cuda/dic/verdict.hpp"
#include "generators/dic/layout.hpp"

namespace calotype::dic {

struct SubsetJob {
  Plane reference;
  Plane spline;
  Sites sites;
  Matches matches;
  /// Those of these sites that are pending are solved. Null stands for all.
  const std::int32_t* indices;
  int count;
  Criteria criteria;
  int round;
  int order;
  bool quintic;

  CALOTYPE_SHARED int site(int entry) const { return indices != nullptr ? indices[entry] : entry; }
  CALOTYPE_SHARED bool is_pending(int index) const { return matches.work[index] >= Work::pending; }
};

template <class Team, class Kernel, int Order>
class SubsetSolver {
 public:
  CALOTYPE_SHARED SubsetSolver(const SubsetJob& job, int index)
      : job_(job), index_(index), centre_(job.sites.centre(index)), cut_(job.sites.cut(index)) {}

  CALOTYPE_SHARED void run() {
    const Matches& matches = job_.matches;
    const Map start = matches.template load<Order>(Matches::start, index_);
    const bool vouched = matches.work[index_] == Work::vouched;
    const PatternSums<float, Order> pattern = sum_pattern();
    const Texture texture(pattern);
    const NormalEquations<float, Order> equations(pattern);
    DicStatus barred = texture.status(job_.criteria);
    if (barred == DicStatus::ok && !(equations.condition() > 1e-5F)) barred = DicStatus::flat;
    if (barred != DicStatus::ok) return close(barred);

    const float radius = job_.sites.radius();
    Map warp = start;
    Attempt attempt{not_a_number(), 0, false, true, false};
    float level = 0;
    const bool starts = is_plausible(start);
    if (starts) level = grey_at(start);
    for (int iteration = 0; starts && iteration < job_.criteria.iterations; ++iteration) {
      const Comparison<float, Order> comparison(pattern, sum_match(warp, level));
      const Map step = equations.solve(comparison.pull);
      level += comparison.mean;
      const float gain = comparison.zncc - attempt.zncc;
      attempt.zncc = comparison.zncc;
      warp = compose(warp, step.inverse());
      attempt.converged = step.size(radius) < job_.criteria.tolerance;
      // Hopeless attempts are most of the cost of a frame that has any.
      const bool hopeless =
          !(attempt.zncc > min(0.1F * iteration, 0.5F) - 0.05F) ||
          (iteration >= 2 && attempt.zncc + 10 * abs(gain) < job_.criteria.min_zncc);
      if (attempt.converged || hopeless || !(warp.distance(start, radius) < 2 * radius)) break;
    }

    const float sigma_u = equations.sigma(0, warp, attempt.zncc);
    const float sigma_v = equations.sigma(1, warp, attempt.zncc);
    attempt.sigma = max(sigma_u, sigma_v);
    attempt.as_expected = vouched && warp.distance(start, radius / 2) < 1;
    const bool matched = attempt.zncc >= least_guiding_zncc && is_plausible(warp);
    attempt.inside = !is_number(start.of[0][0]) || lands_inside(matched ? warp : start);
    Verdict verdict = judge(texture, attempt, 2 * Map::terms, job_.criteria);
    if (!attempt.inside) verdict = {DicStatus::outside, false};
    if (!Team::leads()) return;

    matches.work[index_] = Work::idle;
    matches.value(Matches::note, index_) = texture.weakest * texture.energy / texture.pixels;
    if (!is_better(verdict, attempt.zncc)) return;
    matches.store(Matches::result, index_, warp);
    matches.value(Matches::zncc, index_) = attempt.zncc;
    matches.value(Matches::misfit, index_) = texture.misfit(attempt.zncc, job_.criteria);
    matches.value(Matches::sigma_u, index_) = sigma_u;
    matches.value(Matches::sigma_v, index_) = sigma_v;
    matches.status[index_] = verdict.status;
    matches.round[index_] = verdict.trusted ? job_.round : 0;
  }

 private:
  using Value = Team::Value;
  using Map = Warp<float, Order>;

  /// Calls visit(x, y, dx, dy, weight, f, fx, fy) for the subset's pixels.
  template <class Visit>
  CALOTYPE_SHARED void each_pixel(const Visit& visit) const {
    const int first = job_.sites.first();
    Team::each_in_square(job_.sites.side, [&](int column, int row, Value lane, auto live) {
      const int x = centre_.x + first + column;
      const int y = centre_.y + first + row;
      const auto read = [&](int plane) { return Team::load(job_.reference.at(x, y, plane)); };
      Value weight = select(live, read(weight_plane), Value(0));
      if (cut_ != nullptr) {
        weight =
            select(lane >= Value(cut_[row].begin) && lane < Value(cut_[row].end), weight, Value(0));
      }
      visit(x, y, lane + Value(first), Value(first + row), weight,
            read(grey_plane) - Value(offset_), read(slope_x_plane), read(slope_y_plane));
    });
  }

  CALOTYPE_SHARED PatternSums<float, Order> sum_pattern() {
    // Sums about a grey level of the subset's own keep their digits.
    offset_ = *job_.reference.at(centre_.x, centre_.y, grey_plane);
    auto sums = zero_sums<PatternSums<Value, Order>>();
    each_pixel([&](int, int, Value dx, Value dy, Value weight, Value f, Value fx, Value fy) {
      sums.add(weight, f * weight, fx * weight, fy * weight, dx, dy);
    });
    return sums_from<PatternSums<float, Order>>([&](int k) { return Team::sum(sums.of[k]); });
  }

  CALOTYPE_SHARED MatchSums<float, Order> sum_match(const Map& warp, float level) const {
    // Whole pixels apart, so that the fractions keep their digits under a large shift.
    const Pixel shift{static_cast<int>(warp.of[0][0]), static_cast<int>(warp.of[1][0])};
    Warp<Value, Order> rest = warp.template as<Value, Order>();
    rest.of[0][0] = warp.of[0][0] - shift.x;
    rest.of[1][0] = warp.of[1][0] - shift.y;
    auto sums = zero_sums<MatchSums<Value, Order>>();
    each_pixel([&](int x, int y, Value dx, Value dy, Value weight, Value f, Value fx, Value fy) {
      const Value g = Team::template sample<Kernel>(job_.spline, x + shift.x, y + shift.y,
                                                    rest.at(0, dx, dy), rest.at(1, dx, dy),
                                                    [](Value across, Value down, const auto& tap) {
                                                      return interpolate<Kernel>(across, down, tap);
                                                    });
      sums.add((g - Value(level)) * weight, f, fx, fy, dx, dy);
    });
    return sums_from<MatchSums<float, Order>>([&](int k) { return Team::sum(sums.of[k]); });
  }

  /// Also keeps every position within what an int can hold.
  CALOTYPE_SHARED bool is_plausible(const Map& warp) const {
    const float radius = job_.sites.radius();
    const Map shape = Map::from([&](int c, int k) { return k == 0 ? 0 : warp.of[c][k]; });

    return job_.spline.holds(centre_.x + warp.of[0][0], centre_.y + warp.of[1][0]) &&
           shape.size(radius) < 10 * radius && warp.area_ratio() > 0;
  }

  CALOTYPE_SHARED float grey_at(const Map& warp) const {
    return *job_.spline.at(static_cast<int>(centre_.x + warp.of[0][0]),
                           static_cast<int>(centre_.y + warp.of[1][0]));
  }

  /// Pixels that are off the mask may leave the frame.
  CALOTYPE_SHARED bool lands_inside(const Map& warp) const {
    if (job_.sites.lands_in(job_.spline, centre_, warp)) return true;
    const Warp<Value, Order> map = warp.template as<Value, Order>();
    Value strays = 0;
    each_pixel([&](int, int, Value dx, Value dy, Value weight, Value, Value, Value) {
      const auto holds = [](Value place, int size) {
        return place >= Value(-0.5F) && place <= Value(size - 0.5F);
      };
      strays += select(holds(Value(centre_.x) + dx + map.at(0, dx, dy), job_.spline.width) &&
                           holds(Value(centre_.y) + dy + map.at(1, dx, dy), job_.spline.height),
                       Value(0), weight);
    });
    return Team::sum(strays) == 0;
  }

  /// Than what an earlier start gave.
  CALOTYPE_SHARED bool is_better(const Verdict& verdict, float zncc) const {
    const Matches& matches = job_.matches;
    const bool was_good = matches.is_trusted(index_) || matches.status[index_] == DicStatus::ok;
    const bool is_good = verdict.trusted || verdict.status == DicStatus::ok;
    const float before = matches.value(Matches::zncc, index_);
    // Only clearly: where a pattern repeats, noise would pick among its periods.
    if (was_good) return is_good && 1.003F - zncc < 0.6F * (1 - before);
    return is_good || verdict.status == DicStatus::outside || !(zncc <= before);
  }

  CALOTYPE_SHARED void close(DicStatus status) const {
    if (!Team::leads()) return;
    job_.matches.status[index_] = status;
    job_.matches.work[index_] = Work::closed;
  }

  const SubsetJob& job_;
  int index_;
  Pixel centre_;
  const Columns* cut_;
  float offset_ = 0;
};

}  // namespace calotype::dic
