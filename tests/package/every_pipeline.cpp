// An app that runs all five pipelines from the installed headers and libraries.
#include <calotype/clean.hpp>
#include <calotype/convolve.hpp>
#include <calotype/dic.hpp>
#include <calotype/edges.hpp>
#include <calotype/lines.hpp>

#include <cmath>
#include <cstdio>
#include <random>

namespace {

using namespace calotype;

template <class Level>
Array picture(int side, const Level& level) {
  Array image(DType::f32, {side, side});
  for (int at = 0; at < side * side; ++at)
    image.span<float>()[at] = static_cast<float>(level(at % side, at / side));
  return image;
}

/// Of sticks that all lie at one depth before a grid of cameras.
double depth_of_sticks(const Context& context, double depth) {
  constexpr int sticks = 40;
  SfmModel model{{{Camera::Model::simple_pinhole, 1000, 1000, {1000, 500, 500}}}, {}, {}};
  std::vector<Segments> segments;
  for (int view = 0; view < 9; ++view) {
    const int row = view / 3;
    const Vector3 centre{view % 3 - 1.0, row - 1.0, 0};
    model.images.push_back({.name = std::to_string(view), .centre = centre});
    const Array ends(DType::f64, {sticks, 4});
    std::minstd_rand places(1);  // NOLINT(bugprone-random-generator-seed): the same in each view
    for (int at = 0; at < 4 * sticks; ++at) {
      const double place = std::uniform_real_distribution(-3.0, 3.0)(places);
      ends.span<double>()[at] = 500 + 1000 * (place - centre[at % 2]) / depth;
    }
    segments.push_back({ends});
  }
  return LineReconstructor(context).run(model, segments).lines.at(0).pieces.at(0).from[2];
}

}  // namespace

int main() try {
  const Context context;
  const Array step = picture(40, [](int x, int) { return x < 20 ? 0 : 200; });
  std::printf("edges %.3g\n", EdgeDetector(context).run(step).edgels.at<float>(0, 0));

  Convolver pairs(context, KernelModel::fixed(2, 1, {1, 1}));
  std::printf("convolve %.3g\n", pairs.run({step}).image.at<float>(5, 19));

  const auto star = [](double flux) {
    return picture(33, [=](int x, int y) { return flux * std::exp(-std::hypot(x - 16, y - 16)); });
  };
  Cleaner cleaner(context, {.method = CleanOptions::Method::hogbom, .threshold = 1e-4});
  std::printf("clean %.3g\n", cleaner.run({star(3), star(1)}).components.at(0).flux);

  const auto speckles = [](int shift) {
    return picture(80, [=](int x, int y) {
      double sum = 0;
      for (int k = 1; k < 40; ++k)
        sum += std::sin(0.02 * k * ((x - shift) * std::cos(k) + y * std::sin(k)) + k * k);
      return sum;
    });
  };
  Correlator correlator(context, {.roi = "40,40,40,40"});
  correlator.start(speckles(0));
  std::printf("dic %.2g\n", correlator.run(speckles(2)).points.span<DicPoint>().front().u);

  std::printf("lines %.3g\n", depth_of_sticks(context, 10));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
