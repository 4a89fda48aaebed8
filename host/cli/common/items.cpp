#include "host/cli/common/items.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <optional>

#include "host/cli/common/natural_order.hpp"
#include "host/io/paths.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

namespace fs = std::filesystem;

/// The same for every name of one file, through links too.
using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return FileIdentity{status.st_dev, status.st_ino};
}

std::vector<fs::path> files_in(const fs::path& folder, const PathFilter& wanted) {
  std::vector<std::string> files;
  std::error_code error;
  for (const fs::path& path : fs::directory_iterator(folder, error)) {
    const bool hidden = path.filename().native().starts_with('.');
    if (!hidden && wanted(path) && !io::is_folder(path)) files.push_back(path);
  }
  if (error) fail(Error::Kind::io, "{}: cannot read: {}", folder.string(), error.message());
  sort_naturally(files);
  return {files.begin(), files.end()};
}

}  // namespace

std::vector<fs::path> expand_folders(const std::vector<std::string>& arguments,
                                     const std::vector<PathFilter>& kinds) {
  std::vector<fs::path> paths;
  for (const std::string& argument : arguments) {
    std::vector<fs::path> files;
    for (const PathFilter& wanted : kinds) {
      if (files.empty() && io::is_folder(argument)) files = files_in(argument, wanted);
    }
    if (files.empty()) files.emplace_back(argument);
    std::ranges::move(files, std::back_inserter(paths));
  }
  return paths;
}

std::string stem_of(const fs::path& path) {
  const bool packed = path.extension() == ".gz" || path.extension() == ".fz";
  return (packed ? path.stem() : path).stem();
}

Companions::Companions(const std::string& argument, const PathFilter& is_image)
    : argument_(argument) {
  if (!io::is_folder(argument_)) return;
  for (const fs::path& path : files_in(argument_, is_image)) {
    if (const auto [other, added] = by_stem_.emplace(stem_of(path), path); !added) {
      fail(Error::Kind::invalid_option, "{} and {} have the same stem; keep one of them",
           other->second.string(), path.string());
    }
  }
}

fs::path Companions::of(const fs::path& input) const {
  if (by_stem_.empty()) return argument_;
  const auto found = by_stem_.find(stem_of(input));
  return found != by_stem_.end() ? found->second : argument_ / (stem_of(input) + ".*");
}

void check_outputs(const std::vector<Item>& items) {
  std::map<FileIdentity, const fs::path*> inputs;
  for (const Item& item : items) {
    for (const fs::path& input : item.inputs) {
      if (const auto identity = identity_of(input)) inputs.emplace(*identity, &input);
    }
  }
  std::map<std::string_view, const Item*> writers;
  for (const Item& item : items) {
    for (const fs::path& output : item.outputs) {
      if (const auto [other, added] = writers.emplace(output.native(), &item); !added) {
        fail(Error::Kind::invalid_option,
             "{} and {} would both write {}; rename one, or run them into different folders",
             other->second->name(), item.name(), output.string());
      }
      // The folders of "new/../a.edg" are not there yet, but will be.
      std::error_code ignored;
      const auto identity = identity_of(fs::weakly_canonical(fs::absolute(output), ignored));
      if (identity && inputs.contains(*identity)) {
        fail(Error::Kind::invalid_option, "{} would replace the input {}; choose another output",
             output.string(), inputs[*identity]->string());
      }
    }
  }
}

std::string recipe_of(const Item& item, const std::string& options) {
  std::string recipe = options + item.history;
  for (const fs::path& input : item.inputs) {
    std::error_code ignored;
    recipe += fmt::format(" {} {}", fs::file_size(input, ignored),
                          fs::last_write_time(input, ignored).time_since_epoch().count());
  }
  return fmt::format("{:016x}", std::hash<std::string>{}(recipe));
}

bool is_done(const Item& item, const std::string& recipe) {
  return std::ranges::all_of(item.outputs, [&](const fs::path& output) {
    return io::is_made_by(output, recipe, item.inputs);
  });
}

}  // namespace calotype::cli
