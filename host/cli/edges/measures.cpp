#include "host/cli/edges/measures.hpp"

#include <cmath>
#include <numbers>

#include "host/cli/edges/edges.hpp"
#include "host/scenes/shapes.hpp"

namespace calotype::cli {
namespace {

template <class MakeShape>
EdgeErrors errors_on(EdgeDetector detector, int cases, const MakeShape& make_shape) {
  constexpr double scored_radius = 45;  // Clear of the border, where mirroring bends a line.
  constexpr double capture = 1.5;
  double distances = 0;
  double angles = 0;
  double count = 0;
  for (int k = 0; k < cases; ++k) {
    const auto shape = make_shape(k);
    const Edges edges =
        detector.run(scenes::render({shape}, scenes::accuracy_size, scenes::accuracy_size));
    for (const auto& [x, y, theta, strength] : edges.edgels.span<Edgel>()) {
      const double distance = scenes::signed_distance(shape, x, y);
      if (std::abs(distance) > capture || std::hypot(x - shape.x, y - shape.y) > scored_radius)
        continue;
      const double angle =
          std::remainder(theta - scenes::tangent_angle(shape, x, y), 2 * std::numbers::pi);
      distances += distance * distance;
      angles += angle * angle;
      ++count;
    }
  }
  return {std::sqrt(distances / count), std::sqrt(angles / count) * 180 / std::numbers::pi};
}

}  // namespace

EdgeErrors errors_on_lines(const Context& context) {
  return errors_on(EdgeDetector(context), 24, scenes::accuracy_line);
}

EdgeErrors errors_on_discs(const Context& context) {
  return errors_on(EdgeDetector(context, {.curvature_correction = true}), 12,
                   [](int k) { return scenes::accuracy_disc(k, 10); });
}

Compute detection(const Context& context, const Array& image, const EdgeOptions& options) {
  return
      [=, detector = std::make_shared<EdgeDetector>(context, options)](const Progress& progress) {
        const Edges edges = detector->run(image, {.progress = progress});
        context.synchronize();
        return outcome_of(edges);
      };
}

}  // namespace calotype::cli
