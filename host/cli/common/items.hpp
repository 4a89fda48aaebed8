// From a command's arguments to items, and the rules that protect their files.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "host/cli/common/steps.hpp"

namespace calotype::cli {

using PathFilter = std::function<bool(const std::filesystem::path&)>;

/// The arguments, with each folder replaced by its files of the first of `kinds` that it has any
/// of, in natural order. Hidden files and subfolders are left out. A folder
/// with none stays in the list, to fail as an item of its own.
std::vector<std::filesystem::path> expand_folders(const std::vector<std::string>& arguments,
                                                  const std::vector<PathFilter>& kinds);

/// The file's name without its extension, or without both of ".edg.gz" or ".fits.fz".
std::string stem_of(const std::filesystem::path& path);

/// An image that goes with each input, such as a mask: one file for all of them, or a folder that
/// has a file with the stem of each.
class Companions {
 public:
  Companions() = default;
  /// `is_image` picks the files of a folder.
  Companions(const std::string& argument, const PathFilter& is_image);

  bool given() const { return !argument_.empty(); }
  /// Where the folder has none, a name that reading will report as missing.
  std::filesystem::path of(const std::filesystem::path& input) const;

 private:
  std::filesystem::path argument_;
  std::map<std::string, std::filesystem::path> by_stem_;
};

/// Refuses the call if two items share an output, or if an output is some item's input.
void check_outputs(const std::vector<Item>& items);

/// A short digest of the options and of the size and time of each input.
std::string recipe_of(const Item& item, const std::string& options);

/// Whether all the item's outputs exist and come from that recipe.
bool is_done(const Item& item, const std::string& recipe);

}  // namespace calotype::cli
