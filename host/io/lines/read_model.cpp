#include "host/io/lines/read_model.hpp"

#include <algorithm>

#include "host/io/image.hpp"
#include "host/io/lines/model_formats.hpp"
#include "host/io/paths.hpp"

namespace calotype::io {
namespace {

namespace fs = std::filesystem;

constexpr auto bad_input = Error::Kind::invalid_input;

/// The file or its gzipped form. Empty if there is neither.
fs::path existing(const fs::path& path) {
  if (is_file(path)) return path;
  const fs::path packed = path.native() + ".gz";
  return is_file(packed) ? packed : fs::path();
}

std::optional<ColmapFiles> colmap_in(const fs::path& folder, const std::string& extension) {
  const auto named = [&](const char* stem) { return folder / (stem + extension); };
  ColmapFiles files{existing(named("cameras")), existing(named("images")),
                    existing(named("points3D"))};
  if (files.cameras.empty() || files.images.empty()) return {};
  if (is_empty_file(files.points)) files.points.clear();
  return files;
}

bool is_colmap_name(const fs::path& path) {
  const fs::path stem = without_gz(path).stem();
  return stem == "cameras" || stem == "images" || stem == "points3D";
}

std::optional<ColmapFiles> find_colmap(const fs::path& path) {
  if (!is_folder(path)) {
    if (!is_colmap_name(path)) return {};
    return colmap_in(path.parent_path(), without_gz(path).extension());
  }
  for (const fs::path& folder : {path, path / "0", path / "sparse/0", path / "sparse"}) {
    for (const char* extension : {".bin", ".txt"}) {
      if (auto files = colmap_in(folder, extension)) return files;
    }
  }
  return {};
}

bool is_single_model(const fs::path& path) {
  const fs::path name = without_gz(path).filename();
  return name.extension() == ".nvm" || name.extension() == ".out" ||
         (name.extension() == ".json" && name.native().starts_with("sfm_data"));
}

std::vector<fs::path> files_in(const fs::path& folder, bool (*wanted)(const fs::path&)) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
    if (wanted(path) && !path.filename().native().starts_with('.')) files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

/// The files that could be the model, where it is not COLMAP's.
std::vector<fs::path> candidates_at(const fs::path& path) {
  return is_folder(path) ? files_in(path, is_single_model) : std::vector{path};
}

/// COLMAP writes NAME.list.txt beside NAME.bundle.out; Bundler has list.txt one folder up.
fs::path list_beside(const fs::path& model) {
  const fs::path name = without_gz(model).filename();
  for (const std::string& list : {name.native() + ".list.txt", name.stem().native() + ".list.txt",
                                  name.stem().stem().native() + ".list.txt",
                                  std::string("list.txt"), std::string("../list.txt")}) {
    if (fs::path found = existing(model.parent_path() / list); !found.empty()) return found;
  }
  return {};
}

[[noreturn]] void refuse_as_no_model(const fs::path& path, std::string_view finding) {
  fail(bad_input,
       "{}: {}. An SfM model is needed, with the cameras' poses: run structure from motion, such "
       "as COLMAP, on the images, and name its sparse model, or an NVM, Bundler or OpenMVG file",
       path.string(), finding);
}

fs::path single_model_at(const fs::path& path) {
  const std::vector<fs::path> found = candidates_at(path);
  if (found.size() > 1) {
    fail(bad_input, "{}: the folder holds several models, such as {} and {}; name one",
         path.string(), found[0].filename().string(), found[1].filename().string());
  }
  const fs::path file = found.empty() ? path / "sfm_data.bin" : found[0];
  if (file.filename() == "sfm_data.bin" && is_file(file)) {
    fail(bad_input, "{}: convert it to JSON with openMVG_main_ConvertSfM_DataFormat",
         file.string());
  }
  const bool is_part = found.empty()
                           ? !files_in(path, is_colmap_name).empty() && !is_folder(path / "images")
                           : is_colmap_name(file) && is_file(file);
  if (is_part && !is_single_model(file)) {
    fail(bad_input, "{}: a COLMAP model needs both cameras and images, as .txt or as .bin",
         path.string());
  }
  if (found.empty()) refuse_as_no_model(path, "the folder holds no model");
  if (has_image_extension(file)) refuse_as_no_model(path, "this is an image");
  return file;
}

SfmModel read_single_model(const fs::path& path, ModelHints hints) {
  TextCursor file(path);
  const std::string_view start = Words(file.text(), "\r\n").next();
  const std::string_view word = Words(start, " \t").next();
  if (word.starts_with("NVM_V")) return read_nvm(file, hints);
  if (word.starts_with('{')) return read_openmvg(file);
  if (!start.starts_with("# Bundle") && without_gz(path).extension() != ".out") {
    refuse_as_no_model(path, "line 1 is not the start of a model");
  }
  if (hints.list.empty()) hints.list = list_beside(path);
  return read_bundler(file, hints);
}

SfmModel read_any_model(const fs::path& path, const ModelHints& hints) {
  const std::optional<ColmapFiles> colmap = find_colmap(path);
  if (!colmap) return read_single_model(single_model_at(path), hints);
  return without_gz(colmap->cameras).extension() == ".bin" ? read_colmap_binary(*colmap)
                                                           : read_colmap_text(*colmap);
}

}  // namespace

SfmModel read_model(const fs::path& path, const ModelHints& hints) {
  SfmModel model = read_any_model(path, hints);
  if (model.images.empty()) refuse_as_no_model(path, "the model has no posed image");
  return model;
}

std::vector<fs::path> model_files(const fs::path& path) {
  std::vector<fs::path> files;
  if (const auto colmap = find_colmap(path)) {
    files = {colmap->cameras, colmap->images, colmap->points};
  } else if (const auto found = candidates_at(path); found.size() == 1) {
    files = {found[0]};
    if (without_gz(found[0]).extension() == ".out") files.push_back(list_beside(found[0]));
  }
  std::erase(files, fs::path());
  return files;
}

}  // namespace calotype::io
