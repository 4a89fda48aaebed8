// From chains of edgels to straight pieces.
#pragma once

#include "cuda/common/atomics.hpp"
#include "cuda/lines/edgel_code.hpp"

namespace calotype::lines {

/// A least-squares line. Pixel centres are at integers.
struct Piece {
  float x, y;
  float along_x, along_y;
  /// Along it from (x, y): where it ends, and the standard deviation of its edgels.
  float first, last;
  float spread;
  /// Of the edgels across it.
  float rms;
  int edgels;
};

/// The thread or call for a chain's first edgel walks it, and appends its pieces in no order.
struct FitPieces {
  static constexpr int least_edgels = 5;
  /// Longer chains are cut, and the host joins their pieces again.
  static constexpr int most_edgels = 256;
  static constexpr float tolerance = 0.7F;

  const std::uint16_t* codes;
  int width;
  Piece* pieces;
  /// It may come to exceed `capacity`, and those are not written.
  std::uint64_t* count;
  std::uint64_t capacity;

  CALOTYPE_SHARED static bool is_first(int code) { return (code & 0xFF) - 1U < 8; }

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    if (is_first(codes[index])) walk(static_cast<int>(index));
  }

  CALOTYPE_SHARED void walk(int index) const {
    std::int16_t moves[most_edgels];
    int x = index % width;
    int y = index / width;
    for (bool more = true; more;) {
      int edgels = 0;
      int code = codes[index];
      while (more && edgels < most_edgels) {
        moves[edgels++] = static_cast<std::int16_t>(code);
        const int next = code & 15;
        index += next == 0 ? 0 : neighbour_y(next - 1) * width + neighbour_x(next - 1);
        code = codes[index];
        // Where two edgels lead to one, it has chosen between them.
        more = next != 0 && (code >> previous_shift & 15) == next;
      }
      if (edgels >= least_edgels) split(moves, edgels, x, y);
      if (!more) return;
      x = index % width;
      y = index / width;
    }
  }

 private:
  struct Point {
    float x, y;
  };

  /// Douglas and Peucker's splitting, from the start on.
  CALOTYPE_SHARED void split(const std::int16_t* moves, int edgels, int left, int top) const {
    Point points[most_edgels];
    for (int k = 0, x = 0, y = 0; k < edgels; ++k) {
      const int place = moves[k] >> place_shift & 0xFF;
      const float offset = (place >> 1) * (1.0F / offset_steps) - 0.5F;
      points[k] = {x + offset * (place & 1), y + offset * (1 - (place & 1))};
      x += neighbour_x((moves[k] + 7) & 7);
      y += neighbour_y((moves[k] + 7) & 7);
    }
    for (int first = 0; edgels - first >= least_edgels;) {
      int last = edgels - 1;
      for (int bend = last; bend > first && bend + 1 - first >= least_edgels;) {
        bend = furthest(points, first, last);
        if (bend > first) last = bend;
      }
      if (last + 1 - first >= least_edgels) fit(points + first, last + 1 - first, left, top);
      first = last + 1;
    }
  }

  /// From the chord; or `first` if none is beyond the tolerance.
  CALOTYPE_SHARED static int furthest(const Point* points, int first, int last) {
    const Point from = points[first];
    const Point chord{points[last].x - from.x, points[last].y - from.y};
    float most = tolerance * sqrt(chord.x * chord.x + chord.y * chord.y);
    int worst = first;
    for (int k = first + 1; k < last; ++k) {
      const float off = abs((points[k].x - from.x) * chord.y - (points[k].y - from.y) * chord.x);
      worst = off > most ? k : worst;
      most = max(most, off);
    }
    return worst;
  }

  /// Offsets from the chord against the distance along it. The second fit discounts edgels that
  /// corners and junctions have pulled aside.
  CALOTYPE_SHARED void fit(const Point* points, int edgels, int left, int top) const {
    const Point middle = points[edgels / 2];
    Point chord{points[edgels - 1].x - points[0].x, points[edgels - 1].y - points[0].y};
    const float length = sqrt(chord.x * chord.x + chord.y * chord.y);
    if (!(length > 2)) return;
    chord = {chord.x / length, chord.y / length};
    const auto local = [&](Point p) {
      return Point{(p.x - middle.x) * chord.x + (p.y - middle.y) * chord.y,
                   (p.y - middle.y) * chord.x - (p.x - middle.x) * chord.y};
    };
    const int trim = edgels >= 10 ? 2 : 1;
    Point mean{0, 0};
    float slope = 0;
    float variance = 0;
    float noise = 0;
    float sharpness = 0;
    for (int round = 0; round < 2; ++round) {
      float sums[6] = {};
      for (int k = trim; k < edgels - trim; ++k) {
        const Point p = local(points[k]);
        const float off = p.y - mean.y - slope * (p.x - mean.x);
        const float root = max(1 - off * off * sharpness, 0.0F);
        const float weight = root * root;
        const float terms[6] = {1, p.x, p.y, p.x * p.x, p.x * p.y, p.y * p.y};
        CALOTYPE_UNROLL
        for (int term = 0; term < 6; ++term) sums[term] += weight * terms[term];
      }
      mean = {sums[1] / sums[0], sums[2] / sums[0]};
      variance = sums[3] / sums[0] - mean.x * mean.x;
      slope = (sums[4] / sums[0] - mean.x * mean.y) / variance;
      const float scatter =
          max(sums[5] / sums[0] - mean.y * mean.y - slope * slope * variance, 0.0F);
      if (round == 0) noise = scatter;
      sharpness = 1 / (9 * scatter + 1e-3F);
    }
    if (const bool sound = variance > 0.2F && abs(slope) < 1; !sound) return;

    const float norm = 1 / sqrt(1 + slope * slope);
    const auto along = [&](Point p) {
      return (local(p).x - mean.x + slope * (local(p).y - mean.y)) * norm;
    };
    const std::uint64_t slot = count_up(count);
    if (slot >= capacity) return;
    pieces[slot] = {left + (middle.x + mean.x * chord.x - mean.y * chord.y),
                    top + (middle.y + mean.x * chord.y + mean.y * chord.x),
                    (chord.x - slope * chord.y) * norm,
                    (chord.y + slope * chord.x) * norm,
                    along(points[0]) - 0.5F,
                    along(points[edgels - 1]) + 0.5F,
                    sqrt(variance),
                    sqrt(noise),
                    edgels};
  }
};

}  // namespace calotype::lines
