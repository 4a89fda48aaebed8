#include "host/scenes/radio_field.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "runtime/fft/fft.hpp"

namespace calotype::scenes {
namespace {

/// splitmix64, so that other programs can make the same field.
class Draws {
 public:
  double operator()() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return static_cast<double>((z ^ (z >> 31)) >> 11) * 0x1p-53;
  }

 private:
  std::uint64_t state_ = 1;
};

std::int64_t wrapped(std::int64_t index, std::int64_t size) { return (index % size + size) % size; }

/// 1 in each cell of the grid that a baseline passes through.
std::vector<std::uint8_t> coverage(std::int64_t side, Draws& draw) {
  const std::int64_t grid = 2 * side;
  std::vector<std::pair<double, double>> antennas(64);
  for (auto& antenna : antennas) {
    const double radius = std::pow(draw(), 2);
    const double angle = 2 * std::numbers::pi * draw();
    antenna = {radius * std::cos(angle), radius * std::sin(angle)};
  }
  std::vector<std::uint8_t> cells(grid * grid);
  for (std::int64_t k = 0; k < side; ++k) {
    const double cosine = std::cos(2.0 * k / side - 1);
    const double sine = std::sin(2.0 * k / side - 1);
    for (const auto& a : antennas) {
      for (const auto& b : antennas) {
        const double bx = a.first - b.first;
        const double by = a.second - b.second;
        cells[wrapped(std::llround(0.075 * grid * (bx * sine + by * cosine)), grid) * grid +
              wrapped(std::llround(0.1 * grid * (bx * cosine - by * sine)), grid)] = 1;
      }
    }
  }
  cells[0] = 0;
  return cells;
}

void add_sources(const View& sky, std::int64_t side, Draws& draw) {
  const auto place = [&] { return side / 4 + static_cast<std::int64_t>(draw() * side / 2); };
  for (std::int64_t n = 0; n < side / 4; ++n) {
    const std::int64_t x = place();
    const std::int64_t y = place();
    sky.at<float>(y, x) += static_cast<float>(0.01 / (draw() + 0.01));
  }
  for (std::int64_t n = 0; n < side / 64; ++n) {
    const std::int64_t x = place();
    const std::int64_t y = place();
    const double sigma = 2 * std::pow(16, draw());
    const double peak = 0.2 * sigma * (0.5 + draw()) / (2 * std::numbers::pi * sigma * sigma);
    const auto reach = static_cast<int>(std::ceil(5 * sigma));
    for (int v = -reach; v <= reach; ++v) {
      for (int u = -reach; u <= reach; ++u) {
        sky.at<float>(wrapped(y + v, sky.rows()), wrapped(x + u, sky.rows())) +=
            static_cast<float>(peak * std::exp(-(u * u + v * v) / (2 * sigma * sigma)));
      }
    }
  }
}

}  // namespace

View RadioField::psf() const {
  const std::int64_t side = dirty.rows();
  return double_psf.slice(0, side / 2, side / 2 + side).slice(1, side / 2, side / 2 + side);
}

RadioField radio_field(std::int64_t side) {
  const Context context;
  const std::int64_t grid = 2 * side;
  const auto corner = [&](const View& plane) {
    return context.copy_to_host(plane.slice(0, 0, side).slice(1, 0, side));
  };
  Draws draw;
  const std::vector<std::uint8_t> cells = coverage(side, draw);
  const auto count = static_cast<double>(std::ranges::count(cells, 1));
  const Array plane(DType::f32, {grid, grid});
  std::ranges::fill(plane.span<float>(), 0);
  add_sources(plane, side, draw);
  RadioField field{{}, Array(DType::f32, {grid, grid}), corner(plane)};
  const double noise = 2e-4 * std::sqrt(12 * count) / grid;
  for (float& pixel : plane.span<float>()) pixel += static_cast<float>(noise * (draw() - 0.5));

  const std::unique_ptr<Fft> fft = Fft::make(context.engine(), grid, grid);
  const Array spectrum(DType::f32, {grid, side + 1, 2});
  const auto observe = [&](const View& sky, const View& image) {
    fft->forward(sky, grid, spectrum);
    auto* part = spectrum.pointer<float>();
    for (std::int64_t v = 0; v < grid; ++v) {
      for (std::int64_t u = 0; u < 2 * (side + 1); ++u)
        *part++ *= static_cast<float>(cells[v * grid + u / 2] / count);
    }
    fft->inverse(spectrum, 0, grid, image);
  };
  observe(plane, plane);
  field.dirty = corner(plane);
  std::ranges::fill(plane.span<float>(), 0);
  plane.at<float>(side, side) = 1;
  observe(plane, field.double_psf);
  return field;
}

}  // namespace calotype::scenes
