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

/// The pixels whose x and y are multiples of 2^level, in that level's coordinates. Wide spans are
/// cut, so that pieces can be made alike.
void take_level(const Sector& sector, int level, int widest, Sector& result) {
  const auto place = [&](int pixel) { return (pixel + (1 << level) - 1) >> level; };
  result.clear();
  for (const Span& span : sector) {
    const int rows = place(span.y + span.rows) - place(span.y);
    for (int begin = place(span.begin); rows > 0 && begin < place(span.end); begin += widest) {
      result.push_back({place(span.y), begin, std::min(begin + widest, place(span.end)), rows});
    }
  }
}

/// Sharing a sector of no more pixels costs more than it saves.
constexpr int small_sector = 1536;

/// For a level with so many pixels in all. A GPU wants a piece for each of its blocks.
int piece_size(Engine& engine, std::int64_t pixels) {
  const int most = engine.knob(kernels::dic_sectors, "piece");
  if (engine.location().is_host()) return most;
  const int threads = engine.knob(kernels::dic_sectors, "threads");
  const int resident_threads = sector_threads_per_multiprocessor * engine.gpu().multiprocessors();
  return static_cast<int>(std::min<std::int64_t>((pixels / resident_threads + 1) * threads, most));
}

double radius_of(const Sector& sector, Point2 centre) {
  double radius = 1;
  for (const Span& span : sector) {
    radius = std::max({radius, centre.x - span.begin, span.end - 1 - centre.x, centre.y - span.y,
                       span.y + span.rows - 1 - centre.y});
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
  std::int64_t all_pixels = 0;
  for (const Sector& sector : sectors_) all_pixels += pixels_in(sector);
  std::vector<Span> spans;
  std::vector<Piece> pieces;
  Sector rows;
  for (int level = options.pyramid_start; level <= options.pyramid_stop;
       level += options.pyramid_step) {
    const int usual_piece = piece_size(engine, all_pixels >> 2 * level);
    const int least =
        (level == options.pyramid_start ? 2 : 10) * parameter_count(options.model) + 2;
    for (int sector = 0; sector < std::ssize(sectors_); ++sector) {
      take_level(sectors_[sector], level, std::max(usual_piece / 8, 64), rows);
      const std::int64_t pixels = pixels_in(rows);
      if (pixels < least) continue;
      const int piece_pixels = pixels <= small_sector ? small_sector : usual_piece;
      top_level_ = level;
      shapes_[sector].first_piece[level] = static_cast<int>(pieces.size());
      int room = 0;
      for (Span rest : rows) {
        while (rest.rows > 0) {
          if (room <= 0) {
            pieces.push_back({sector, level, static_cast<int>(spans.size()), 0});
            room = piece_pixels;
          }
          const int taken = std::min((room - 1) / rest.width() + 1, rest.rows);
          spans.push_back({rest.y, rest.begin, rest.end, taken});
          pieces.back().end_span = static_cast<int>(spans.size());
          room -= spans.back().pixels();
          rest.y += taken;
          rest.rows -= taken;
        }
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
  std::vector<SectorFit> fits(sectors_.size());
  for (std::size_t sector = 0; sector < fits.size(); ++sector) {
    if (!guesses[sector]) continue;
    const SectorShape& shape = shapes_[sector];
    const bool solvable = shape.end_piece[finest] > shape.first_piece[finest] &&
                          guesses[sector]->size(shape.radius) < 1e7;
    fits[sector] = {*guesses[sector], solvable ? TrackStatus::ok : TrackStatus::singular};
  }

  const Array device_fits = upload(*engine_, fits);
  const Buffer<float> partial_sums(*engine_, pieces_.rows() * TrialSums<float>::count);
  SectorJob job{.references = {},
                .frames = {},
                .channels = static_cast<int>(frame.level(0).planes.rows()),
                .spans = static_cast<const Span*>(spans_.data()),
                .pieces = static_cast<const Piece*>(pieces_.data()),
                .piece_count = static_cast<int>(pieces_.rows()),
                .shapes = static_cast<const SectorShape*>(device_shapes_.data()),
                .fits = static_cast<SectorFit*>(device_fits.data()),
                .sector_count = static_cast<int>(fits.size()),
                .partial_sums = partial_sums.data(),
                .model = {options.model},
                .interpolation = options.interpolation,
                .normalised = options.criterion == TrackOptions::Criterion::znssd,
                .forward = options.update == TrackOptions::Update::forward,
                .finest_level = finest,
                .coarsest_level = top,
                .iterations = options.iterations,
                .tolerance = options.tolerance};
  for (int level = finest; level <= top; ++level) {
    job.references[level] = plane_of(reference.level(level));
    job.frames[level] = plane_of(frame.level(level));
  }
  if (job.piece_count > 0) solve(job);

  const Array solved = on_host(*engine_, device_fits);
  const Plane extent = plane_of(frame.level(0));
  for (int sector = 0; sector < job.sector_count; ++sector) {
    fits[sector] = static_cast<const SectorFit*>(solved.data())[sector];
    fits[sector].status = status_of(sector, fits[sector], extent);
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
    SectorState state{};
    const SectorAdvance advance(job, sector, state);
    advance.begin();
    while (state.level >= 0) {
      const int first = job.shapes[sector].first_piece[state.level];
      const int end = job.shapes[sector].end_piece[state.level];
      threads.parallel_for(end - first, [&](std::int64_t piece, int) {
        sum_piece(job, state, first + static_cast<int>(piece));
      });
      TrialSums<double> sums;
      for (int k = 0; k < TrialSums<double>::count; ++k) sums[k] = total_of(job, k, first, end);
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

TrackStatus SectorFitter::status_of(int sector, const SectorFit& fit, const Plane& frame) const {
  if (fit.status == TrackStatus::skipped) return fit.status;
  const Point2 centre = shapes_[sector].centre;
  const auto lands = [&](double x, double y) {
    return frame.holds(x + fit.motion.at(0, x - centre.x, y - centre.y),
                       y + fit.motion.at(1, x - centre.x, y - centre.y));
  };
  if (!lands(centre.x, centre.y)) return TrackStatus::model_outside;
  const bool inside = std::ranges::all_of(sectors_[sector], [&](const Span& span) {
    const auto row_lands = [&](int y) { return lands(span.begin, y) && lands(span.end - 1, y); };
    return row_lands(span.y) && (span.rows == 1 || row_lands(span.y + span.rows - 1));
  });
  if (!inside) return TrackStatus::interpolation_outside;
  if (fit.status != TrackStatus::ok) return fit.status;
  // Squeezed flat, a sector matches whatever it lies on.
  if (!(fit.motion.area_ratio() > 0.05)) return TrackStatus::singular;
  return fit.zncc >= options_->min_zncc ? TrackStatus::ok : TrackStatus::low_correlation;
}

}  // namespace calotype::dic
