// The workloads that the lines kernels are tuned on, and when two of their results are the same.
#include <fmt/core.h>

#include <cmath>

#include "host/cli/lines/lines.hpp"
#include "host/cli/lines/workloads.hpp"
#include "kernels/lines.hpp"

namespace calotype::cli {
namespace {

/// Rounding decides whether some segments join, so only the totals can be compared.
std::optional<std::string> disagreement(const std::vector<Array>& wanted,
                                        const std::vector<Array>& found) {
  for (const int total : {0, 1}) {
    const double ours = wanted[0].at<double>(total);
    const double theirs = found[0].at<double>(total);
    if (std::abs(ours - theirs) <= 0.01 * ours) continue;
    return fmt::format("the {} is {:g}, not {:g}", total == 0 ? "count" : "length", theirs, ours);
  }
  return {};
}

/// A few views keep a CPU's trial short. It takes them all to fill a GPU.
int views_for(const Context& context) {
  return context.device().location.is_host() ? 6 : south_views;
}

auto detection(const SegmentOptions& options) {
  return [=](const Context& context) {
    PosedPhotographs photographs = south_images();
    photographs.model = first_views(photographs.model, views_for(context));
    return segment_detection(context, in_memory(photographs), options);
  };
}

auto reconstruction(const LineOptions& options) {
  return [=](const Context& context) {
    PosedSegments scene = south_segments();
    scene.model = first_views(scene.model, views_for(context));
    scene.segments.resize(scene.model.images.size());
    return line_reconstruction(context, scene, options);
  };
}

}  // namespace

Tuning lines_tuning() {
  using enum Devices;
  const std::vector<Workload> workloads{
      {"detection", both, detection({})},
      {"shrunk-detection", both, detection({.max_side = 640})},
      {"reconstruction", both, reconstruction({})},
      {"collinearity-diffusion", both, reconstruction({.collinearity = 2, .diffusion = true})},
  };
  return {{kernels::lines}, workloads, disagreement};
}

}  // namespace calotype::cli
