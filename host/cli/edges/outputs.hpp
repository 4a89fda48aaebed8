// Which files `calotype edges` writes for an input.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/edges.hpp"

#include "host/io/edges/write.hpp"

namespace calotype::cli {

inline constexpr std::string_view edge_format_names = "csv, npy, toed, edg, cem, svg or png";

struct EdgeOutput {
  std::string suffix;  ///< Follows the input's stem.
  std::function<void(io::OutputFile&, const io::EdgeExport&)> write;
};

/// The files that hold what the options ask for, in these formats. Throws for an unknown format.
std::vector<EdgeOutput> edge_outputs(const EdgeOptions& options,
                                     const std::vector<std::string>& formats, bool plot);

/// Whether an earlier run may have written a file of this name.
bool is_edge_output(const std::filesystem::path& path);

}  // namespace calotype::cli
