#include <cmath>

#include "host/cli/edges/edges.hpp"
#include "host/cli/edges/measures.hpp"
#include "host/io/picture.hpp"
#include "host/scenes/shapes.hpp"
#include "host/scenes/texture.hpp"

namespace calotype::cli {
namespace {

/// Discs that grow along a sunflower's spiral, under noise and uneven light.
Array spiral_of_discs() {
  constexpr double golden_angle = 2.399963;
  std::vector<scenes::Shape> discs;
  for (int index = 1; index <= 60; ++index) {
    const double distance = 19.5 * std::sqrt(index);
    discs.emplace_back(scenes::Disc{266 + 1.55 * distance * std::cos(index * golden_angle),
                                    177 + distance * std::sin(index * golden_angle),
                                    6 + index / 9.0});
  }
  return scenes::render(discs, 532, 354,
                        {.background = 70, .contrast = 120, .slope_x = 0.15, .noise = 8});
}

}  // namespace

Demonstration demonstrate_edges(const Context& context, const std::filesystem::path& folder) {
  const auto example = [&](const std::string& name, const View& image, const char* table,
                           const std::vector<std::string>& options, const char* title,
                           const char* caption) -> Demonstration::Example {
    const std::string stem = "edges/" + name;
    io::OutputSet input;
    io::write_png(input.add(folder / (stem + ".png")), image);
    input.commit();
    std::vector<std::string> command{"edges", stem + ".png", "-o", "edges", "--plot"};
    command.insert(command.end(), options.begin(), options.end());
    return {title, caption, command, stem + ".png", stem + ".overlay.png", stem + table};
  };
  const Array leaves = scenes::dead_leaves(532, 354);
  const Array close_up =
      scenes::render({scenes::Disc{12.3, 12.8, 8.4}, scenes::HalfPlane{30, 13, 0.35}}, 39, 26);
  const Array frame = scenes::tile_by_mirroring(leaves, 1920, 1080);
  const EdgeErrors lines = errors_on_lines(context);

  return {
      .summary =
          "Third-order edge detection: points on edges to a small part of a pixel, each with "
          "its tangent, and the ordered contours through them.",
      .figures = {{"milliseconds_1080p",
                   1e3 * time_warm_runs(detection(context, frame), 0.2).median_seconds, "ms",
                   "to find the edgels of a 1920 x 1080 frame, memory to memory"},
                  {"line_error_pixels", lines.pixels, "px",
                   "RMS error of position on clean straight edges"},
                  {"line_error_degrees", lines.degrees, "degrees",
                   "RMS error of the tangent on those edges"},
                  {"disc_error_pixels", errors_on_discs(context).pixels, "px",
                   "RMS error on clean discs of radius 10, with the curvature correction"}},
      .examples = {
          example(
              "close-up", close_up, ".edgels.csv", {"--sigma", "1.2"}, "Between the pixels",
              "Each square is one pixel. Each dot is an edgel, with a stroke along its tangent."),
          example("discs", spiral_of_discs(), ".contours.csv",
                  {"--high", "10", "--curvature-correction"}, "Closed contours for measurement",
                  "Under noise and uneven light, each disc gives one closed, ordered contour."),
          example(
              "leaves", leaves, ".edgels.csv", {"--sigma", "1.5"},
              "Every edgel of a cluttered scene",
              "Colour shows strength, from blue for the faintest edges to red for the strongest."),
          example("leaves-linked", leaves, ".contours.csv",
                  {"--sigma", "1.5", "--high", "8", "--min-length", "20"}, "The same scene, linked",
                  "Hysteresis and a least length keep the long, clear contours; each has its own "
                  "colour."),
      }};
}

}  // namespace calotype::cli
