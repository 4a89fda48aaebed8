#include "host/scenes/texture.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/scenes/random.hpp"

namespace calotype::scenes {

Array dead_leaves(std::int64_t width, std::int64_t height, std::uint64_t seed) {
  // Sized to give about as many edgels as a photograph does: 0.15 a pixel.
  constexpr double least_radius = 5;
  constexpr double most_radius = 120;
  constexpr std::int64_t pixels_per_leaf = 300;
  constexpr double noise = 2;

  Random random(seed);
  std::vector<float> levels(width * height, 128);
  for (std::int64_t leaf = 0; leaf <= width * height / pixels_per_leaf; ++leaf) {
    const double radius = std::min(least_radius / std::sqrt(1 - random.uniform()), most_radius);
    const double centre_x = random.uniform(0, width);
    const double centre_y = random.uniform(0, height);
    const double level = random.uniform(20, 235);
    const auto first = [radius](double centre) {
      return std::max<std::int64_t>(0, centre - radius - 1);
    };
    for (std::int64_t y = first(centre_y); y < height && y < centre_y + radius + 1; ++y) {
      for (std::int64_t x = first(centre_x); x < width && x < centre_x + radius + 1; ++x) {
        const double squared = (x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y);
        const double cover = std::clamp(radius - std::sqrt(squared) + 0.5, 0.0, 1.0);
        levels[y * width + x] += cover * (level - levels[y * width + x]);
      }
    }
  }
  Array image(DType::u8, {height, width});
  std::ranges::transform(levels, image.pointer<std::uint8_t>(), [&](float level) {
    return static_cast<std::uint8_t>(std::clamp(level + noise * random.normal() + 0.5, 0.0, 255.0));
  });
  return image;
}

Array tile_by_mirroring(const View& tile, std::int64_t width, std::int64_t height) {
  const auto mirrored = [](std::int64_t index, std::int64_t size) {
    const std::int64_t phase = index % (2 * size);
    return phase < size ? phase : 2 * size - 1 - phase;
  };
  Array image(tile.type(), {height, width});
  visit(tile.type(), [&]<class T>(T) {
    T* pixel = image.pointer<T>();
    for (std::int64_t y = 0; y < height; ++y) {
      const T* row = &tile.at<T>(mirrored(y, tile.rows()));
      for (std::int64_t x = 0; x < width; ++x) {
        *pixel++ = row[mirrored(x, tile.columns()) * tile.strides()[1]];
      }
    }
  });
  return image;
}

}  // namespace calotype::scenes
