#include "host/io/clean/tables.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace calotype::io {
namespace {

using fits::Point;

/// How many decimals resolve 0.01 pixel, in a unit of which a degree has `per_degree`.
int decimals_for(const fits::Wcs& wcs, double per_degree) {
  const auto& m = wcs.matrix();
  const double pixel = std::min(std::hypot(m[0][0], m[1][0]), std::hypot(m[0][1], m[1][1]));
  const double step = 0.01 * per_degree * pixel / fits::radians_per_degree;
  return static_cast<int>(std::clamp(std::ceil(-std::log10(step)), 3.0, 12.0));
}

/// Rounds before it splits, so that no field reads 60. `wrap` is the value that stands for 0.
std::string sexagesimal(double value, char separator, int decimals, int wrap) {
  const std::int64_t unit = std::llround(std::pow(10.0, decimals));
  const std::int64_t ticks = std::llround(std::abs(value) * 3600 * unit);
  const std::int64_t seconds = ticks / unit;
  return fmt::format("{0}{2:02}{1}{3:02}{1}{4:02}.{5:0{6}}", value < 0 ? "-" : "", separator,
                     seconds / 3600 % wrap, seconds / 60 % 60, seconds % 60, ticks % unit,
                     decimals);
}

std::optional<Point> position_of(const Component& component, const fits::Wcs& wcs) {
  return wcs.sky_of({static_cast<double>(component.x), static_cast<double>(component.y)});
}

/// "major,minor,angle", in arcsec and degrees.
std::string beam_cells(const Beam& beam, const fits::Wcs& wcs) {
  const SkyBeam sky = on_the_sky(beam, wcs);
  return fmt::format("{:.8g},{:.8g},{:.8g}", sky.major * arcseconds_per_degree,
                     sky.minor * arcseconds_per_degree, sky.angle);
}

}  // namespace

double figure_of(const Cleaned& result, std::string_view name) {
  const auto& figures = result.report.figures;
  const auto found = std::ranges::find(figures, name, &Report::Entry<double>::name);
  return found == figures.end() ? 0 : found->value;
}

std::string component_rows(const Observation& observation, std::int64_t plane,
                           const Cleaned& result) {
  const std::optional<fits::Wcs>& wcs = observation.wcs();
  const int decimals = wcs ? decimals_for(*wcs, 1) : 0;
  std::string rows;
  const auto end = std::back_inserter(rows);
  for (const Component& component : result.components) {
    fmt::format_to(end, "{},{},{},{:.6g},{:.9g},", plane, component.x, component.y,
                   result.scales[component.scale].size, component.flux);
    if (const auto sky = wcs ? position_of(component, *wcs) : std::nullopt) {
      fmt::format_to(end, "{0:.{2}f},{1:.{2}f}\n", sky->x, sky->y, decimals);
    } else {
      rows += ",\n";
    }
  }
  return rows;
}

std::string plane_row(const Observation& observation, std::int64_t plane, const Cleaned& result) {
  const PlaneIndex index = observation.dirty().index_of(plane);
  const std::optional<double> frequency = observation.dirty().frequency(index.channel);
  std::string row =
      fmt::format("{},{},{},{},{},{},{},", plane, index.channel, index.stokes,
                  frequency ? fmt::format("{}", *frequency) : "", name_of(result.stop),
                  result.report.count("iterations"), result.components.size());
  for (const char* name : {"flux", "first_peak", "last_peak", "noise"}) {
    row += fmt::format("{:.8g},", figure_of(result, name));
  }
  const std::optional<fits::Wcs>& wcs = observation.wcs();
  row += wcs ? beam_cells(result.beam, *wcs) + ',' : ",,,";
  for (const char* separator = ""; const CleanScale& scale : result.scales) {
    row += fmt::format("{}{:.6g}:{:.6g}", std::exchange(separator, " "), scale.size, scale.flux);
  }
  return row + '\n';
}

void check_for_sky_model(const Observation& observation) {
  const Cube& dirty = observation.dirty();
  if (dirty.planes() > 1) {
    dirty.refuse(
        "--source-list describes one plane, not {}; a cube's components are in the CSV file",
        dirty.planes());
  }
  if (const auto unit = dirty.foreign_unit())
    dirty.refuse("--source-list needs an image in Jy/beam, not {}", *unit);
  const std::optional<fits::Wcs>& wcs = observation.wcs();
  if (!wcs || !wcs->is_equatorial() || !wcs->sky_of({dirty.width() / 2.0, dirty.height() / 2.0})) {
    dirty.refuse(
        "--source-list needs a WCS in RA and Dec, projected by SIN, NCP, TAN, ARC, STG or ZEA");
  }
}

std::string sky_model(const Observation& observation, const Cleaned& result) {
  const std::optional<fits::Wcs>& wcs = observation.wcs();
  const double frequency = observation.dirty().frequency(0).value_or(0);
  std::string text = fmt::format(
      "Format = Name, Type, Ra, Dec, I, SpectralIndex, LogarithmicSI, ReferenceFrequency='{}', "
      "MajorAxis, MinorAxis, Orientation\n",
      frequency);
  if (!wcs) return text;
  const int ra_decimals = decimals_for(*wcs, arcseconds_per_degree / 15);
  const int dec_decimals = decimals_for(*wcs, arcseconds_per_degree);
  std::vector<std::int64_t> listed(result.scales.size());
  for (const Component& component : result.components) {
    const std::optional<Point> sky = position_of(component, *wcs);
    if (!sky) continue;  // Beyond the horizon of an all-sky image.
    const CleanScale& scale = result.scales[component.scale];
    const bool is_point = scale.size == 0;
    text += fmt::format("s{}c{},{},{},{},{:.9g},[],false,{},{}\n", component.scale,
                        listed[component.scale]++, is_point ? "POINT" : "GAUSSIAN",
                        sexagesimal(sky->x / 15, ':', ra_decimals, 24),
                        sexagesimal(sky->y, '.', dec_decimals, 360), component.flux, frequency,
                        is_point ? ",," : beam_cells({scale.fwhm, scale.fwhm, 0}, *wcs));
  }
  return text;
}

}  // namespace calotype::io
