// Virtual extensometers and gauges against the frame number.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calotype/strain.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

/// What the instruments show in one frame.
struct Readings {
  std::string frame;
  std::vector<Extension> extensometers;
  std::vector<StrainPoint> gauges;
};

struct GaugeHistory {
  std::vector<Readings> frames;  ///< The reference is first.
  std::string measure;
  std::optional<double> mm_per_pixel;
};

/// A row for each frame. Rotations run on past 180 degrees.
void write_history_csv(OutputFile& file, const GaugeHistory& history);
void write_history_picture(OutputFile& file, const GaugeHistory& history);

}  // namespace calotype::io
