#include "host/lines/piece_joining.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace calotype::lines {
namespace {

// In pixels.
constexpr float widest_gap = 10;
constexpr double tolerance = 0.4;
/// A lens bends a shorter piece too little to matter.
constexpr float bent_length = 24;

using Ends = std::array<float, 4>;

struct Place {
  float x, y;
};

Place along(const Piece& piece, float distance) {
  return {piece.x + distance * piece.along_x, piece.y + distance * piece.along_y};
}
Place end_of(const Piece& piece, int end) {
  return along(piece, end == 0 ? piece.first : piece.last);
}
float length_of(const Piece& piece) { return piece.last - piece.first; }

/// The pieces by the cell that one of their ends lies in.
class EndGrid {
 public:
  EndGrid() = default;
  EndGrid(std::span<const Piece> pieces, int end, int width, int height)
      : columns_(width / cell + 1),
        rows_(height / cell + 1),
        starts_(columns_ * rows_ + 1),
        pieces_(pieces.size()) {
    const auto cell_of = [&](const Piece& piece) {
      const Place place = end_of(piece, end);
      return index_of(place.y, rows_) * columns_ + index_of(place.x, columns_);
    };
    for (const Piece& piece : pieces) ++starts_[cell_of(piece)];
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    for (int index = 0; index < std::ssize(pieces); ++index)
      pieces_[--starts_[cell_of(pieces[index])]] = index;
  }

  template <class Visit>
  void each_near(Place place, float reach, const Visit& visit) const {
    const int left = index_of(place.x - reach, columns_);
    const int right = index_of(place.x + reach, columns_);
    for (int row = index_of(place.y - reach, rows_); row <= index_of(place.y + reach, rows_);
         ++row) {
      for (int k = starts_[row * columns_ + left]; k < starts_[row * columns_ + right + 1]; ++k)
        visit(pieces_[k]);
    }
  }

 private:
  static constexpr int cell = 12;
  static int index_of(float place, int count) {
    return std::clamp(static_cast<int>(place) / cell, 0, count - 1);
  }

  int columns_ = 0;
  int rows_ = 0;
  std::vector<int> starts_;
  std::vector<int> pieces_;
};

/// A plane through the camera's centre, fitted to rays that lie near the first two.
class PlaneFit {
 public:
  struct Sample {
    Vec3 ray;
    double weight;
  };

  void reset(const std::array<Sample, 2>& samples) {
    normal_ = unit(cross(samples[0].ray, samples[1].ray));
    middle_ = unit(samples[0].ray + samples[1].ray);
    samples_.assign(samples.begin(), samples.end());
  }

  /// Takes them if all the rays then lie within `limit` of the plane.
  bool add(const std::array<Sample, 2>& samples, double limit) {
    samples_.insert(samples_.end(), samples.begin(), samples.end());
    const Vec3 tangent = cross(normal_, middle_);
    std::array<double, 5> sums{};
    for (const auto& [ray, weight] : samples_) {
      const double a = dot(ray, middle_);
      const double b = dot(ray, tangent);
      const double off = dot(ray, normal_);
      const std::array terms{a * a, a * b, b * b, a * off, b * off};
      for (int k = 0; k < 5; ++k) sums[k] += weight * terms[k];
    }
    const double area = sums[0] * sums[2] - sums[1] * sums[1];
    const Vec3 normal = unit(normal_ - middle_ * ((sums[2] * sums[3] - sums[1] * sums[4]) / area) -
                             tangent * ((sums[0] * sums[4] - sums[1] * sums[3]) / area));
    // Two rays stand for a segment only while it spans well under half a turn.
    const auto fits = [&](const Sample& sample) {
      return std::abs(dot(sample.ray, normal)) < limit && dot(sample.ray, middle_) > 0.4;
    };
    if (!std::ranges::all_of(samples_, fits)) {
      samples_.resize(samples_.size() - 2);
      return false;
    }
    normal_ = normal;
    Vec3 sum{};
    for (const auto& [ray, weight] : samples_) sum = sum + ray * weight;
    middle_ = unit(nearest(sum));
    return true;
  }

  Vec3 nearest(Vec3 ray) const { return ray - normal_ * dot(ray, normal_); }

 private:
  std::vector<Sample> samples_;
  Vec3 normal_{};
  Vec3 middle_{};
};

class Joiner {
 public:
  Joiner(ThreadPool& threads, std::span<const Piece> pieces, const Lens& lens,
         const JoiningRules& rules)
      : pieces_(pieces),
        lens_(lens),
        rules_(rules),
        used_(pieces.size()),
        dead_ends_(pieces.size()) {
    threads.parallel_for(2, [&](std::int64_t end, int) {
      grids_[end] = {pieces, static_cast<int>(end), rules.width, rules.height};
    });
    // Growing takes turns, but most ends lead nowhere, which all threads can find out.
    if (threads.size() == 1) return;
    threads.parallel_ranges(std::ssize(pieces), 512, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end; ++index) {
        for (const int side : {0, 1}) {
          bool dead = true;
          each_sequel(pieces[index], side, length_of(pieces[index]),
                      [&](int, float) { dead = false; });
          dead_ends_[index][side] = dead;
        }
      }
    });
  }

  /// The segment that grows from a piece, unless an earlier one has taken it.
  std::optional<Ends> grow(int seed) {
    if (used_[seed]) return {};
    used_[seed] = true;
    seed_ = seed;
    fitted_ = false;
    length_ = length_of(pieces_[seed]);
    std::array outer{seed, seed};
    for (int end = 0; end < 2; ++end) {
      if (outer[0] == seed && dead_ends_[seed][end]) continue;
      while (const std::optional<int> next = extend(outer[end], end)) outer[end] = *next;
    }
    std::array<Vector2, 2> ends{pixel_of(end_of(pieces_[outer[0]], 0)),
                                pixel_of(end_of(pieces_[outer[1]], 1))};
    if (norm(Vec3{ends[1][0] - ends[0][0], ends[1][1] - ends[0][1], 0}) <= rules_.min_length)
      return {};
    if (outer[0] != outer[1] || (!lens_.is_pinhole() && length_ > bent_length)) {
      if (!start_fit()) return {};
      for (Vector2& end : ends) {
        const auto ray = lens_.unproject(end);
        const auto pixel = ray ? lens_.project(fit_.nearest(*ray)) : std::nullopt;
        if (!pixel) return {};
        end = *pixel;
      }
    }
    return Ends{static_cast<float>(ends[0][0]), static_cast<float>(ends[0][1]),
                static_cast<float>(ends[1][0]), static_cast<float>(ends[1][1])};
  }

 private:
  Vector2 pixel_of(Place place) const {
    return {(place.x + 0.5) * rules_.scale[0], (place.y + 0.5) * rules_.scale[1]};
  }

  /// Two points with the moments of its edgels. If the edge is bent, they are where it crosses the
  /// fit.
  std::optional<std::array<PlaneFit::Sample, 2>> samples_of(const Piece& piece) const {
    const auto first = lens_.unproject(pixel_of(along(piece, -piece.spread)));
    const auto second = lens_.unproject(pixel_of(along(piece, piece.spread)));
    if (!first || !second) return {};
    return {{{{*first, piece.spread}, {*second, piece.spread}}}};
  }

  bool start_fit() {
    if (fitted_) return true;
    const auto samples = samples_of(pieces_[seed_]);
    if (samples) fit_.reset(*samples);
    return fitted_ = samples.has_value();
  }

  /// Calls visit(index, gap) for the pieces that could carry on from this end of one, in a segment
  /// of that length.
  template <class Visit>
  void each_sequel(const Piece& piece, int end, float length, const Visit& visit) const {
    const Place tip = end_of(piece, end);
    const float sign = end == 0 ? -1 : 1;
    const float reach = std::min(2 + 0.25F * length, widest_gap);
    grids_[1 - end].each_near(tip, reach, [&](int index) {
      const Piece& other = pieces_[index];
      if (other.along_x * piece.along_x + other.along_y * piece.along_y < 0.96F) return;
      const Place near = end_of(other, 1 - end);
      const float gap =
          sign * ((near.x - tip.x) * piece.along_x + (near.y - tip.y) * piece.along_y);
      const float aside = (near.x - tip.x) * piece.along_y - (near.y - tip.y) * piece.along_x;
      if (gap > -3 && gap < std::min(reach, length_of(other)) && std::abs(aside) < 2)
        visit(index, gap);
    });
  }

  /// The nearest of those that is free, and fits.
  std::optional<int> extend(int from, int end) {
    candidates_.clear();
    each_sequel(pieces_[from], end, length_, [&](int index, float gap) {
      if (!used_[index]) candidates_.emplace_back(gap, index);
    });
    std::ranges::sort(candidates_);
    for (const auto& [gap, index] : candidates_) {
      const auto samples = samples_of(pieces_[index]);
      if (!samples || !start_fit() ||
          !fit_.add(*samples, tolerance * rules_.scale[0] * lens_.pixel()))
        continue;
      used_[index] = true;
      length_ += length_of(pieces_[index]);
      return index;
    }
    return {};
  }

  std::span<const Piece> pieces_;
  const Lens& lens_;
  const JoiningRules& rules_;
  std::vector<bool> used_;
  std::vector<std::array<bool, 2>> dead_ends_;  // For a segment of that piece alone.
  std::array<EndGrid, 2> grids_;
  std::vector<std::pair<float, int>> candidates_;
  PlaneFit fit_;
  int seed_ = 0;
  bool fitted_ = false;
  float length_ = 0;
};

/// By falling number of edgels, and then by place.
std::vector<Piece> longest_first(ThreadPool& threads, std::span<const Piece> pieces, int height) {
  // Counted out by their edgels and by bands of rows, which leaves a few at a time to sort.
  constexpr int bands = 32;
  const float per_row = static_cast<float>(bands) / static_cast<float>(height);
  const auto rank = [&](const Piece& piece) {
    return (FitPieces::most_edgels - piece.edgels) * bands +
           std::clamp(static_cast<int>(piece.y * per_row), 0, bands - 1);
  };
  std::vector<int> starts(FitPieces::most_edgels * bands + 1);
  for (const Piece& piece : pieces) ++starts[rank(piece)];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  std::vector<Piece> sorted(pieces.size());
  for (const Piece& piece : pieces) sorted[--starts[rank(piece)]] = piece;
  threads.parallel_ranges(
      std::ssize(starts) - 1, bands / 2, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t at = begin; at < end; ++at) {
          std::ranges::sort(sorted.begin() + starts[at], sorted.begin() + starts[at + 1], {},
                            [](const Piece& piece) { return std::pair(piece.y, piece.x); });
        }
      });
  return sorted;
}

}  // namespace

Array join_pieces(ThreadPool& threads, std::span<const Piece> found, const Lens& lens,
                  const JoiningRules& rules) {
  const std::vector<Piece> pieces = longest_first(threads, found, rules.height);
  Joiner joiner(threads, pieces, lens, rules);
  std::vector<Ends> segments;
  std::vector<std::pair<float, int>> order;
  for (int seed = 0; seed < std::ssize(pieces); ++seed) {
    const std::optional<Ends> ends = joiner.grow(seed);
    if (!ends) continue;
    const auto [x1, y1, x2, y2] = *ends;
    order.emplace_back(-((x2 - x1) * (x2 - x1) + (y2 - y1) * (y2 - y1)),
                       static_cast<int>(segments.size()));
    segments.push_back(*ends);
  }
  std::ranges::sort(order);
  Array result(DType::f32, {std::min<std::int64_t>(std::ssize(order), rules.max_segments), 4});
  for (std::int64_t row = 0; row < result.rows(); ++row) {
    std::ranges::copy(segments[order[row].second], &result.at<float>(row));
  }
  return result;
}

}  // namespace calotype::lines
