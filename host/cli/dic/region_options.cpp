#include "host/cli/dic/region_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "host/io/image.hpp"
#include "host/io/position_list.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

Array read_points(const std::string& path) {
  const std::vector<Point2> listed = io::read_positions(path);
  if (listed.empty()) fail(Error::Kind::invalid_input, "{}: it lists no points", path);
  Array points(DType::f64, {std::ssize(listed), 2});
  std::memcpy(points.data(), listed.data(), points.bytes());
  return points;
}

}  // namespace

void Specimen::start(Correlator& correlator) const {
  try {
    correlator.start(reference, {mask, points});
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", name, error.what());
  }
}

void RegionOptions::declare(Parser& parser) {
  parser.add_text("mask", "IMAGE", mask_,
                  "measure only where this is neither black nor transparent");
  parser.add_text("points", "CSV", points_, "measure at the x and y that it lists, not on a grid");
  shapes_.declare(parser, "measure within", false);
  holes_.declare(parser, "leave out", false);
}

void RegionOptions::check() const {
  shapes_.domains();
  holes_.domains();
}

std::vector<std::filesystem::path> RegionOptions::files() const {
  std::vector<std::filesystem::path> paths{mask_, points_};
  std::erase(paths, std::filesystem::path());
  return paths;
}

std::vector<std::string> RegionOptions::texts() const {
  std::vector<std::string> all = shapes_.texts();
  std::ranges::copy(holes_.texts(), std::back_inserter(all));
  if (!mask_.empty()) all.push_back("mask " + mask_);
  if (!points_.empty()) all.push_back("points " + points_);
  return all;
}

Specimen RegionOptions::read(const SeriesFrame& reference) const {
  Specimen specimen{reference.read(), {}, {}, reference.name()};
  if (!texts().empty()) specimen.name += fmt::format(" with --{}", fmt::join(texts(), " --"));
  if (!mask_.empty() || !shapes_.empty() || !holes_.empty()) {
    specimen.mask = mask_of(shapes_.domains(), holes_.domains(), specimen.reference.columns(),
                            specimen.reference.rows());
  }
  if (!mask_.empty()) {
    const Array given = io::read_mask(mask_);
    SeriesFrame{mask_}.require_size(given, specimen.reference);
    const auto kept = specimen.mask.span<std::uint8_t>();
    std::ranges::transform(kept, given.span<std::uint8_t>(), kept.begin(), std::bit_and{});
  }
  if (!points_.empty()) specimen.points = read_points(points_);
  return specimen;
}

}  // namespace calotype::cli
