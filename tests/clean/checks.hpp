// What the tests of CLEAN share.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <vector>

#include "calotype/clean.hpp"

#include "host/io/fits/file.hpp"
#include "host/scenes/radio_field.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/reports.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {

using Method = CleanOptions::Method;

inline Array filled_plane(std::int64_t width, std::int64_t height, float value) {
  Array plane(DType::f32, {height, width});
  std::ranges::fill(plane.span<float>(), value);
  return plane;
}

inline Array radio_image(const std::string& name) {
  ThreadPool alone(1);
  const io::fits::File file(test_data("clean/" + name));
  return file.read_plane(file.image(), 0, alone);
}

/// dirty - model * PSF at one pixel, in double. The PSF's peak is its middle pixel.
inline double true_residual(const View& dirty, const View& psf, const View& model, std::int64_t x,
                            std::int64_t y) {
  const std::int64_t column = psf.columns() / 2 + x;
  const std::int64_t row = psf.rows() / 2 + y;
  double sum = 0;
  for (auto v = std::max<std::int64_t>(row - psf.rows() + 1, 0);
       v < std::min(row + 1, model.rows()); ++v) {
    const float* const fluxes = &model.at<float>(v);
    const float* const taps = &psf.at<float>(row - v);
    for (auto u = std::max<std::int64_t>(column - psf.columns() + 1, 0),
              end = std::min(column + 1, model.columns());
         u < end; ++u) {
      sum += static_cast<double>(fluxes[u]) * taps[column - u];
    }
  }
  return dirty.at<float>(y, x) - sum / psf.at<float>(psf.rows() / 2, psf.columns() / 2);
}

/// The worst of some 150 pixels, over the dirty image's peak. A blank must be one in both.
inline double residual_error(const CleanInput& input, const Cleaned& result) {
  const std::int64_t width = input.dirty.columns();
  double worst = 0;
  double peak = 0;
  for (std::int64_t pixel = 0; pixel < input.dirty.size(); ++pixel) {
    peak = std::fmax(peak, std::abs(input.dirty.at<float>(pixel / width, pixel % width)));
    if (pixel % (input.dirty.size() / 150 | 1) != 0) continue;
    const double truth =
        true_residual(input.dirty, input.psf, result.model, pixel % width, pixel / width);
    const double found = result.residual.at<float>(pixel / width, pixel % width);
    if (std::isnan(truth) != std::isnan(found)) return INFINITY;
    worst = std::fmax(worst, std::abs(found - truth));
  }
  return worst / peak;
}

inline double largest_difference(const View& a, const View& b) {
  double worst = 0;
  for (std::int64_t y = 0; y < a.rows(); ++y) {
    for (std::int64_t x = 0; x < a.columns(); ++x) {
      const double difference = std::abs(a.at<float>(y, x) - b.at<float>(y, x));
      worst = std::isnan(difference) ? INFINITY : std::max(worst, difference);
    }
  }
  return worst;
}

}  // namespace calotype::test
