#include "host/dic/sector_fitter.hpp"

#include <algorithm>

#include "cuda/dic/sector_advance.hpp"
#include "cuda/dic/solver_kernels.hpp"
#include "host/common/executor.hpp"
#include "host/common/transfers.hpp"
#include "host/dic/twins.hpp"
#include "kernels/dic.hpp"

namespace calotype::dic {
namespace {

/// The pixels whose x and y are multiples of 2^level, in that level's coordinates. Long rows are
/// cut, so that the warps of a block share them.
void take_level(const Sector& sector, int level, int longest, Sector& result) {
  const int factor = 1 << level;
  result.clear();
  for (const Span& span : sector) {
    if ((span.y & (factor - 1)) != 0) continue;
    const int end = (span.end + factor - 1) >> level;
    for (int begin = (span.begin + factor - 1) >> level; begin < end; begin += longest) {
      result.push_back({span.y >> level, begin, std::min(begin + longest, end)});
    }
  }
}

double radius_of(const Sector& sector, Point2 centre) {
  double radius = 1;
  for (const Span& span : sector) {
    radius = std::max(
        {radius, centre.x - span.begin, span.end - 1 - centre.x, std::abs(span.y - centre.y)});
  }
  return radius;
}

}  // namespace

SectorFitter::SectorFitter(Engine& engine, const TrackOptions& options, std::vector<Sector> sectors,
                           const std::vector<Point2>& centres)
    : engine_(&engine),
      options_(&options),
      sectors_(std::move(sectors)),
      shapes_(sectors_.size()),
      top_level_(options.pyramid_start) {
  const int piece_pixels = engine.knob(kernels::dic_sectors, "piece");
  std::vector<Span> spans;
  std::vector<Piece> pieces;
  Sector rows;
  for (int level = options.pyramid_start; level <= options.pyramid_stop;
       level += options.pyramid_step) {
    const int least =
        (level == options.pyramid_start ? 2 : 10) * parameter_count(options.model) + 2;
    for (int sector = 0; sector < std::ssize(sectors_); ++sector) {
      take_level(sectors_[sector], level, piece_pixels / 8, rows);
      if (pixels_in(rows) < least) continue;
      top_level_ = level;
      shapes_[sector].first_piece[level] = static_cast<int>(pieces.size());
      int room = 0;
      for (const Span& span : rows) {
        if (room <= 0) {
          pieces.push_back({sector, level, static_cast<int>(spans.size()), 0});
          room = piece_pixels;
        }
        spans.push_back(span);
        pieces.back().end_span = static_cast<int>(spans.size());
        room -= span.end - span.begin;
      }
      shapes_[sector].end_piece[level] = static_cast<int>(pieces.size());
    }
  }
  for (std::size_t sector = 0; sector < sectors_.size(); ++sector) {
    shapes_[sector].centre = centres[sector];
    shapes_[sector].radius = radius_of(sectors_[sector], centres[sector]);
  }
  spans_ = upload(engine, spans);
  pieces_ = upload(engine, pieces);
  device_shapes_ = upload(engine, shapes_);
}

std::vector<SectorFit> SectorFitter::run(Pyramid& reference, Pyramid& frame,
                                         const std::vector<std::optional<Motion>>& guesses,
                                         bool coarse) const {
  const TrackOptions& options = *options_;
  const int finest = options.pyramid_start;
  const int top = coarse ? top_level_ : finest;
  std::vector<SectorState> states(sectors_.size());
  for (std::size_t sector = 0; sector < states.size(); ++sector) {
    const SectorShape& shape = shapes_[sector];
    const bool solvable = guesses[sector] && shape.end_piece[finest] > shape.first_piece[finest] &&
                          guesses[sector]->size(shape.radius) < 1e7;
    states[sector].accepted = guesses[sector].value_or(Motion::identity());
    states[sector].level = solvable ? top : -1;
    states[sector].status = guesses[sector] ? TrackStatus::singular : TrackStatus::skipped;
  }

  const Array device_states = upload(*engine_, states);
  const Buffer<float> partial_sums(*engine_, pieces_.rows() * TrialSums<float>::count);
  SectorJob job{.references = {},
                .frames = {},
                .channels = static_cast<int>(frame.level(0).planes.rows()),
                .spans = static_cast<const Span*>(spans_.data()),
                .pieces = static_cast<const Piece*>(pieces_.data()),
                .piece_count = static_cast<int>(pieces_.rows()),
                .shapes = static_cast<const SectorShape*>(device_shapes_.data()),
                .states = static_cast<SectorState*>(device_states.data()),
                .sector_count = static_cast<int>(states.size()),
                .partial_sums = partial_sums.data(),
                .model = {options.model},
                .interpolation = options.interpolation,
                .normalised = options.criterion == TrackOptions::Criterion::znssd,
                .forward = options.update == TrackOptions::Update::forward,
                .finest_level = finest,
                .iterations = options.iterations,
                .tolerance = options.tolerance};
  for (int level = finest; level <= top; ++level) {
    job.references[level] = plane_of(reference.level(level));
    job.frames[level] = plane_of(frame.level(level));
  }
  if (job.piece_count > 0) solve(job);

  const Array solved = on_host(*engine_, device_states);
  std::vector<SectorFit> fits(states.size());
  for (int sector = 0; sector < job.sector_count; ++sector) {
    const SectorState& state = static_cast<const SectorState*>(solved.data())[sector];
    fits[sector] = {state.accepted, status_of(sector, state, plane_of(frame.level(0))), state.chi,
                    state.zncc, state.iterations};
  }
  return fits;
}

void SectorFitter::solve(const SectorJob& job) const {
  const KernelClock::Span span(engine_->clock(), kernels::dic_sectors.name, {});
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (!engine_->location().is_host()) {
      return launch_sectors(engine_->gpu(), engine_->knob(kernels::dic_sectors, "threads"), job);
    }
  }
  ThreadPool& threads = engine_->threads();
  const auto sum_piece = CALOTYPE_TWIN(engine_->profile(), sum_piece_of);
  const auto solve_one = [&](std::int64_t index, int) {
    const int sector = static_cast<int>(index);
    const SectorAdvance advance(job, sector);
    advance.begin();
    while (job.states[sector].level >= 0) {
      const int level = job.states[sector].level;
      const int first = job.shapes[sector].first_piece[level];
      threads.parallel_for(
          job.shapes[sector].end_piece[level] - first,
          [&](std::int64_t piece, int) { sum_piece(job, first + static_cast<int>(piece)); });
      TrialSums<double> sums;
      for (int k = 0; k < TrialSums<double>::count; ++k) sums[k] = total_of(job, sector, k);
      advance.run(sums);
    }
  };
  // Threads take sectors if there are enough or they are small, and else the pieces of one.
  if (job.sector_count >= 4 * threads.size() ||
      job.piece_count < 2 * threads.size() * job.sector_count) {
    return threads.parallel_for(job.sector_count, solve_one);
  }
  for (int sector = 0; sector < job.sector_count; ++sector) solve_one(sector, 0);
}

TrackStatus SectorFitter::status_of(int sector, const SectorState& state,
                                    const Plane& frame) const {
  if (state.status == TrackStatus::skipped) return state.status;
  const Point2 centre = shapes_[sector].centre;
  const auto lands = [&](double x, double y) {
    return frame.holds(x + state.accepted.at(0, x - centre.x, y - centre.y),
                       y + state.accepted.at(1, x - centre.x, y - centre.y));
  };
  if (!lands(centre.x, centre.y)) return TrackStatus::model_outside;
  const bool inside = std::ranges::all_of(sectors_[sector], [&](const Span& span) {
    return lands(span.begin, span.y) && lands(span.end - 1, span.y);
  });
  if (!inside) return TrackStatus::interpolation_outside;
  if (state.status != TrackStatus::ok) return state.status;
  return state.zncc >= options_->min_zncc ? TrackStatus::ok : TrackStatus::low_correlation;
}

}  // namespace calotype::dic
