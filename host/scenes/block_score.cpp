#include "host/scenes/block_score.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

namespace calotype::scenes {
namespace {

using Piece = Line3d::Piece;

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Sample {
  double distance;
  double length;
};

double squared_distance(const Vector3& point, const Piece& piece) {
  double along = 0;
  double norm = std::numeric_limits<double>::min();
  for (int axis = 0; axis < 3; ++axis) {
    const double step = piece.to[axis] - piece.from[axis];
    along += step * (point[axis] - piece.from[axis]);
    norm += step * step;
  }
  const Vector3 foot = point_along(piece, std::clamp(along / norm, 0.0, 1.0));
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sum += (foot[axis] - point[axis]) * (foot[axis] - point[axis]);
  }
  return sum;
}

bool boxes_are_near(const Piece& a, const Piece& b, double reach) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto [a_low, a_high] = std::minmax(a.from[axis], a.to[axis]);
    const auto [b_low, b_high] = std::minmax(b.from[axis], b.to[axis]);
    if (a_low > b_high + reach || b_low > a_high + reach) return false;
  }
  return true;
}

/// From each midpoint of `sources` that counts to the nearest target; infinite beyond `reach`.
template <class Test>
std::vector<Sample> distances(const std::vector<Piece>& sources, const std::vector<Piece>& targets,
                              double reach, const Test& counts) {
  constexpr double longest_cut = 0.05;
  constexpr double most_cuts = 2000;  // A stray line may be kilometres long.
  std::vector<Sample> samples;
  std::vector<Piece> near;
  for (const Piece& source : sources) {
    near.clear();
    std::ranges::copy_if(targets, std::back_inserter(near), [&](const Piece& target) {
      return boxes_are_near(source, target, reach);
    });
    const double length = length_of(source);
    const double cuts = std::min(std::ceil(length / longest_cut - 1e-9), most_cuts);
    for (int cut = 0; cut < cuts; ++cut) {
      const Vector3 middle = point_along(source, (cut + 0.5) / cuts);
      if (!counts(middle)) continue;
      double least = infinity;
      for (const Piece& target : near) least = std::min(least, squared_distance(middle, target));
      samples.push_back({least <= reach * reach ? std::sqrt(least) : infinity, length / cuts});
    }
  }
  return samples;
}

double length_within(const std::vector<Sample>& samples, double bound) {
  double sum = 0;
  for (const Sample& sample : samples) sum += sample.distance <= bound ? sample.length : 0;
  return sum;
}

std::vector<double> percent_within(const std::vector<Sample>& samples, std::vector<double> bounds) {
  const double all = length_within(samples, infinity);
  for (double& bound : bounds) bound = all > 0 ? 100 * length_within(samples, bound) / all : 0;
  return bounds;
}

double median_distance(std::vector<Sample> samples) {
  std::ranges::sort(samples, {}, &Sample::distance);
  double to_go = length_within(samples, infinity) / 2;
  for (const Sample& sample : samples) {
    to_go -= sample.length;
    if (to_go <= 0) return sample.distance;
  }
  return infinity;
}

}  // namespace

BlockScore score_block(const BlockScene& scene, std::span<const Line3d> lines,
                       const std::vector<double>& bounds) {
  std::vector<Piece> found;
  for (const Line3d& line : lines) std::ranges::copy(line.pieces, std::back_inserter(found));
  const std::vector<Piece> truth = BlockScene::edges();
  double reach = 0.1;
  for (const double bound : bounds) reach = std::max(reach, bound);

  const auto is_seen_thrice = [&](const Vector3& point) {
    int seen = 0;
    for (int view = 0; view < std::ssize(scene.model().images) && seen < 3; ++view) {
      seen += scene.sees(view, point);
    }
    return seen == 3;
  };
  const std::vector<Sample> errors = distances(found, truth, reach, [](auto&) { return true; });
  const std::vector<Sample> misses = distances(truth, found, reach, is_seen_thrice);
  return {percent_within(errors, bounds), percent_within(misses, bounds), median_distance(errors),
          length_within(errors, infinity)};
}

}  // namespace calotype::scenes
