// The scenes and compute steps that the lines pipeline is timed and tuned on.
#pragma once

#include <functional>
#include <vector>

#include "calotype/lines.hpp"

#include "host/cli/common/workload.hpp"
#include "host/scenes/block_scene.hpp"

namespace calotype::cli {

struct PosedPhotographs {
  SfmModel model;
  /// Decodes or renders the model's image of that index. Several threads may call it at a time.
  std::function<Array(int)> load;
};

struct PosedSegments {
  SfmModel model;
  std::vector<Segments> segments;
};

inline constexpr int south_views = 26;

/// Whether CALOTYPE_TEST_DATA has the South Building set. If not, the block scene stands in for
/// the next two, at their sizes.
bool has_south_building();
/// 26 JPEG files of 1024 x 768, with a radial camera.
PosedPhotographs south_images();
/// Line3D++'s 75,734 segments of those views at 3072 x 2304, with a pinhole camera.
PosedSegments south_segments();
PosedPhotographs photographs_of(const scenes::BlockScene& scene);

/// Loads the images now, and keeps them.
PosedPhotographs in_memory(const PosedPhotographs& photographs);
/// Without the later images, and without their part in the points.
SfmModel first_views(SfmModel model, int count);
/// One model with so many copies of the scene, too far apart to see each other.
PosedSegments far_copies(const PosedSegments& scene, int copies);

std::vector<Segments> detect_segments(SegmentDetector& detector,
                                      const PosedPhotographs& photographs);
/// Both stages, with the default options.
Lines lines_from(const Context& context, const PosedPhotographs& photographs);

/// Each run of these three is from host memory to host memory. Its one array holds two f64: the
/// number of segments or lines, and their whole length.
Compute segment_detection(const Context& context, const PosedPhotographs& photographs,
                          const SegmentOptions& options = {});
Compute line_reconstruction(const Context& context, const PosedSegments& scene,
                            const LineOptions& options = {});
Compute detection_and_reconstruction(const Context& context, const PosedPhotographs& photographs);

/// The entry of that name among a report's figures or seconds; NaN if there is none.
double entry_of(const std::vector<Report::Entry<double>>& entries, std::string_view name);

}  // namespace calotype::cli
