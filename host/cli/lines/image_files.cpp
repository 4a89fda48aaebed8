#include "host/cli/lines/image_files.hpp"

#include <algorithm>
#include <map>

#include "host/io/lines/segment_files.hpp"
#include "host/io/paths.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

namespace fs = std::filesystem;

/// "a/b/c.jpg", "b/c.jpg", "c.jpg". None has a root or "..", so none leaves its folder.
std::vector<fs::path> tails_of(std::string name) {
  std::ranges::replace(name, '\\', '/');
  std::vector<fs::path> tails;
  for (const fs::path& part : fs::path(name).lexically_normal().relative_path()) {
    if (part == "..") continue;
    for (fs::path& tail : tails) tail /= part;
    tails.push_back(part);
  }
  if (tails.empty()) tails.emplace_back();
  return tails;
}

}  // namespace

fs::path photograph_file(const fs::path& folder, const std::string& name) {
  const std::vector<fs::path> tails = tails_of(name);
  for (const fs::path& tail : tails) {
    if (io::is_file(folder / tail)) return folder / tail;
  }
  return folder / tails.front();
}

fs::path segments_file(const fs::path& folder, const std::string& name) {
  const std::vector<fs::path> tails = tails_of(name);
  for (const fs::path& tail : tails) {
    const std::string whole = folder / tail;
    const std::string stem = folder / fs::path(tail).replace_extension();
    for (const std::string& file : {whole + ".txt", stem + ".txt", stem + io::segments_suffix,
                                    whole + ".csv", stem + ".csv"}) {
      if (io::is_file(file)) return file;
    }
  }
  return folder / (tails.front().native() + ".txt");
}

std::vector<fs::path> files_of(const SfmModel& model, const fs::path& folder,
                               decltype(photograph_file)* file_of) {
  std::vector<fs::path> files;
  files.reserve(model.images.size());
  std::map<fs::path, const PosedImage*> owners;
  for (const PosedImage& image : model.images) {
    files.push_back(file_of(folder, image.name));
    if (const auto [other, added] = owners.emplace(files.back(), &image); !added) {
      fail(Error::Kind::invalid_input,
           "the images {} and {} both lead to {}; give each a file under its whole name",
           other->second->name, image.name, files.back().string());
    }
  }
  return files;
}

}  // namespace calotype::cli
