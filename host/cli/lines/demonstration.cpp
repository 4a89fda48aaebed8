#include <fmt/core.h>

#include "host/cli/lines/lines.hpp"
#include "host/cli/lines/workloads.hpp"
#include "host/io/lines/write_colmap.hpp"
#include "host/io/picture.hpp"
#include "host/scenes/block_score.hpp"

namespace calotype::cli {
namespace {

constexpr scenes::BlockStyle small_block{.views = 24, .scale = 0.625};

std::vector<Demonstration::Figure> figures(const Context& context, const scenes::BlockScene& scene,
                                           const PosedPhotographs& photographs) {
  const Timing timing = time_warm_runs(detection_and_reconstruction(context, photographs), 0);
  const scenes::BlockScore score =
      scenes::score_block(scene, lines_from(context, photographs).lines, {0.01});
  const Camera& camera = scene.model().cameras[0];
  return {{"milliseconds", 1e3 * timing.median_seconds, "ms",
           fmt::format("from {} images of {} x {} to 3D lines, memory to memory", small_block.views,
                       camera.width, camera.height)},
          {"precision_percent", score.precision[0], "%",
           "of the lines' length is within 10 mm of a true edge; a pixel is about 22 mm"},
          {"recall_percent", score.recall[0], "%",
           "of the true edges that three images see is within 10 mm of a line"},
          {"error_millimetres", 1e3 * score.median_error, "mm",
           "median distance from the true edges, on a building 12 m long"}};
}

}  // namespace

Demonstration demonstrate_lines(const Context& context, const std::filesystem::path& folder) {
  const scenes::BlockScene scene(small_block);
  const PosedPhotographs photographs = in_memory(photographs_of(scene));

  const std::string images = "lines/images";
  const std::string model = "lines/model";
  io::OutputSet files;
  for (int view = 0; view < small_block.views; ++view) {
    io::write_png(files.add(folder / images / scene.model().images[view].name),
                  photographs.load(view));
  }
  io::write_colmap_text(files, folder / model, scene.model());
  files.commit();

  const std::string photograph = images + "/02.png";
  return {
      .summary = "3D line segments of a building, from photographs and their poses.",
      .figures = figures(context, scene, photographs),
      .examples = {{"Segments",
                    "The straight edges of one of the photographs.",
                    {"segments", photograph, "-o", "lines/segments", "--plot"},
                    photograph,
                    "lines/segments/02.segments.png",
                    "lines/segments/02.segments.csv"},
                   {"3D lines",
                    "From all the photographs and a COLMAP model, seen from a new viewpoint.",
                    {"lines", "--model", model, "--images", images, "-o", "lines/block", "--plot"},
                    model + "/cameras.txt",
                    "lines/block/lines.view.png",
                    "lines/block/lines.obj"}}};
}

}  // namespace calotype::cli
