#include "host/cli/dic/records.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "host/cli/common/items.hpp"
#include "host/io/paths.hpp"
#include "host/io/text_input.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

namespace fs = std::filesystem;
using Parsed = nlohmann::ordered_json;

constexpr int record_format = 1;
constexpr auto invalid = Error::Kind::invalid_input;

SavedSeries series_in_record(const fs::path& path) {
  const Parsed record = Parsed::parse(io::read_text(path));
  if (record.at("format") != record_format) {
    fail(invalid, "{}: its format is {}, and this version reads format {}", path.string(),
         record.at("format").dump(), record_format);
  }
  const std::vector<std::string> formats = record.at("result_formats");
  const auto has = [&](const char* format) { return std::ranges::count(formats, format) > 0; };
  if (!has("npy") && !has("csv")) {
    fail(invalid, "{}: strain cannot read VTK; run dic with --format csv or npy as well",
         path.string());
  }
  const Parsed& reference = record.at("reference");
  SavedSeries series{.results = {},
                     .on_grid = !record.at("grid").is_null(),
                     .subset = record.at("subset").get<int>(),
                     .reference = SeriesFrame{reference.at("path").get<std::string>(),
                                              reference.at("page").get<int>()}};
  if (!record.at("scale").is_null()) series.mm_per_pixel = record.at("scale").get<double>();
  series.results.reserve(record.at("frames").size());
  for (const Parsed& frame : record.at("frames")) {
    const std::string stem = fs::path(frame.at("stem").get<std::string>()).filename();
    series.results.push_back(
        {stem, path.parent_path() / (stem + result_suffix(has("npy") ? "npy" : "csv")),
         frame.value("recipe", "")});
  }
  return series;
}

SavedSeries series_in_tables(const fs::path& folder) {
  const auto is_binary = [](const fs::path& path) { return path.native().ends_with(".dic.npy"); };
  const auto is_text = [](const fs::path& path) {
    const std::string stem = stem_of(path);
    return (path.extension() == ".csv" || path.native().ends_with(".csv.gz")) &&
           !stem.ends_with(".strain") && stem != "strain.history";
  };
  const std::vector<fs::path> files = expand_folders({folder}, {is_text, is_binary});
  SavedSeries series;
  if (files.front() == folder) return series;
  series.results.reserve(files.size());
  for (const fs::path& file : files) {
    series.results.push_back({stem_of(is_binary(file) ? file.stem() : file), file});
  }
  return series;
}

Json frame_json(const SeriesFrame& frame) {
  return Json::object()
      .add("stem", frame.stem())
      .add("path", fs::absolute(frame.path).lexically_normal().string())
      .add("page", frame.page);
}

}  // namespace

SavedSeries find_saved_series(const fs::path& folder) {
  if (!io::is_folder(folder)) {
    fail(Error::Kind::io, "{}: this is not a folder; name the one that dic wrote", folder.string());
  }
  const fs::path record = folder / dic_record_name;
  try {
    SavedSeries series = io::is_file(record) ? series_in_record(record) : series_in_tables(folder);
    if (series.results.empty()) fail(invalid, "{}: it holds no results of dic", folder.string());
    return series;
  } catch (const Parsed::exception& error) {
    fail(invalid, "{}: the record is damaged: {}", record.string(), error.what());
  }
}

std::string result_suffix(std::string_view format) {
  return format == "csv" ? ".csv" : fmt::format(".dic.{}", format);
}

Json start_record(std::string_view command) {
  return Json::object()
      .add("format", record_format)
      .add("software", "Calotype")
      .add("version", capabilities(false).version)
      .add("command", command);
}

void add_method(Json& record, const DicOptions& options) {
  const bool cubic = options.spline == DicOptions::Spline::cubic;
  record.add("subset", options.subset)
      .add("subset_shape", "square")
      .add("step", options.step)
      .add("shape_function", options.order == 1 ? "affine" : "quadratic")
      .add("interpolant", cubic ? "cubic B-spline" : "quintic B-spline")
      .add("criterion", "ZNSSD")
      .add("prefilter_sigma", options.prefilter);
}

void add_series(Json& record, const Series& series, const std::vector<std::string>& recipes,
                const std::vector<std::string>& formats) {
  Json frames = Json::array();
  for (std::size_t index = 0; index < series.frames.size(); ++index) {
    frames.push(frame_json(series.frames[index]).add("recipe", recipes[index]));
  }
  record.add("result_formats", Json::array(formats))
      .add("reference", frame_json(series.reference))
      .add("frames", frames);
}

Json json_of(const std::optional<DicGrid>& grid) {
  if (!grid) return {};
  return Json::object()
      .add("left", grid->left)
      .add("top", grid->top)
      .add("step", grid->step)
      .add("columns", grid->columns)
      .add("rows", grid->rows);
}

Json noise_floor_of(const DicField& field, const std::string& image) {
  const auto all = field.points.span<const DicPoint>();
  std::vector<DicPoint> valid;
  std::ranges::copy_if(all, std::back_inserter(valid),
                       [](const DicPoint& point) { return !std::isnan(point.u); });
  if (valid.size() < 2) fail(invalid, "{}: too few points match for a noise floor", image);
  Json floor = Json::object().add("image", image).add("points", valid.size());
  for (const auto& [name, member] : {std::pair{"u", &DicPoint::u}, std::pair{"v", &DicPoint::v}}) {
    double mean = 0;
    for (const DicPoint& point : valid) mean += point.*member / static_cast<double>(valid.size());
    double squares = 0;
    for (const DicPoint& point : valid) squares += std::pow(point.*member - mean, 2);
    floor.add(fmt::format("bias_{}", name), mean)
        .add(fmt::format("sd_{}", name), std::sqrt(squares / (valid.size() - 1)));
  }
  return floor;
}

void write_record(io::OutputFile& file, const Json& record) {
  file.write(Parsed::parse(record.text()).dump(2) + '\n');
}

}  // namespace calotype::cli
