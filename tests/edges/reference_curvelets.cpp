#include "tests/edges/reference_curvelets.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <set>

namespace calotype::test {
namespace {

using std::numbers::pi;
using Point = BasicEdgel<double>;
using Style = EdgeOptions::CurveletStyle;

struct Cell {
  double e;
  double phi;
  double low;
  double high;
};
using Bundle = std::vector<Cell>;

struct Neighbour {
  int id;
  double squared_distance;
  bool behind;
  Bundle bundle;
};

bool is_valid(const Bundle& bundle) {
  return std::ranges::any_of(bundle, [](const Cell& cell) { return cell.high > cell.low; });
}

Bundle intersection(Bundle a, const Bundle& b) {
  for (std::size_t cell = 0; cell < a.size(); ++cell) {
    a[cell].low = std::max(a[cell].low, b[cell].low);
    a[cell].high = std::min(a[cell].high, b[cell].high);
  }
  return a;
}

Bundle bundle_of(const Point& p, const Point& q, bool behind, const EdgeOptions& options) {
  const double dx = options.curvelet_position_tolerance;
  const double dt = options.curvelet_angle_tolerance * pi / 180;
  const double x = p.x - q.x;
  const double y = p.y - q.y;
  const double d = x * x + y * y;
  Bundle bundle;
  for (long i = -std::lround(dx / 0.1); i <= std::lround(dx / 0.1); ++i) {
    for (long j = -std::lround(dt / 0.08); j <= std::lround(dt / 0.08); ++j) {
      Cell cell{0.1 * i, 0.08 * j, -options.curvelet_max_curvature, options.curvelet_max_curvature};
      if (d >= 4 * dx * dx) {
        const double t = p.theta + cell.phi;
        const double w = x * std::sin(t) - y * std::cos(t);
        const double den = d - 2 * cell.e * w + cell.e * cell.e - dx * dx;
        const auto k = [&](double b) {
          return std::sin(t - b) / (x * std::cos(b) + y * std::sin(b) - cell.e * std::sin(t - b));
        };
        const double swing = behind ? -dt : dt;
        cell.low = std::max({cell.low, 2 * (w - cell.e - dx) / den, k(q.theta - swing)});
        cell.high = std::min({cell.high, 2 * (w - cell.e + dx) / den, k(q.theta + swing)});
      }
      bundle.push_back(cell);
    }
  }
  return bundle;
}

std::vector<Neighbour> neighbours_of(const Edgels& edgels, int anchor, Style style,
                                     const EdgeOptions& options) {
  const Point& p = edgels[anchor];
  std::vector<Neighbour> neighbours;
  for (int id = 0; id < std::ssize(edgels); ++id) {
    const Point& q = edgels[id];
    const double d = (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y);
    if (id == anchor || d > std::floor(options.curvelet_radius * options.curvelet_radius)) continue;
    const bool behind = (p.x - q.x) * std::cos(p.theta) + (p.y - q.y) * std::sin(p.theta) >= 0;
    if (style == (behind ? Style::forward : Style::backward)) continue;
    Bundle bundle = bundle_of(p, q, behind, options);
    if (is_valid(bundle)) neighbours.push_back({id, d, behind, std::move(bundle)});
  }
  std::ranges::sort(neighbours, {}, &Neighbour::squared_distance);
  return neighbours;
}

BasicCurveletFit<double> fit_of(const Edgels& edgels, const Point& p, const std::deque<int>& chain,
                                const Bundle& bundle, bool forward, double radius) {
  const Cell best = std::ranges::min(bundle, {}, [](const Cell& cell) {
    return cell.high > cell.low ? cell.e * cell.e + cell.phi * cell.phi : INFINITY;
  });
  double length = 0;
  for (std::size_t at = 1; at < chain.size(); ++at) {
    length += std::hypot(edgels[chain[at]].x - edgels[chain[at - 1]].x,
                         edgels[chain[at]].y - edgels[chain[at - 1]].y);
  }
  const double angle = std::fmod(p.theta + best.phi + 4 * pi, 2 * pi);
  return {forward ? 1.0 : 0.0,
          best.high,
          best.low,
          p.theta,
          p.x - best.e * std::sin(angle),
          p.y + best.e * std::cos(angle),
          angle,
          (best.low + best.high) / 2,
          length,
          2 / (radius / length + length / chain.size())};
}

void add_curvelets(const Edgels& edgels, int anchor, Style style, const EdgeOptions& options,
                   std::vector<Curvelet>& curvelets) {
  const std::vector<Neighbour> neighbours = neighbours_of(edgels, anchor, style, options);
  std::set<std::deque<int>> seen;
  for (const Neighbour& seed : neighbours) {
    std::deque<int> chain{anchor};
    Bundle running = seed.bundle;
    for (const Neighbour& next : neighbours) {
      Bundle narrowed = intersection(running, next.bundle);
      if (!is_valid(narrowed)) continue;
      running = std::move(narrowed);
      chain.insert(style == Style::centred && next.behind ? chain.begin() : chain.end(), next.id);
      if (std::ssize(chain) == options.curvelet_members) break;
    }
    if (chain.size() < 3 || !seen.insert(chain).second) continue;
    std::vector<std::int32_t> ids(1 + options.curvelet_members, -1);
    ids[0] = anchor;
    std::ranges::copy(chain, ids.begin() + 1);
    curvelets.push_back({ids, fit_of(edgels, edgels[anchor], chain, running,
                                     style != Style::backward, options.curvelet_radius)});
  }
}

}  // namespace

std::vector<Curvelet> reference_curvelets(const Edgels& edgels, const EdgeOptions& options) {
  const std::vector<Style> passes = options.curvelet_style == Style::both
                                        ? std::vector{Style::forward, Style::backward}
                                        : std::vector{options.curvelet_style};
  std::vector<Curvelet> curvelets;
  for (int anchor = 0; anchor < std::ssize(edgels); ++anchor) {
    for (const Style style : passes) add_curvelets(edgels, anchor, style, options, curvelets);
  }
  return curvelets;
}

}  // namespace calotype::test
