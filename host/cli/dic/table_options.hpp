// The options that `dic` and `strain` share.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

#include "host/cli/common/json.hpp"
#include "host/cli/common/parser.hpp"
#include "host/io/dic/point_table.hpp"

namespace calotype::cli {

struct TableOptions {
  std::vector<std::string> format_names{"csv"};
  std::optional<double> mm_per_pixel;

  void declare_format(Parser& parser) {
    parser.add_list(
        "format", "NAME", format_names,
        fmt::format("{}; may be repeated or a comma list [default csv]", io::table_format_names));
  }
  Option scale_option() {
    return {"scale", mm_per_pixel, Option::Range{1e-9, 1e6},
            "millimetres per pixel; adds columns in mm"};
  }
  Json scale_json() const { return mm_per_pixel ? Json(*mm_per_pixel) : Json(); }
  std::vector<io::TableFormat> formats() const { return io::table_formats(format_names); }

  /// The first of `paths` are those of the formats, in their order.
  void write(io::OutputSet& files, const std::vector<std::filesystem::path>& paths,
             const io::PointTable& table, ThreadPool& threads) const {
    for (auto path = paths.begin(); const io::TableFormat& format : formats()) {
      format.write(files.add(*path++), table, threads);
    }
  }
};

}  // namespace calotype::cli
