// Digital image correlation: the displacement of a speckled surface through a series of frames.
//
// Pixel centres are at integers and y points down. With f the reference and g a frame,
// g(x + u(x)) = f(x), and results sit on the reference's coordinates.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/array.hpp"
#include "calotype/context.hpp"
#include "calotype/error.hpp"
#include "calotype/option.hpp"
#include "calotype/report.hpp"

namespace calotype {

struct DicOptions {
  enum class Spline { cubic, quintic };
  /// `exact` solves each subset alone. `shared` warps the frame once for all the subsets of a grid,
  /// and hands those that it cannot settle to `exact`. `automatic` takes the faster.
  enum class Engine { automatic, exact, shared };
  /// What a frame is matched with: the first image until the match decays, always the first, or
  /// always the frame before. Results are the total motion since the first image in each case.
  enum class Reference { automatic, first, previous };

  /// The side of a subset in pixels. Larger ones have less noise, and blur the field more.
  int subset = 33;
  int step = 8;
  /// 1 lets a subset deform affinely. 2 lets it bend: finer detail, more noise.
  int order = 1;
  /// "X0,Y0,X1,Y1": the grid starts at (X0, Y0) and includes X1 and Y1. Empty: all that fits.
  std::string roi = {};
  /// The quintic has a third of the cubic's bias.
  Spline spline = Spline::quintic;
  /// The sigma of a Gaussian blur of both images. It trades bias for noise.
  double prefilter = 0;
  /// A subset has converged when a step moves it by less than this many pixels.
  double tolerance = 1e-3;
  int iterations = 30;
  double min_zncc = 0.9;
  Reference reference = Reference::automatic;
  Engine engine = Engine::automatic;
};

std::vector<Option> describe(DicOptions& options);

enum class DicStatus : std::uint8_t {
  ok,
  masked,           ///< The point, or most of its subset, is off the mask.
  outside,          ///< The subset leaves the reference or the frame.
  flat,             ///< Too little pattern.
  one_directional,  ///< Stripes or a lone edge, along which the subset could slide.
  not_converged,
  low_correlation,  ///< No match was found, or it is too poor to trust.
  lost,             ///< It had no match in a frame that then became the reference.
};
inline constexpr int dic_status_count = 8;

/// The enumerator's name.
std::string_view name_of(DicStatus status);

/// One row of DicField::points. Unless the status is ok, all but x, y and zncc is NaN.
struct DicPoint {
  using Scalar = float;
  float x, y;
  float u, v;
  float ux, uy, vx, vy;
  float zncc;              ///< NaN where no match was tried.
  float sigma_u, sigma_v;  ///< Standard uncertainties from the noise of the images, in pixels.
};

/// Point number `row * columns + column` is at (left + column * step, top + row * step).
struct DicGrid {
  int left = 0;
  int top = 0;
  int step = 1;
  int columns = 0;
  int rows = 0;

  bool operator==(const DicGrid&) const = default;
};

/// The result for one frame. Its arrays lie where the frame lay, on the host or the device.
struct DicField {
  std::optional<DicGrid> grid = {};  ///< None for listed points.
  Array points = {};                 ///< n x 11 f32: see DicPoint.
  Array status = {};                 ///< n u8: see DicStatus.
  Array curvatures = {};             ///< Order 2 only. n x 6 f32: uxx, uxy, uyy, vxx, vxy, vyy.
  /// Counts "points" and each status by name; "reference_frame" is 0 for the first image, or k for
  /// the k-th frame. The word "engine" is the one that was used.
  Report report = {};
};

/// Where to measure.
struct DicRegion {
  /// The reference's size, and 0 off the specimen. Subsets use only pixels that lie two or more
  /// pixels within it.
  View mask = {};
  /// n x 2 (x, y), f32 or f64, in place of a grid. They need not be whole numbers.
  View points = {};
};

/// Follows one series at a time. Images are grey, or colour that is taken as its luma, of any type.
class Correlator {
 public:
  explicit Correlator(const Context& context, const DicOptions& options = {});
  Correlator(Correlator&&) noexcept;
  Correlator& operator=(Correlator&&) noexcept;
  ~Correlator();

  /// Begins a series. Keeps no pointer into its arguments. Throws if the region has no point.
  void start(const View& reference, const DicRegion& region = {});
  /// The next frame of the series. Waits for the stream. A frame that throws leaves the series as
  /// it was.
  DicField run(const View& frame, const Progress& progress = {});
  /// Follows the motion through the next frame, without solving its points. Later frames get the
  /// same bytes as after `run`, so devices can share a series, and a series can resume.
  void skip(const View& frame);

  const DicOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace calotype
