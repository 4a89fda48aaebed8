// Strain from a displacement field, and virtual extensometers and gauges.
#pragma once

#include <memory>
#include <vector>

#include "calotype/dic.hpp"

namespace calotype {

struct StrainOptions {
  /// With D = I + grad u: Green-Lagrange (D'D - I) / 2, small strain sym(grad u), Hencky
  /// ln(D'D) / 2, and Euler-Almansi (I - (DD')^-1) / 2. Only small strain mistakes rotation.
  enum class Measure { green, small, hencky, almansi };

  /// Planes are fitted to u and v over this many points a side; odd. For listed points the window
  /// is as many times their median spacing.
  int window = 5;
  Measure measure = Measure::green;
};

std::vector<Option> describe(StrainOptions& options);

/// One row of StrainField::points. All but x and y is NaN where the point is not valid, or too few
/// of its neighbours are. Angles are in degrees, and turn +x towards +y.
struct StrainPoint {
  using Scalar = float;
  float x, y;
  float exx, eyy, exy;  ///< exy is the tensor shear, half the engineering shear.
  float e1, e2;         ///< Principal values, e1 >= e2.
  float angle;          ///< Of e1's axis.
  float rotation;       ///< Of the material, from -180 to 180.
};

struct StrainField {
  Array points = {};  ///< n x 9 f32, where the field's arrays lay: see StrainPoint.
  /// Counts "points" and "valid". The figure "spacing" is the distance between points in pixels.
  Report report = {};
};

class StrainCalculator {
 public:
  explicit StrainCalculator(const Context& context, const StrainOptions& options = {});
  StrainCalculator(StrainCalculator&&) noexcept;
  StrainCalculator& operator=(StrainCalculator&&) noexcept;
  ~StrainCalculator();

  /// Reads the field's grid, status, and x, y, u and v. Waits for the stream.
  StrainField run(const DicField& field);

  const StrainOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

/// Two places on the reference, in pixels: an extensometer's ends, or a gauge's opposite corners.
struct Gauge {
  double x0, y0, x1, y1;
};

struct Extension {
  double length;  ///< In the frame, in pixels.
  double change;  ///< Since the reference, in pixels.
  double strain;  ///< The change over the first length.
};

/// Of a field on the host. NaN unless each end has a valid point within 1.5 spacings. Throws if the
/// ends coincide.
Extension extension_of(const DicField& field, const Gauge& ends);

/// The mean strain tensor of the valid points within a rectangle, with its principal values and
/// the mean rotation, at the rectangle's centre. Of a field on the host; NaN if there is no point.
StrainPoint mean_strain(const StrainField& field, const Gauge& corners);

}  // namespace calotype
