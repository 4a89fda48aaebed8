#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "calotype/array.hpp"
#include "calotype/context.hpp"
#include "calotype/error.hpp"
#include "calotype/option.hpp"
#include "calotype/report.hpp"

namespace calotype {

/// The range and the one-line help of each field are in `describe`, and in `calotype edges --help`.
struct EdgeOptions {
  enum class Method { standard, toed };
  enum class Input { image, probability };
  enum class Colour { luma, channels };
  enum class Precision { float32, float64 };
  enum class CurveletStyle { both, forward, backward, centred };

  /// Larger resists noise; smaller separates close edges and follows tight curves.
  double sigma = 2;
  /// In input units per pixel. Unset: 2 for an image, 0.2 for a probability map.
  std::optional<double> threshold = {};
  /// Nodes per pixel along each axis. Edgels lie about 1 / grid apart; time grows as its square.
  int grid = 2;
  /// `toed` is the original detector to the letter, with its offset of -0.5 and its blind frame.
  Method method = Method::standard;
  /// A probability map is thinned at whole pixels, whatever `grid` says, and has no polarity.
  Input input = Input::image;
  /// `channels` also finds edges of equal brightness, at about three times the cost.
  Colour colour = Colour::luma;
  /// Of the results. With float, an image whose level dwarfs the threshold is computed in double.
  Precision precision = Precision::float32;
  /// Removes the pull of smoothing towards a curve's centre, and adds a quarter to the noise.
  bool curvature_correction = false;
  /// The optics' own blur, which the curvature correction then undoes too.
  double optical_sigma = 0;
  bool maps = false;

  bool contours = false;
  /// Hysteresis. This and `min_length` imply `contours`, and drop the edgels of rejected contours.
  std::optional<double> high = {};
  double min_length = 0;

  bool curvelets = false;
  CurveletStyle curvelet_style = CurveletStyle::both;
  double curvelet_radius = 3.5;
  double curvelet_position_tolerance = 0.4;
  double curvelet_angle_tolerance = 15;
  double curvelet_max_curvature = 0.3;
  int curvelet_members = 4;
};

std::vector<Option> describe(EdgeOptions& options);

/// A point on an edge. Pixel centres are at integers and y points down. The tangent is
/// (cos theta, sin theta), with the bright side on its right as the image is displayed.
template <class Real>
struct BasicEdgel {
  using Scalar = Real;
  Real x;
  Real y;
  Real theta;     ///< Radians, -pi to pi; 0 to pi from a probability map.
  Real strength;  ///< Gradient magnitude in input units per pixel, or probability.
};
using Edgel = BasicEdgel<float>;

/// Ordered chains of edgels. Contour c is members[starts[c]] up to members[starts[c + 1]].
struct Contours {
  Array members;  ///< i32: rows of Edges::edgels. A closed contour does not repeat its first.
  Array starts;   ///< i32: one more than there are contours.
  Array closed;   ///< u8: 1 for a loop.

  std::int64_t size() const { return closed.size(); }
};

/// The arc that fits one curvelet.
template <class Real>
struct BasicCurveletFit {
  using Scalar = Real;
  Real forward;  ///< 1 if the members lie ahead of the anchor, else 0.
  Real max_curvature;
  Real min_curvature;
  Real anchor_theta;
  Real x;
  Real y;
  Real theta;  ///< 0 to 2 pi.
  Real curvature;
  Real length;
  Real quality;
};
using CurveletFit = BasicCurveletFit<float>;

/// Groups of nearby edgels that lie on one circular arc, ordered by their anchor.
struct Curvelets {
  Array members;  ///< i32, n x (1 + curvelet_members): the anchor, then the chain; -1 pads.
  Array fits;     ///< n x 10 in the edgels' type: rows of BasicCurveletFit.

  std::int64_t size() const { return fits.rows(); }
};

/// Values at every node, (grid * height) x (grid * width). Node (u, v) lies at (u, v) / grid.
/// They show the detection itself, before any mask or hysteresis.
struct EdgeMaps {
  Array gradient_x;
  Array gradient_y;
  Array magnitude;
  Array orientation;  ///< The third-order tangent angle.
  Array edgel_x;      ///< The position of the node's edgel; NaN where it has none.
  Array edgel_y;
};

/// The arrays lie where the input lay: on the host for host input, else on the GPU.
struct Edges {
  std::int64_t width = 0;
  std::int64_t height = 0;
  Array edgels = {};  ///< n x 4, f32 or f64, in raster order: `edgels.span<Edgel>()`.
  Contours contours = {};
  Curvelets curvelets = {};
  EdgeMaps maps = {};
  Report report = {};
};

/// What one run may take besides its image. Views have the image's rows and columns.
struct EdgeExtras {
  /// Keeps the edgels whose nearest pixel is not zero here. It creates no edges of its own.
  View mask = {};
  /// For a probability map: the angle of the normal, in radians from the x axis towards y.
  View orientation = {};
  Progress progress = {};
};

/// Third-order subpixel edge detection (Tamrakar and Kimia, ICCV 2007). Plan once, run many times.
class EdgeDetector {
 public:
  explicit EdgeDetector(const Context& context, const EdgeOptions& options = {});
  EdgeDetector(EdgeDetector&&) noexcept;
  EdgeDetector& operator=(EdgeDetector&&) noexcept;
  ~EdgeDetector();

  /// `image` is rows x columns, or rows x columns x channels (grey, grey and alpha, RGB or RGBA),
  /// of any type, with at most 65,536 pixels a side. On a GPU this waits for the stream only to
  /// learn counts: of edgels, contours and curvelets, and of very bright pixels if the type has
  /// any.
  Edges run(const View& image, const EdgeExtras& extras = {});

  /// Contours and curvelets, as the options ask, of an n x 4 list of edgels found earlier.
  Edges group(const View& edgels, std::int64_t width, std::int64_t height);

  const EdgeOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace calotype
