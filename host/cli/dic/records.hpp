// dic.json and strain.json: every setting that the iDICs Good Practices Guide asks a report to
// give.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "calotype/dic.hpp"

#include "host/cli/common/json.hpp"
#include "host/cli/dic/series.hpp"
#include "host/io/output_files.hpp"

namespace calotype::cli {

inline constexpr std::string_view dic_record_name = "dic.json";

/// What `strain` needs to know of a run of `dic`.
struct SavedSeries {
  struct Result {
    std::string stem;
    std::filesystem::path file;
    std::string recipe = {};  ///< That the recorded run gave the file, if it got that far.
  };

  std::vector<Result> results;
  bool on_grid = true;  ///< As far as is known.
  std::optional<int> subset = {};
  std::optional<double> mm_per_pixel = {};
  std::optional<SeriesFrame> reference = {};
};

/// By the folder's record; without one, its tables in natural order.
SavedSeries find_saved_series(const std::filesystem::path& folder);

/// The end of a result's name: ".csv", or else ".dic.npy" and so on, which no frame would have.
std::string result_suffix(std::string_view format);

/// The format and the version, which every record starts with.
Json start_record(std::string_view command);
/// The members that tell how subsets were matched.
void add_method(Json& record, const DicOptions& options);
/// The members that `find_saved_series` reads, apart from "subset", "scale" and "grid".
void add_series(Json& record, const Series& series, const std::vector<std::string>& recipes,
                const std::vector<std::string>& formats);
Json json_of(const std::optional<DicGrid>& grid);
/// The bias and standard deviation of u and v, in pixels, between two images of no motion.
Json noise_floor_of(const DicField& field, const std::string& image);

void write_record(io::OutputFile& file, const Json& record);

}  // namespace calotype::cli
