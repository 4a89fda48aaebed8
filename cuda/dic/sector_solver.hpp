// Levenberg-Marquardt on sectors of any shape and size, from coarse to fine. A trial has two
// halves: Teams sum the pieces of a sector, and then one thread advances it.
#pragma once

#include "cuda/dic/interpolants.hpp"
#include "cuda/dic/motion_model.hpp"
#include "cuda/dic/verdict.hpp"

namespace calotype::dic {

inline constexpr int most_levels = 11;

/// The pixels from `begin` up to `end` of some rows, the first of which is y.
struct alignas(16) Span {
  int y, begin, end;
  int rows = 1;

  CALOTYPE_SHARED int width() const { return end - begin; }
  CALOTYPE_SHARED int pixels() const { return rows * width(); }
};

struct Piece {
  int sector;
  int level;
  int first_span, end_span;
};

/// Where a sector's pieces are, level by level. A level that it skips has none.
struct SectorShape {
  Point2 centre;
  double radius;
  int first_piece[most_levels];
  int end_piece[most_levels];
};

/// The pattern's sums, and then the match's.
template <class T>
struct TrialSums {
  static constexpr int count = PatternSums<T, 1>::count + MatchSums<T, 1>::count;

  CALOTYPE_SHARED T& operator[](int k) {
    return k < pattern.count ? pattern.of[k] : match.of[k - pattern.count];
  }

  PatternSums<T, 1> pattern;
  MatchSums<T, 1> match;
};

/// The solver takes those whose status is ok, and starts from their motion.
struct SectorFit {
  Motion motion = {};
  TrackStatus status = TrackStatus::skipped;
  int iterations = 0;
  double chi = 0;
  double zncc = 0;
};

struct SectorState {
  /// Both in pixels of level 0.
  Motion accepted;
  Motion trial;
  /// -1 when it is done.
  int level;
  int level_iterations;
  int iterations;
  double chi;
  double zncc;

  Motion level_start;
  /// At `accepted`: the pattern's sums, and those of J times the residual.
  PatternSums<double, 1> pattern;
  Motion pull;
  double damping;
  double stride;
  double last_step[6];
  double step_size;
  float grey[3];
};

struct SectorJob {
  Plane references[most_levels];
  Plane frames[most_levels];
  int channels;
  const Span* spans;
  const Piece* pieces;
  int piece_count;
  const SectorShape* shapes;
  SectorFit* fits;
  int sector_count;
  /// (piece, TrialSums::count).
  float* partial_sums;

  MotionModel model;
  TrackOptions::Interpolation interpolation;
  bool normalised;
  bool forward;
  int finest_level;
  int coarsest_level;
  int iterations;
  double tolerance;
};

/// Each member's share of a piece's sums.
template <class Team, class Kernel, bool Forward>
CALOTYPE_SHARED TrialSums<typename Team::Value> sum_piece(const SectorJob& job,
                                                          const SectorState& state,
                                                          const Piece& piece) {
  using Value = Team::Value;
  const double scale = 1.0 / (1 << piece.level);
  const Point2 centre = job.shapes[piece.sector].centre;
  Motion motion = state.trial.scaled(scale);
  const Pixel shift{static_cast<int>(motion.of[0][0]), static_cast<int>(motion.of[1][0])};
  motion.of[0][0] -= shift.x;
  motion.of[1][0] -= shift.y;
  const auto rest = motion.as<Value, 1>();
  const Value left = centre.x * scale;
  const auto top = static_cast<float>(centre.y * scale);
  const bool nearest = job.interpolation == TrackOptions::Interpolation::nearest;
  // Backward steps keep the pattern's sums from a level's first trial.
  const bool with_pattern = Forward || state.level_iterations == 0;

  TrialSums<Value> sums{zero_sums<PatternSums<Value, 1>>(), zero_sums<MatchSums<Value, 1>>()};
  for (int channel = 0; channel < job.channels; ++channel) {
    const Plane& reference = job.references[piece.level];
    Plane frame = job.frames[piece.level];
    frame.origin = frame.at(0, 0, channel);
    const Value grey = state.grey[channel];
    Team::each_in_spans(
        job.spans + piece.first_span, job.spans + piece.end_span,
        [&](int x, int y, Value place, auto live) __attribute__((always_inline)) {
          const Value dx = place - left;
          const Value dy = static_cast<float>(y) - top;
          const auto counted = [&](Value value) { return select(live, value, Value(0)); };
          const auto offset = [&](int c) {
            const Value moved = rest.at(c, dx, dy);
            return Kernel::taps == 2 && nearest ? Team::floor(moved + Value(0.5F)) : moved;
          };
          const float* source = reference.at(x, y, channel);
          const Value f = counted(Team::load(source) - grey);
          const auto [g, gx, gy] = Team::template sample<Kernel>(
              frame, x + shift.x, y + shift.y, offset(0), offset(1),
              [](Value across, Value down, const auto& tap) {
                return interpolate_with_slopes<Kernel>(across, down, tap);
              });
          const Value seen = counted(g - grey);
          const auto slope = [&](int stride) {
            return central_slope([&](int k) { return Team::load(source + k * stride); });
          };
          const Value along_x = counted(Forward ? gx : slope(1));
          const Value along_y = counted(Forward ? gy : slope(reference.pitch));
          const Value pattern = Forward ? seen : f;
          if (with_pattern) sums.pattern.add(counted(1), pattern, along_x, along_y, dx, dy);
          sums.match.add(Forward ? f : seen, pattern, along_x, along_y, dx, dy);
        });
  }
  return sums;
}

/// One of the sums of a trial, over each `every`-th piece from `first` up to `end`.
CALOTYPE_SHARED double total_of(const SectorJob& job, int k, int first, int end, int every = 1) {
  constexpr int batch = 16;  // So many loads are under way at once.
  double total = 0;
  for (; first < end; first += batch * every) {
    CALOTYPE_FOR(n, 0, batch) {
      const std::int64_t piece = first + n * every;
      total += piece < end ? job.partial_sums[piece * TrialSums<float>::count + k] : 0;
    }
  }
  return total;
}

/// Calls action(kernel, whether steps are forward), with a type for each.
template <class Action>
void with_method(const SectorJob& job, const Action& action) {
  if (job.interpolation == TrackOptions::Interpolation::bicubic) {
    job.forward ? action(CatmullRom{}, std::true_type{}) : action(CatmullRom{}, std::false_type{});
  } else {
    job.forward ? action(Linear{}, std::true_type{}) : action(Linear{}, std::false_type{});
  }
}

}  // namespace calotype::dic
