#include "host/cli/clean/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "host/cli/common/reports.hpp"
#include "host/io/clean/picture.hpp"
#include "host/io/clean/tables.hpp"

namespace calotype::cli {
namespace {

constexpr const char* model_suffix = "-model.fits";
constexpr const char* residual_suffix = "-residual.fits";
constexpr const char* restored_suffix = "-image.fits";
constexpr const char* components_suffix = "-components.csv";
constexpr const char* planes_suffix = "-planes.csv";
constexpr const char* sources_suffix = "-sources.txt";
constexpr const char* picture_suffix = ".png";

/// "plane 3", or "planes 0, 1, 2 and 97 more".
std::string list_of(std::span<const std::int64_t> planes) {
  const std::size_t shown = std::min<std::size_t>(planes.size(), 20);
  return fmt::format(
      "plane{} {}{}", planes.size() > 1 ? "s" : "", fmt::join(planes.first(shown), ", "),
      shown < planes.size() ? fmt::format(" and {} more", planes.size() - shown) : "");
}

}  // namespace

std::vector<std::filesystem::path> CleanOutputs::paths() const {
  std::vector<std::filesystem::path> all{prefix + model_suffix, prefix + residual_suffix,
                                         prefix + components_suffix, prefix + planes_suffix};
  if (restored) all.emplace_back(prefix + restored_suffix);
  if (source_list) all.emplace_back(prefix + sources_suffix);
  if (plot) all.emplace_back(prefix + picture_suffix);
  return all;
}

ResultWriter::ResultWriter(const CleanOutputs& outputs, const io::Observation& observation,
                           io::OutputSet& files, ThreadPool& threads)
    : outputs_(outputs),
      observation_(observation),
      components_(files.add(outputs.prefix + components_suffix)),
      plane_rows_(io::plane_columns) {
  using enum io::CubeWriter::Unit;
  const auto open = [&](const char* suffix, io::CubeWriter::Unit unit) {
    images_.emplace_back(files.add(outputs.prefix + suffix), observation, unit, outputs.history,
                         threads);
  };
  open(model_suffix, per_pixel);
  open(residual_suffix, per_beam);
  if (outputs.restored) open(restored_suffix, per_beam);
  components_.write(io::component_columns);
}

void ResultWriter::add(std::int64_t plane, const Array& dirty, const Cleaned& result) {
  images_[0].add(result.model, result.beam);
  images_[1].add(result.residual, result.beam);
  if (outputs_.restored) images_[2].add(result.restored, result.beam);
  components_.write(io::component_rows(observation_, plane, result));
  plane_rows_ += io::plane_row(observation_, plane, result);

  const auto peak = [](const Cleaned& one) { return std::abs(io::figure_of(one, "first_peak")); };
  if ((outputs_.plot || outputs_.source_list) &&
      (brightest_.plane < 0 || peak(result) > peak(brightest_.result))) {
    brightest_ = {plane, dirty, result};
  }
}

void ResultWriter::finish(io::OutputSet& files) {
  for (io::CubeWriter& image : images_) image.finish();
  files.add(outputs_.prefix + planes_suffix).write(plane_rows_);
  const auto& [plane, dirty, result] = brightest_;
  if (outputs_.source_list) {
    files.add(outputs_.prefix + sources_suffix).write(io::sky_model(observation_, result));
  }
  if (outputs_.plot) {
    io::write_clean_picture(
        files.add(outputs_.prefix + picture_suffix), dirty, result,
        observation_.dirty().planes() > 1 ? fmt::format("plane {}: ", plane) : "");
  }
}

void ResultReport::add(std::int64_t plane, const Cleaned& result) {
  if (observation_.dirty().planes() == 1) {
    report_ = result.report;
    report_.figures.push_back({"beam_major_pixels", result.beam.major});
    report_.figures.push_back({"beam_minor_pixels", result.beam.minor});
    if (result.wants_major_cycle) report_.words.push_back({"major_cycle", "wanted"});
    return;
  }
  add_counts(report_, result.report);
  for (const std::string& warning : result.report.warnings) warn(plane, warning);
  flagged_ += static_cast<int>(was_passed_through(result));
  diverged_ += static_cast<int>(result.stop == StopReason::diverged);
}

void ResultReport::warn(std::int64_t plane, const std::string& warning) {
  for (auto& [known, planes] : planes_of_warnings_) {
    if (known != warning) continue;
    planes.push_back(plane);
    return;
  }
  planes_of_warnings_.push_back({warning, {plane}});
}

Report ResultReport::finish() {
  const io::Cube& dirty = observation_.dirty();
  if (dirty.planes() > 1) {
    report_.counts.push_back({"planes", dirty.planes()});
    report_.counts.push_back({"flagged", flagged_});
    report_.counts.push_back({"diverged", diverged_});
  }
  for (const auto& [warning, planes] : planes_of_warnings_) {
    report_.warnings.push_back(fmt::format("{}: {}", list_of(planes), warning));
  }
  if (!dirty.is_evenly_spaced()) {
    report_.warnings.emplace_back(
        "The files are not evenly spaced in frequency, so the results' spectral axis is not exact. "
        "The table of planes has each one's own.");
  }
  return std::move(report_);
}

}  // namespace calotype::cli
