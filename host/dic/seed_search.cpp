#include "host/dic/seed_search.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "generators/dic/layout.hpp"
#include "host/common/planes.hpp"
#include "host/common/transfers.hpp"
#include "kernels/dic.hpp"

namespace calotype::dic {
namespace {

constexpr int template_pixels = template_side * template_side;
constexpr float template_middle = (template_side - 1) / 2.0F;

/// A template still matches when it is 8 degrees or 15% out.
std::vector<Affine> shapes_of(int tier) {
  constexpr int turns = 24;
  const auto stretch = [](float xx, float xy, float yy) {
    return Affine{{{0, xx, xy}, {0, xy, yy}}};
  };
  const auto turn = [](int index) {
    const float angle = 2 * std::numbers::pi_v<float> * index / turns;
    const float shrink = std::cos(angle) - 1;
    return Affine{{{0, shrink, -std::sin(angle)}, {0, std::sin(angle), shrink}}};
  };
  const std::vector<Affine> stretches{stretch(0.28F, 0, -0.08F),  stretch(-0.08F, 0, 0.28F),
                                      stretch(0.1F, 0.18F, 0.1F), stretch(0.1F, -0.18F, 0.1F),
                                      stretch(-0.22F, 0, 0.08F),  stretch(0.08F, 0, -0.22F),
                                      stretch(0.22F, 0, 0.22F),   stretch(-0.18F, 0, -0.18F)};
  std::vector<Affine> shapes;
  if (tier == 0) shapes = {Affine::identity()};
  if (tier == 1) shapes = stretches;
  if (tier == 2) {
    shapes = {stretch(0.6F, 0, -0.2F), stretch(-0.2F, 0, 0.6F),   stretch(1, 0, -0.3F),
              stretch(-0.3F, 0, 1),    stretch(-0.4F, 0, 0.15F),  stretch(0.15F, 0, -0.4F),
              stretch(0.5F, 0, 0.5F),  stretch(-0.33F, 0, -0.33F)};
  }
  for (int index = 1; index < turns && tier > 0; ++index) {
    if (tier == 1) shapes.push_back(turn(index));
    for (int k = 0; tier == 2 && k < std::ssize(stretches); ++k) {
      shapes.push_back(compose(turn(index), stretches[k]));
    }
  }
  return shapes;
}

/// The weights and grey levels round some seeds, on the host.
class Patch {
 public:
  static constexpr int reach = template_side + 2;

  Patch(Engine& engine, const ReferencePlanes& reference, Pixel first, Pixel last)
      : corner_{std::max(first.x - reach, 0), std::max(first.y - reach, 0)},
        planes_(engine.queue_copy_to_host(
            reference.planes.slice(0, weight_plane, grey_plane + 1)
                .slice(1, corner_.y, std::min(last.y + reach + 1, reference.height))
                .slice(2, corner_.x, std::min(last.x + reach + 1, reference.width)))) {}

  /// Round one seed, as a frame would show it under `shape`, with zero mean and unit norm. Pixels
  /// off the mask are 0.
  void render(Pixel seed, const Affine& shape, float* target, std::int64_t stride) const {
    const Affine back = shape.inverse();
    std::array<float, template_pixels> greys{};
    std::array<float, template_pixels> weights{};
    for (int index = 0; index < template_pixels; ++index) {
      const int row = index / template_side;
      const float dx = index % template_side - template_middle;
      const float dy = row - template_middle;
      const float x = seed.x - corner_.x + dx + back.at(0, dx, dy);
      const float y = seed.y - corner_.y + dy + back.at(1, dx, dy);
      if (x < 0 || y < 0 || x >= planes_.shape()[2] - 1 || y >= planes_.shape()[1] - 1) continue;
      const float weight = bilinear(weight_plane, x, y);
      const float grey = bilinear(grey_plane, x, y);
      if (weight < 0.5F || !is_number(grey)) continue;
      weights[index] = 1;
      greys[index] = grey / weight;
    }
    const float mean = std::reduce(greys.begin(), greys.end()) /
                       std::max(std::reduce(weights.begin(), weights.end()), 1.0F);
    for (int index = 0; index < template_pixels; ++index) greys[index] -= mean * weights[index];
    const float norm =
        std::sqrt(std::inner_product(greys.begin(), greys.end(), greys.begin(), 0.0F));
    for (int index = 0; index < template_pixels; ++index) {
      target[index * stride] = norm > 0 ? greys[index] / norm : 0;
    }
  }

 private:
  float bilinear(int plane, float x, float y) const {
    const int column = static_cast<int>(x);
    const int row = static_cast<int>(y);
    const float* above = &planes_.at<float>(plane, row, column);
    const float* below = above + planes_.strides()[1];
    // std::lerp branches to be monotonic, at several times the cost.
    const auto mix = [](float from, float to, float share) { return from + share * (to - from); };
    return mix(mix(above[0], above[1], x - column), mix(below[0], below[1], x - column), y - row);
  }

  Pixel corner_;
  Array planes_;
};

/// One for each seed, or one for them all if they lie close together. Waits for the stream.
std::vector<Patch> fetch_patches(Engine& engine, const ReferencePlanes& reference,
                                 std::span<const Pixel> seeds) {
  const auto [left, right] = std::ranges::minmax(seeds, {}, &Pixel::x);
  const auto [top, bottom] = std::ranges::minmax(seeds, {}, &Pixel::y);
  std::vector<Patch> patches;
  if (std::max(right.x - left.x, bottom.y - top.y) <= 6 * Patch::reach) {
    patches.emplace_back(engine, reference, Pixel{left.x, top.y}, Pixel{right.x, bottom.y});
  } else {
    for (const Pixel seed : seeds) patches.emplace_back(engine, reference, seed, seed);
  }
  engine.synchronize();
  return patches;
}

/// `best` is (tile y, tile x, template), and the seed's templates begin at `first`.
std::vector<Affine> best_starts(const View& best, int first, const std::vector<Affine>& shapes,
                                Pixel seed, float least_score) {
  struct Peak {
    int code, shape, tile_x, tile_y;
  };
  std::array<Peak, SeedSearch::candidates> peaks{};
  for (int y = 0; y < best.shape()[0]; ++y) {
    for (int x = 0; x < best.shape()[1]; ++x) {
      const int* codes = &best.at<int>(y, x, first);
      for (int shape = 0; shape < std::ssize(shapes); ++shape) {
        if (codes[shape] <= peaks.back().code) continue;
        peaks.back() = {codes[shape], shape, x, y};
        std::ranges::sort(peaks, std::greater{}, &Peak::code);
      }
    }
  }
  std::vector<Affine> starts;
  for (const Peak& peak : peaks) {
    if (peak.code < least_score * score_unit * template_pixels) break;
    const int column = peak.tile_x * template_side + peak.code % template_side;
    const int row = peak.tile_y * template_side + peak.code / template_side % template_side;
    Affine& start = starts.emplace_back(shapes[peak.shape]);
    start.of[0][0] = column + template_middle - seed.x;
    start.of[1][0] = row + template_middle - seed.y;
  }
  return starts;
}

}  // namespace

SeedSearch::SeedSearch(Engine& engine)
    : engine_(&engine), search_(engine, kernels::dic_search, "f32") {}

int SeedSearch::seeds_within(int tier, std::int64_t pixels, double budget) {
  constexpr std::array<double, tiers> wanted{16, 6, 4};
  const double templates = std::floor(budget / pixels / template_batch) * template_batch;
  return static_cast<int>(std::min(wanted[tier], templates / shapes_of(tier).size()));
}

std::vector<std::vector<Affine>> SeedSearch::run(int tier, const ReferencePlanes& reference,
                                                 const Bordered& frame,
                                                 std::span<const Pixel> seeds) const {
  return find(shapes_of(tier), reference, frame, {0, 0}, seeds, 0.25F);
}

std::vector<std::vector<Affine>> SeedSearch::run_near(const Affine& motion, Pixel centre,
                                                      const ReferencePlanes& reference,
                                                      const Bordered& frame,
                                                      std::span<const Pixel> seeds) const {
  constexpr int side = 160;
  const int width = std::min(side, frame.width);
  const int height = std::min(side, frame.height);
  const Pixel corner{
      std::clamp(centre.x + static_cast<int>(motion.of[0][0]) - side / 2, 0, frame.width - width),
      std::clamp(centre.y + static_cast<int>(motion.of[1][0]) - side / 2, 0,
                 frame.height - height)};
  const View window = frame.planes.slice(1, corner.y, corner.y + height + 2 * margin)
                          .slice(2, corner.x, corner.x + width + 2 * margin);
  const Affine shape = Affine::from([&](int c, int k) { return k == 0 ? 0 : motion.of[c][k]; });
  return find({shape}, reference, {Array(window, nullptr), width, height, margin}, corner, seeds,
              0.85F);
}

std::vector<std::vector<Affine>> SeedSearch::find(const std::vector<Affine>& shapes,
                                                  const ReferencePlanes& reference,
                                                  const Bordered& frame, Pixel corner,
                                                  std::span<const Pixel> seeds,
                                                  float least_score) const {
  std::vector<std::vector<Affine>> starts(seeds.size());
  if (std::min(frame.width, frame.height) < template_side) return starts;
  const std::vector<Patch> patches = fetch_patches(*engine_, reference, seeds);

  const std::int64_t count = round_up(std::ssize(seeds) * std::ssize(shapes), template_batch);
  std::vector<float> templates(count * template_pixels);
  for (std::size_t index = 0; index < seeds.size() * shapes.size(); ++index) {
    const std::size_t seed = index / shapes.size();
    patches[seed % patches.size()].render(seeds[seed], shapes[index % shapes.size()],
                                          &templates[index], count);
  }

  const Array best =
      engine_->allocate<int>({frame.height / template_side, frame.width / template_side, count});
  search_(KernelBuffer(frame.bordered(), {-margin, -margin}),
          KernelBuffer(
              engine_->on_device(View(templates.data(), {template_side, template_side, count}))),
          KernelBuffer(best));

  const Array found = on_host(*engine_, best);
  for (int index = 0; index < std::ssize(seeds); ++index) {
    starts[index] =
        best_starts(found, index * static_cast<int>(shapes.size()), shapes,
                    {seeds[index].x - corner.x, seeds[index].y - corner.y}, least_score);
  }
  return starts;
}

}  // namespace calotype::dic
