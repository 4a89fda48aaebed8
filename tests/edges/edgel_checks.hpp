// Making test images, and comparing lists of edgels.
#pragma once

#include <string>
#include <vector>

#include "calotype/edges.hpp"

#include "tests/edges/reference.hpp"
#include "tests/support/devices.hpp"

namespace calotype::test {

template <class T, class Level>
Array image_of(std::int64_t width, std::int64_t height, const Level& level) {
  Array image(dtype_of<T>(), {height, width});
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) image.at<T>(y, x) = static_cast<T>(level(x, y));
  }
  return image;
}

/// One of the test data's 8-bit PGM files.
Array test_photograph(const std::string& name);

std::vector<ExactEdgel> widened(const View& edgels);
/// The bytes of a packed host array.
std::string bytes_of(const View& array);

double angle_between(double a, double b);
double percentile(std::vector<double> values, double part);

/// How far each wanted edgel is from the nearest one found, if one lies within 0.05 px.
struct Comparison {
  Comparison(const std::vector<ExactEdgel>& found, const std::vector<ExactEdgel>& wanted);

  /// Of the longer list, the part that has a partner.
  double matched = 0;
  std::vector<double> distances;
  std::vector<double> angles;
  std::vector<double> relative_strengths;
};

class EdgesTest : public OnEachBackend {
 protected:
  std::vector<ExactEdgel> detect(const View& image, const EdgeOptions& options = {},
                                 const EdgeExtras& extras = {}) {
    return widened(EdgeDetector(context, options).run(image, extras).edgels);
  }
};

}  // namespace calotype::test
