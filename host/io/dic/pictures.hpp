// Displacement and strain as coloured maps over the reference, and histories as curves.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "calotype/domain.hpp"
#include "calotype/strain.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

struct ScalarMap {
  std::string title;          ///< With the unit.
  std::vector<float> values;  ///< One for each place. NaN leaves the image bare.
};

/// A PNG with a panel and a colour bar for each map. Each place is a square of `side` pixels. An
/// empty `image` gives a black ground.
void write_maps(OutputFile& file, const View& image, std::span<const Point2> places, double side,
                std::span<const ScalarMap> maps);

/// u and v, in millimetres if there is a scale, and the ZNCC. The field is on the host.
void write_displacement_picture(OutputFile& file, const DicField& field, const View& reference,
                                std::optional<double> mm_per_pixel = {});

/// exx, eyy and exy in per cent. The field is on the host.
void write_strain_picture(OutputFile& file, const StrainField& field, const View& reference,
                          std::string_view measure);

/// The distance between the points, from the field's report.
double spacing_of(const StrainField& field);

struct Curve {
  std::string name;
  std::vector<double> values;  ///< One for each frame, from frame 0. NaN leaves a gap.
};

/// A PNG of the curves against the frame number.
void write_curves(OutputFile& file, const std::string& title, std::span<const Curve> curves);

}  // namespace calotype::io
