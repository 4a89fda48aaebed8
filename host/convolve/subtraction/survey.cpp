#include "host/convolve/subtraction/survey.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "cuda/convolve/peak_tile.hpp"
#include "host/common/quantiles.hpp"
#include "host/convolve/subtraction/plane_stages.hpp"
#include "kernels/convolve.hpp"
#include "runtime/fail.hpp"
#include "runtime/median.hpp"

namespace calotype::convolve {
namespace {

/// Enough stamps for a steady fit of the usual 160 unknowns, whatever the size of the frame.
constexpr double usual_cells = 400;
/// Enough tiles for a median.
constexpr std::size_t sky_samples = 500;
/// Peaks of the two frames that lie further apart are not one source.
constexpr int max_offset = 6;
/// A peak this near a higher one is its wing, or would be much the same stamp.
constexpr int min_separation = PeakTile::side / 2;

int distance(Pixel a, Pixel b) { return std::max(std::abs(a.x - b.x), std::abs(a.y - b.y)); }

struct Source {
  Pixel position = {};
  float height = 0;  ///< Above the sky, in units of its noise.
};

/// The tiles of one frame, on the host.
struct PeakMap {
  Region region;
  std::span<const PeakTile> tiles;

  static int tiles_along(std::int64_t pixels) {
    return static_cast<int>((pixels + PeakTile::side - 1) / PeakTile::side);
  }

  /// Flat tiles were filled in, and say nothing of the sky.
  static bool holds_data(const PeakTile& tile) {
    return tile.peak < PeakTile::not_finite && tile.roughness > 0 && std::isfinite(tile.roughness);
  }

  void measure_sky(Exposure& exposure) const {
    const std::size_t stride = std::ranges::count_if(tiles, holds_data) / sky_samples | 1;
    std::vector<double> means;
    std::vector<double> roughnesses;
    for (std::size_t seen = 0; const PeakTile& tile : tiles) {
      if (!holds_data(tile) || seen++ % stride != 0) continue;
      means.push_back(tile.mean);
      roughnesses.push_back(tile.roughness);
    }
    if (means.empty()) return;
    exposure.sky = median(means);
    // Sources only add to a tile's roughness, so take the lower quartile. Under noise alone it lies
    // 2.25% below the mean absolute difference of two normal draws, 2 sigma / sqrt(pi).
    exposure.noise = quantile(roughnesses, 0.25) / (0.9775 * 2 * std::numbers::inv_sqrtpi);
  }

  Source peak(int u, int v, float inverse_noise) const {
    constexpr int side = PeakTile::side;
    const PeakTile& tile = tiles[v * tiles_along(region.width) + u];
    if (!holds_data(tile)) return {};
    const auto corner = [](int index, std::int64_t pixels) {
      return std::min(index * side, static_cast<int>(pixels) - side);
    };
    const int within = tile.peak & (side * side - 1);
    return {{corner(u, region.width) + within % side, corner(v, region.height) + within / side},
            (std::bit_cast<float>(in_float_order(tile.peak - within)) - tile.mean) * inverse_noise};
  }
};

/// The peaks that both frames show, by tile.
class SharedPeaks {
 public:
  SharedPeaks(const PeakMap& science, const PeakMap& reference, const Pair& pair, double threshold)
      : across_(PeakMap::tiles_along(pair.overlap.width)),
        down_(PeakMap::tiles_along(pair.overlap.height)),
        peaks_(science.tiles.size()) {
    const auto per_science = static_cast<float>(1 / pair.science.noise);
    const auto per_reference = static_cast<float>(1 / pair.reference.noise);
    bool any_high = false;
    bool any_shared = false;
    for (int v = 0; v < down_; ++v) {
      for (int u = 0; u < across_; ++u) {
        const Source first = reference.peak(u, v, per_reference);
        if (first.height <= threshold) continue;
        const Source second = science.peak(u, v, per_science);
        if (second.height <= threshold) continue;
        any_high = true;
        if (distance(first.position, second.position) > max_offset) continue;
        any_shared = true;
        peaks_[v * across_ + u] = {first.position, std::min(first.height, second.height)};
      }
    }
    if (any_shared) return;
    if (any_high) {
      fail(Error::Kind::invalid_input,
           "no usable stamp: no peak of the science frame lies within {} pixels of the template's; "
           "are the frames registered?",
           max_offset);
    }
    fail(
        Error::Kind::invalid_input,
        "no usable stamp: no source stands {} sigma (peak_threshold) above the sky in both frames, "
        "whose noise is {:.4g} (science) and {:.4g} (template)",
        threshold, pair.science.noise, pair.reference.noise);
  }

  /// Those that no neighbour outshines. Of two equal ones the earlier stands.
  std::vector<Source> isolated() const {
    std::vector<Source> sources;
    for (int v = 0; v < down_; ++v) {
      for (int u = 0; u < across_; ++u) {
        const Source& peak = peaks_[v * across_ + u];
        if (peak.height > 0 && !outshone(u, v, peak)) sources.push_back(peak);
      }
    }
    return sources;
  }

 private:
  bool outshone(int u, int v, const Source& peak) const {
    for (int j = std::max(v - 1, 0); j < std::min(v + 2, down_); ++j) {
      for (int i = std::max(u - 1, 0); i < std::min(u + 2, across_); ++i) {
        const Source& other = peaks_[j * across_ + i];
        const bool higher =
            other.height > peak.height || (other.height == peak.height && &other < &peak);
        if (higher && distance(other.position, peak.position) < min_separation) return true;
      }
    }
    return false;
  }

  int across_;
  int down_;
  std::vector<Source> peaks_;
};

std::vector<Cell> into_cells(const std::vector<Source>& sources, const Region& overlap,
                             std::optional<int> cell_size) {
  const double size = cell_size.value_or(
      std::max<int>(PeakTile::side, std::sqrt(overlap.width * overlap.height / usual_cells)));
  const std::int64_t across = std::max(std::lround(overlap.width / size), 1L);
  const std::int64_t down = std::max(std::lround(overlap.height / size), 1L);
  std::vector<std::vector<Source>> groups(across * down);
  for (const Source& source : sources) {
    const auto [x, y] = source.position;
    groups[y * down / overlap.height * across + x * across / overlap.width].push_back(source);
  }

  std::vector<Cell> cells;
  for (std::vector<Source>& group : groups) {
    if (group.empty()) continue;
    std::ranges::sort(group, std::greater(), &Source::height);
    cells.emplace_back(group.size());
    std::ranges::transform(group, cells.back().begin(), &Source::position);
  }
  return cells;
}

std::vector<Cell> one_cell_each(const std::vector<Point2>& given, const Region& overlap) {
  std::vector<Cell> cells;
  for (const auto& position : given) {
    const double x = std::round(position.x) - overlap.x;
    const double y = std::round(position.y) - overlap.y;
    if (x >= 0 && x < overlap.width && y >= 0 && y < overlap.height) {
      cells.push_back({{static_cast<int>(x), static_cast<int>(y)}});
    }
  }
  if (cells.empty()) {
    fail(Error::Kind::invalid_input,
         "no usable stamp: none of the {} given positions lies in both frames", given.size());
  }
  return cells;
}

}  // namespace

std::vector<Cell> survey(Engine& engine, Pair& pair, const SubtractOptions& options,
                         const std::vector<Point2>& given) {
  const Region& overlap = pair.overlap;
  const std::int64_t across = PeakMap::tiles_along(overlap.width);
  const std::int64_t down = PeakMap::tiles_along(overlap.height);
  const GeneratedKernel find_peaks(engine, kernels::convolve_peaks, "f32");
  const Array both = engine.allocate<std::int32_t>({2 * down, across, PeakTile::words});
  for (std::int64_t first = 0; const Exposure* exposure : {&pair.science, &pair.reference}) {
    find_peaks(KernelBuffer(exposure->planes.region.window(exposure->planes.image, overlap)),
               KernelBuffer(both.slice(0, first, first + down)));
    first += down;
  }
  const Array fetched = on_host(engine, both);
  const std::span tiles(static_cast<const PeakTile*>(fetched.data()), 2 * down * across);
  const PeakMap science{overlap, tiles.first(down * across)};
  const PeakMap reference{overlap, tiles.last(down * across)};

  science.measure_sky(pair.science);
  reference.measure_sky(pair.reference);
  if (pair.science.noise == 0 || pair.reference.noise == 0) {
    fail(Error::Kind::invalid_input,
         "no usable stamp: every {0} x {0} tile of the {1} is flat, or has a pixel that is not "
         "finite",
         PeakTile::side, pair.science.noise == 0 ? "science frame" : "template");
  }
  if (!given.empty()) return one_cell_each(given, overlap);
  return into_cells(SharedPeaks(science, reference, pair, options.peak_threshold).isolated(),
                    overlap, options.cell_size);
}

std::vector<Cell> clear_of_edges(const std::vector<Cell>& cells, const Region& overlap, int margin,
                                 int most) {
  std::vector<Cell> kept;
  for (Cell cell : cells) {
    std::erase_if(cell, [&](Pixel source) {
      return std::min<std::int64_t>({source.x, source.y, overlap.width - 1 - source.x,
                                     overlap.height - 1 - source.y}) < margin;
    });
    cell.resize(std::min<std::size_t>(cell.size(), most));
    if (!cell.empty()) kept.push_back(std::move(cell));
  }
  return kept;
}

}  // namespace calotype::convolve
