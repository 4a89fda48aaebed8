#include "host/clean/certificate.hpp"

#include <algorithm>

#include "cuda/clean/component_loop.hpp"

namespace calotype::clean {
namespace {

constexpr std::int64_t tile = Certificate::tile;
constexpr std::int64_t segments_per_tile = tile / Segment::points;

Size tiles_of(const View& maxima) {
  return {(maxima.columns() - 1) / segments_per_tile + 1, (maxima.rows() - 1) / tile + 1};
}

constexpr float none_unlisted = -1;

/// The highest score under `limit` in each tile.
std::vector<float> tile_maxima(const View& maxima, float limit) {
  const Size tiles = tiles_of(maxima);
  std::vector<float> result(tiles.width * tiles.height, none_unlisted);
  const float* score = maxima.pointer<float>();
  for (std::int64_t y = 0; y < maxima.rows(); ++y) {
    float* const row = &result[y / tile * tiles.width];
    for (std::int64_t x = 0, width = maxima.columns(); x < width; ++x, ++score) {
      row[x / segments_per_tile] =
          std::max(row[x / segments_per_tile], *score < limit ? *score : none_unlisted);
    }
  }
  return result;
}

}  // namespace

Certificate::Certificate(Stages& stages, const Psf& psf) : centre_(psf.centre) {
  const Array segments = stages.segment_maxima(psf.plane, false);
  const std::vector<float> own = tile_maxima(segments, INFINITY);
  const Size tiles = tiles_of(segments);
  size_ = {tiles.width + 1, tiles.height + 1};
  reach_.resize(size_.width * size_.height);
  for (std::int64_t at = 0; at < std::ssize(own); ++at) {
    float* const corner = &reach_[at + at / tiles.width];
    for (float* const cell : {corner, corner + 1, corner + size_.width, corner + size_.width + 1}) {
      *cell = std::max(*cell, own[at]);
    }
  }
}

Certificate::Verdict Certificate::check(const View& maxima, float listed, const ComponentList& list,
                                        std::int64_t begin) const {
  const Size tiles = tiles_of(maxima);
  std::vector<float> bounds = tile_maxima(maxima, listed);
  // A tile that is listed whole, or in doubt already, needs no bound.
  std::ranges::replace(bounds, none_unlisted, -INFINITY);
  Verdict verdict{list.size(), {}};
  for (std::int64_t step = begin; step + 1 < list.size(); ++step) {
    // Tile (0, 0) of the image starts within this cell of `reach_`.
    const Point first{((centre_.x - list.places[step].x) >> tile_shift) + 1,
                      ((centre_.y - list.places[step].y) >> tile_shift) + 1};
    const float flux = std::abs(list.fluxes[step]);
    const float next = list.peaks[step + 1];
    const std::int64_t end = std::min(tiles.width, size_.width - first.x);
    for (std::int64_t y = 0; y < tiles.height; ++y) {
      float* const row = &bounds[y * tiles.width];
      if (y + first.y >= 0 && y + first.y < size_.height) {
        const float* const reach = &reach_[(y + first.y) * size_.width];
        for (std::int64_t x = std::max<std::int64_t>(-first.x, 0); x < end; ++x)
          row[x] += flux * reach[x + first.x];
      }
      if (highest_of({row, row + tiles.width}) < next) continue;
      verdict.proved = std::min(verdict.proved, step + 1);
      for (std::int64_t x = 0; x < tiles.width; ++x) {
        if (row[x] < next) continue;
        verdict.doubtful_tiles.push_back({x * tile, y * tile});
        row[x] = -INFINITY;
      }
    }
  }
  return verdict;
}

}  // namespace calotype::clean
