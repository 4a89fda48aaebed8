// 3D line segments from posed photographs: a detector of 2D segments, and their reconstruction.
// Pixels are in COLMAP's frame: the centre of the first is (0.5, 0.5). Results are on the host.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "calotype/array.hpp"
#include "calotype/context.hpp"
#include "calotype/error.hpp"
#include "calotype/option.hpp"
#include "calotype/report.hpp"
#include "calotype/sfm_model.hpp"

namespace calotype {

struct SegmentOptions {
  /// A larger image is shrunk to this for detection. Results stay in its own pixels.
  std::optional<int> max_side = {};
  /// The longest are kept.
  int max_segments = 3000;
  /// The least gradient, in grey levels of 255 a pixel. Images that are not 8-bit are scaled so
  /// that their range is 255, or their level if that range is only noise.
  double threshold = 1.5;
  /// In pixels. Unset: 0.005 of the diagonal, and at least 8 pixels of the image as it is searched.
  std::optional<double> min_length = {};
};

std::vector<Option> describe(SegmentOptions& options);

/// The straight edges of one photograph.
struct Segments {
  /// n x 4 (x1, y1, x2, y2) on the host, f32 or f64, in the photograph as it is stored. A segment's
  /// id is its row. The detector's are f32, longest first, and have the brighter side on their left
  /// as seen on screen.
  Array ends = {};
  /// The photograph's. 0 stands for its camera's.
  std::int64_t width = 0;
  std::int64_t height = 0;
  Report report = {};  ///< The detector's. It counts "pieces" and "segments".

  std::int64_t size() const { return ends.size() / 4; }
};

class SegmentDetector {
 public:
  struct Photograph {
    /// Grey or colour, of any type. Leave it empty to get no segments.
    Array image;
    /// Edges that it shows bent are followed. It is resized to the image if need be. May be null.
    const Camera* camera = nullptr;
  };
  /// Called once for each index, from several of the context's threads at a time.
  using Loader = std::function<Photograph(std::int64_t index)>;

  explicit SegmentDetector(const Context& context, const SegmentOptions& options = {});
  SegmentDetector(SegmentDetector&&) noexcept;
  SegmentDetector& operator=(SegmentDetector&&) noexcept;
  ~SegmentDetector();

  /// Waits for the stream.
  Segments run(const View& image, const Camera* camera = nullptr);
  /// The same results, with loading and detection spread over the threads, each of which holds one
  /// image at a time.
  std::vector<Segments> run(std::int64_t count, const Loader& load, const Progress& progress = {});

  const SegmentOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

struct LineOptions {
  /// The images that each is matched with.
  int neighbours = 10;
  /// The least overlap of two segments between their epipolar lines, over their union.
  double min_overlap = 0.25;
  /// The best overlaps kept for a segment in each neighbour. 0 keeps the most there can be, 48.
  int knn = 10;
  /// How far poses and segments may be out, in pixels; if negative, in the model's units at
  /// `scene_depth`. Raise it for loose poses. The final tolerance comes from the residuals.
  double sigma_p = 2.5;
  /// The same for a line's direction, in degrees.
  double sigma_a = 10;
  /// For a negative sigma_p. Unset: the median distance of the model's points.
  std::optional<double> scene_depth = {};
  /// More views give fewer and surer lines.
  int min_views = 3;
  /// Also links segments of one image that are collinear within this many pixels.
  std::optional<double> collinearity = {};
  /// Sharpens the affinity graph by replicator dynamics before it is clustered.
  bool diffusion = false;
  /// Fits each line to its 2D segments, and then looks for it in further images.
  bool refine = true;
  /// The segments are in the pixels of undistorted(camera), not of the photographs.
  bool undistorted_segments = false;
};

std::vector<Option> describe(LineOptions& options);

/// One straight line of the scene.
struct Line3d {
  struct Piece {
    Vector3 from, to;
  };
  struct Support {
    int image;    ///< An index into SfmModel::images.
    int segment;  ///< A row of that image's Segments::ends.
    /// x1, y1, x2, y2 in the pixels of undistorted(camera), at the photograph's size.
    std::array<double, 4> undistorted;
  };

  /// The stretches that enough images see, in order along it, in the model's frame.
  std::vector<Piece> pieces;
  std::vector<Support> supports;
};

struct Lines {
  std::vector<Line3d> lines;
  /// Counts each stage's yield. Figures: "length" in the model's units; "median_px" and "rms_px",
  /// the distances of the supports' ends from their projected lines; "tolerance_px"; and
  /// "sfm_error_px" if the model knows it. With no line, the word "emptied" names the stage, and a
  /// warning says what to try.
  Report report;
};

class LineReconstructor {
 public:
  explicit LineReconstructor(const Context& context, const LineOptions& options = {});
  LineReconstructor(LineReconstructor&&) noexcept;
  LineReconstructor& operator=(LineReconstructor&&) noexcept;
  ~LineReconstructor();

  /// `segments` has an entry for each of the model's images, of at most 65,535 rows. Rows of no
  /// length or with a NaN are ignored. The result depends on neither the images' ids nor their
  /// order.
  Lines run(const SfmModel& model, std::span<const Segments> segments,
            const Progress& progress = {});

  const LineOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace calotype
