// The image pairs and compute steps that the dic pipeline is timed and tuned on.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "calotype/dic.hpp"
#include "calotype/track.hpp"

#include "host/cli/common/workload.hpp"
#include "host/scenes/speckles.hpp"

namespace calotype::cli {

struct ImagePair {
  Array reference;
  Array frame;
};

/// Two files of the test data, and the synthetic pair of their size that stands in for them.
struct Sample {
  std::string reference_file;
  std::string frame_file;
  int width;
  int height;
  /// The synthetic pair's. It is the files' too for sample5, turned_plate and stretched_strip.
  scenes::Motion motion;

  bool is_real() const;
  ImagePair images() const;
};

Sample open_hole();
Sample sample5();
Sample sample14();
Sample turned_plate();
Sample stretched_strip();

/// 8-bit speckles before and after the motion, each with its own noise of one grey level.
ImagePair synthetic_pair(int width, int height, const scenes::Motion& motion);

/// The default options, on the points (first, first) + step (i, j).
DicOptions grid_options(int first, int step, int columns, int rows, int order = 1);

/// Begins a series and solves one frame.
DicField correlate(Correlator& correlator, const ImagePair& pair, const DicRegion& region = {});

/// A 33 x 33 rectangle round each of the points (first, first) + step (i, j).
std::vector<Domain> subset_rectangles(int first, int step, int columns, int rows);

inline Outcome outcome_of(const DicField& field) {
  Outcome outcome{field.report, {field.points, field.status}};
  if (!field.curvatures.empty()) outcome.arrays.push_back(field.curvatures);
  return outcome;
}
/// Its arrays are laid out as a field's: (x, y, u, v) of each sector, and the error codes.
Outcome outcome_of(const TrackedFrame& frame);

/// Each run of these two begins a series and solves a frame, from host memory to host memory.
std::function<Compute(const Context&)> correlation(const Sample& sample, const DicOptions& options);
std::function<Compute(const Context&)> tracking(const Sample& sample,
                                                const std::vector<Domain>& domains,
                                                const TrackOptions& options);

}  // namespace calotype::cli
