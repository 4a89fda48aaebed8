#include "host/io/dic/gauge_history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/io/dic/pictures.hpp"

namespace calotype::io {
namespace {

void unwrap_degrees(std::vector<double>& angles) {
  double last = 0;
  for (double& angle : angles) {
    if (std::isfinite(angle)) last = angle = last + std::remainder(angle - last, 360);
  }
}

std::vector<Curve> columns_of(const GaugeHistory& history) {
  std::vector<Curve> columns;
  const auto add = [&](std::string name, const auto& reading) {
    columns.push_back({std::move(name), std::vector<double>(history.frames.size())});
    std::ranges::transform(history.frames, columns.back().values.begin(), reading);
  };
  for (std::size_t index = 0; index < history.frames[0].extensometers.size(); ++index) {
    const auto add_part = [&](const char* name, double Extension::* part, double factor) {
      add(fmt::format("extensometer{}_{}", index + 1, name),
          [&](const Readings& frame) { return factor * frame.extensometers[index].*part; });
    };
    add_part("length", &Extension::length, 1);
    add_part("change", &Extension::change, 1);
    add_part("strain", &Extension::strain, 1);
    if (!history.mm_per_pixel) continue;
    add_part("length_mm", &Extension::length, *history.mm_per_pixel);
    add_part("change_mm", &Extension::change, *history.mm_per_pixel);
  }
  for (std::size_t index = 0; index < history.frames[0].gauges.size(); ++index) {
    const auto add_part = [&](const char* name, float StrainPoint::* part) {
      add(fmt::format("gauge{}_{}", index + 1, name),
          [&](const Readings& frame) { return frame.gauges[index].*part; });
    };
    add_part("exx", &StrainPoint::exx);
    add_part("eyy", &StrainPoint::eyy);
    add_part("exy", &StrainPoint::exy);
    add_part("e1", &StrainPoint::e1);
    add_part("e2", &StrainPoint::e2);
    add_part("angle", &StrainPoint::angle);
    add_part("rotation", &StrainPoint::rotation);
    unwrap_degrees(columns.back().values);
  }
  return columns;
}

std::string as_cell(const std::string& name) {
  if (name.find_first_of(",\"\r\n") == std::string::npos) return name;
  std::string cell = "\"";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

void write_history_csv(OutputFile& file, const GaugeHistory& history) {
  const std::vector<Curve> columns = columns_of(history);
  std::string text = "frame,name";
  for (const Curve& column : columns) text += ',' + column.name;
  text += ",measure\n";
  for (std::size_t frame = 0; frame < history.frames.size(); ++frame) {
    text += fmt::format("{},{}", frame, as_cell(history.frames[frame].frame));
    for (const Curve& column : columns) {
      const double value = column.values[frame];
      text += std::isnan(value) ? ",nan" : fmt::format(",{:.9g}", value);
    }
    text += fmt::format(",{}\n", history.measure);
  }
  file.write(text);
}

void write_history_picture(OutputFile& file, const GaugeHistory& history) {
  std::vector<Curve> curves = columns_of(history);
  std::erase_if(curves, [](const Curve& curve) {
    return !curve.name.ends_with("_strain") && curve.name.find("_ex") == std::string::npos &&
           !curve.name.ends_with("_eyy");
  });
  for (Curve& curve : curves) {
    for (double& value : curve.values) value *= 100;
  }
  write_curves(
      file,
      fmt::format("strain (%): {} for gauges, engineering for extensometers", history.measure),
      curves);
}

}  // namespace calotype::io
