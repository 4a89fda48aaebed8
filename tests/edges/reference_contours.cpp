#include "tests/edges/reference_contours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace calotype::test {
namespace {

using Point = BasicEdgel<double>;
/// An edgel's neighbour behind it and ahead of it, or -1.
using Sides = std::array<int, 2>;

double distance(const Point& a, const Point& b) { return std::hypot(a.x - b.x, a.y - b.y); }

std::vector<int> without_duplicates(const Edgels& edgels, bool directed) {
  std::vector<int> kept;
  for (int id = 0; id < std::ssize(edgels); ++id) {
    const Point& own = edgels[id];
    const bool weaker = std::ranges::any_of(edgels, [&](const Point& other) {
      return other.strength > own.strength && distance(own, other) < 0.25 &&
             (!directed || std::cos(own.theta - other.theta) > 0);
    });
    if (!weaker) kept.push_back(id);
  }
  return kept;
}

Sides nearest_neighbours(const Edgels& edgels, const std::vector<int>& kept, int id,
                         bool directed) {
  Sides picks{-1, -1};
  std::array<double, 2> nearest{1.5, 1.5};
  for (const int other : kept) {
    const double gap = distance(edgels[id], edgels[other]);
    if (other == id || gap >= 1.5) continue;
    const double step = std::atan2(edgels[other].y - edgels[id].y, edgels[other].x - edgels[id].x);
    const double own_cosine = std::cos(step - edgels[id].theta);
    const double other_cosine = std::cos(step - edgels[other].theta);
    if (std::abs(own_cosine) < 0.5 || std::abs(other_cosine) < 0.5) continue;
    if (directed && own_cosine * other_cosine < 0) continue;
    const int side = own_cosine > 0 ? 1 : 0;
    if (gap < nearest[side]) {
      nearest[side] = gap;
      picks[side] = other;
    }
  }
  return picks;
}

/// The edgels after `first` on one side, up to an end or back round to it.
Chain follow(const std::vector<Sides>& links, int first, int side) {
  Chain chain;
  int before = first;
  int at = links[first][side];
  while (at >= 0 && at != first) {
    chain.members.push_back(at);
    before = std::exchange(at, links[at][links[at][0] == before ? 1 : 0]);
  }
  chain.closed = at == first;
  return chain;
}

}  // namespace

std::vector<Chain> reference_contours(const Edgels& edgels, bool directed) {
  const std::vector<int> kept = without_duplicates(edgels, directed);
  std::vector<Sides> picks(edgels.size(), {-1, -1});
  for (const int id : kept) picks[id] = nearest_neighbours(edgels, kept, id, directed);
  std::vector<Sides> links = picks;
  for (const int id : kept) {
    for (int& other : links[id]) {
      if (other >= 0 && std::ranges::count(picks[other], id) == 0) other = -1;
    }
  }

  std::vector<Chain> contours;
  std::vector<bool> used(edgels.size());
  for (const int id : kept) {
    if (used[id]) continue;
    const Chain ahead = follow(links, id, 1);
    Chain contour = ahead.closed ? Chain{{}, true} : follow(links, id, 0);
    std::ranges::reverse(contour.members);
    contour.members.push_back(id);
    contour.members.insert(contour.members.end(), ahead.members.begin(), ahead.members.end());
    for (const int member : contour.members) used[member] = true;
    if (contour.members.size() > 1) contours.push_back(contour);
  }
  return contours;
}

double length_of(const Chain& contour, const Edgels& edgels) {
  const std::vector<std::int32_t>& ids = contour.members;
  double length = contour.closed ? distance(edgels[ids.back()], edgels[ids.front()]) : 0;
  for (std::size_t at = 1; at < ids.size(); ++at) {
    length += distance(edgels[ids[at - 1]], edgels[ids[at]]);
  }
  return length;
}

}  // namespace calotype::test
