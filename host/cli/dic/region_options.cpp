#include "host/cli/dic/region_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "host/io/input_file.hpp"
#include "host/io/position_list.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

/// JPEG's ringing leaves some grey beside every edge of a mask.
double black_level(const std::string& path) {
  return io::InputFile(path).peek(2) == "\xFF\xD8" ? 64 : 0;
}

/// Transparent pixels are off the mask too.
void clear_where_black(const View& mask, const View& image, double black) {
  const int colours = image.channels() >= 3 ? 3 : 1;
  const bool has_alpha = image.channels() > colours;
  visit(image.type(), [&]<class T>(T) {
    for (std::int64_t y = 0; y < mask.rows(); ++y) {
      const T* const row = &image.at<T>(y);
      auto* const kept = &mask.at<std::uint8_t>(y);
      for (std::int64_t x = 0; x < mask.columns(); ++x) {
        bool lit = false;
        for (int colour = 0; colour < colours; ++colour) {
          const double value = row[x * image.strides()[1] + colour * image.strides()[2]];
          lit = lit || std::abs(value) > black;
        }
        if (has_alpha) lit = lit && row[x * image.strides()[1] + colours * image.strides()[2]] > 0;
        if (!lit) kept[x] = 0;
      }
    }
  });
}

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
    const Array image = SeriesFrame{mask_}.read(specimen.reference);
    clear_where_black(specimen.mask, image, black_level(mask_));
  }
  if (!points_.empty()) specimen.points = read_points(points_);
  return specimen;
}

}  // namespace calotype::cli
