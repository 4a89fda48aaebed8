// The second half of a trial (sector_solver.hpp): accept or reject it, and propose the next.
#pragma once

#include "cuda/dic/sector_solver.hpp"

namespace calotype::dic {

class SectorAdvance {
 public:
  CALOTYPE_SHARED SectorAdvance(const SectorJob& job, int sector, SectorState& state)
      : job_(job), shape_(job.shapes[sector]), fit_(job.fits[sector]), state_(state) {}

  CALOTYPE_SHARED void begin() const {
    state_.level = -1;
    if (fit_.status != TrackStatus::ok) return;
    state_.accepted = fit_.motion;
    state_.iterations = 0;
    // Sums about the sector's own grey level keep their digits.
    const int first = job_.pieces[shape_.first_piece[job_.finest_level]].first_span;
    const int spans = job_.pieces[shape_.end_piece[job_.finest_level] - 1].end_span - first;
    constexpr int samples = 16;
    for (int channel = 0; channel < job_.channels; ++channel) {
      float sum = 0;
      CALOTYPE_FOR(k, 0, samples) {
        const Span& span = job_.spans[first + std::int64_t{spans} * k / samples];
        const int x = span.begin + span.width() * (7 * k % samples) / samples;
        sum += *job_.references[job_.finest_level].at(x, span.y + span.rows * k / samples, channel);
      }
      state_.grey[channel] = sum / samples;
    }
    enter_level(job_.coarsest_level);
  }

  CALOTYPE_SHARED void run(TrialSums<double>& sums) const {
    const bool first = state_.level_iterations++ == 0;
    ++state_.iterations;
    if (!job_.forward && !first) sums.pattern = state_.pattern;
    const Comparison<double, 1> comparison(sums.pattern, sums.match);
    const double chi = chi_of(sums, comparison);
    // Noise puts the least chi beside the root that small steps lead to, so it does not judge them.
    const bool nearest = job_.interpolation == TrackOptions::Interpolation::nearest;
    const double small = nearest ? 0 : job_.forward ? 0.01 : 0.25;
    if (first || chi < state_.chi || (state_.step_size < small && chi < 2 * state_.chi)) {
      state_.accepted = state_.trial;
      state_.pattern = sums.pattern;
      state_.pull = job_.normalised ? comparison.pull : Motion::from([&](int c, int k) {
        return sums.match.slope_grey(c, k) - sums.pattern.slope_grey(c, k);
      });
      state_.chi = chi;
      state_.zncc = comparison.zncc;
      if (!first) state_.damping = max(0.4 * state_.damping, 1e-9);
    } else {
      // Less damping than this would only repeat the trial.
      state_.damping = max(10 * state_.damping, 0.1);
      state_.stride = min(state_.stride, 1.0);
      CALOTYPE_FOR(k, 0, 6) state_.last_step[k] = 0;
    }

    if (!propose(first)) return leave_level(TrackStatus::singular);
    const bool finest = state_.level == job_.finest_level;
    if (state_.step_size < (finest ? job_.tolerance : max(job_.tolerance, 0.02))) {
      return leave_level(TrackStatus::ok);
    }
    if (state_.level_iterations >= (finest ? job_.iterations : min(job_.iterations, 15)) ||
        state_.damping >= 1e9) {
      leave_level(TrackStatus::iteration_limit);
    }
  }

 private:
  CALOTYPE_SHARED void enter_level(int level) const {
    while (level > job_.finest_level && shape_.first_piece[level] == shape_.end_piece[level])
      --level;
    state_.level = level;
    state_.level_iterations = 0;
    state_.level_start = state_.accepted;
    state_.trial = state_.accepted;
    state_.damping = 1e-4;
    state_.stride = 1;
    state_.step_size = 0;
    CALOTYPE_FOR(k, 0, 6) state_.last_step[k] = 0;
  }

  /// A coarse level only helps the finer ones to their start, so its failure is not the sector's.
  CALOTYPE_SHARED void leave_level(TrackStatus status) const {
    if (state_.level == job_.finest_level) {
      fit_ = {state_.accepted, status, state_.iterations, state_.chi, state_.zncc};
      state_.level = -1;
      return;
    }
    if (!(state_.zncc > 0.5)) state_.accepted = state_.level_start;
    enter_level(state_.level - 1);
  }

  CALOTYPE_SHARED double chi_of(const TrialSums<double>& sums,
                                const Comparison<double, 1>& comparison) const {
    const auto& [pattern, match] = sums;
    if (!job_.normalised) {
      return max(pattern.squares() - 2 * match.cross() + match.squares(), 0.0) / pattern.pixels();
    }
    const double spread = job_.forward ? comparison.spread : pattern.spread();
    return 2 * (1 - min(comparison.zncc, 1.0)) * spread / pattern.pixels();
  }

  CALOTYPE_SHARED static double dot(const Motion& a, const Motion& b) {
    double sum = 0;
    CALOTYPE_FOR(k, 0, 6) sum += a.of[k / 3][k % 3] * b.of[k / 3][k % 3];
    return sum;
  }

  /// The damped Gauss-Newton step of the model's parameters. False if the pattern does not fix
  /// them. Floats serve, since the next step mends the rounding of this one.
  CALOTYPE_SHARED bool solve(bool check, float (&step)[6]) const {
    const PatternSums<double, 1>& pattern = state_.pattern;
    const Motion& pull = state_.pull;
    // The parameters of the affine model, of which the others take the first few.
    const auto component = [](int k) { return k < 2 ? k : k / 2 - 1; };
    const auto term = [](int k) { return k < 2 ? 0 : 1 + k % 2; };
    double matrix[6][6];
    CALOTYPE_FOR(row, 0, 6) {
      step[row] = pull.of[component(row)][term(row)];
      CALOTYPE_FOR(column, 0, row + 1) {
        matrix[row][column] =
            pattern.hessian(component(row), term(row), component(column), term(column));
      }
    }
    if (job_.model.model == TrackOptions::Model::uvq) {
      const Motion turn = MotionModel::turn_at(job_.forward ? state_.accepted : Motion::identity());
      const Motion bent = Motion::from([&](int c, int k) {
        return dot(turn,
                   Motion::from([&](int d, int other) { return pattern.hessian(c, k, d, other); }));
      });
      step[2] = dot(turn, pull);
      matrix[2][0] = bent.of[0][0];
      matrix[2][1] = bent.of[1][0];
      matrix[2][2] = dot(bent, turn);
    }
    const int used = job_.model.parameters();
    CALOTYPE_FOR(row, 0, 6) step[row] = row < used ? step[row] : 0;
    const Ldl<float, 6> factors([&](int row, int column) -> float {
      const double entry = row < used ? matrix[row][column] : row == column ? 1 : 0;
      return row == column ? entry * (1 + state_.damping) : entry;
    });
    factors.solve(step);
    if (!check) return true;
    const DicStatus texture = Texture(pattern).status({});
    return factors.condition > 3 * state_.damping && texture != DicStatus::flat &&
           (texture == DicStatus::ok || job_.model.parameters() == 1);
  }

  CALOTYPE_SHARED bool propose(bool first) const {
    float plain[6];
    if (!solve(first, plain)) return false;
    const int scale = 1 << state_.level;
    const double radius = ::ldexp(shape_.radius, -state_.level);
    // A finite difference underrates a fine pattern's slope, and steps then swing to and fro; noise
    // overrates it, and they creep. The secant through the last two steps mends both.
    double overlap = 0;
    double previous = 0;
    CALOTYPE_FOR(k, 0, 6) {
      const double lever = k < 2 ? 3 : radius * radius;
      overlap += plain[k] * state_.last_step[k] * lever;
      previous += state_.last_step[k] * state_.last_step[k] * lever;
      state_.last_step[k] = plain[k];
    }
    if (overlap != 0) {
      state_.stride = min(
          state_.stride * previous / min(max(previous - overlap, previous / 4), 2 * previous), 4.0);
    }
    double step[6];
    CALOTYPE_FOR(k, 0, 6) step[k] = plain[k] * state_.stride * (k < 2 ? scale : 1);

    if (job_.forward) {
      double parameters[6];
      job_.model.read(state_.accepted, parameters);
      CALOTYPE_FOR(k, 0, 6) parameters[k] += step[k];
      state_.trial = job_.model.motion(parameters);
    } else {
      state_.trial = compose(state_.accepted, job_.model.motion(step).inverse());
    }
    state_.step_size =
        ::ldexp(state_.trial.distance(state_.accepted, shape_.radius), -state_.level);
    // Also keeps every position within what an int can hold.
    return state_.trial.size(shape_.radius) < 1e7;
  }

  const SectorJob& job_;
  const SectorShape& shape_;
  SectorFit& fit_;
  SectorState& state_;
};

}  // namespace calotype::dic
