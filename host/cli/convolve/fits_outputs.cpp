#include "host/cli/convolve/fits_outputs.hpp"

#include <algorithm>
#include <array>

#include "calotype/context.hpp"

#include "host/cli/common/items.hpp"
#include "host/io/fits/file.hpp"
#include "host/io/paths.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* matched_tag = ".matched";

}  // namespace

Option FitsOutputs::option() {
  return {"compress",
          compress_,
          {"auto", "none", "gzip", "tiles"},
          "lossless compression of the result; auto: gzip for a name in .gz, tiles for .fz"};
}

std::vector<fs::path> FitsOutputs::list_frames(const std::vector<std::string>& arguments,
                                               const std::vector<fs::path>& others,
                                               const fs::path& output) {
  std::error_code ignored;
  const auto is_frame = [&](const fs::path& path) {
    const std::string stem = stem_of(path);
    return io::fits::has_fits_extension(path) && !stem.ends_with(tag_) &&
           !stem.ends_with(matched_tag) && std::ranges::none_of(others, [&](auto& other) {
             return equivalent(path, other, ignored);
           });
  };
  std::vector<fs::path> frames = expand_folders(arguments, {is_frame});

  output_ = output;
  const bool exists_as_folder = io::is_folder(output);
  if (frames.size() > 1 && io::fits::has_fits_extension(output) && !exists_as_folder) {
    fail(Error::Kind::invalid_option, "there are {} frames, so -o must be a folder, not {}",
         frames.size(), output.string());
  }
  is_folder_ = exists_as_folder || !io::fits::has_fits_extension(output);
  return frames;
}

io::fits::Compression FitsOutputs::compression() const {
  using enum io::fits::Compression;
  if (compress_ == Compress::by_name) return is_folder_ ? none : io::fits::compression_for(output_);
  return compress_ == Compress::gzip ? gzip : compress_ == Compress::tiles ? tiles : none;
}

std::string FitsOutputs::extension() const {
  constexpr std::array extensions{".fits", ".fits.gz", ".fits.fz"};
  return extensions.at(static_cast<std::size_t>(compression()));
}

std::string FitsOutputs::base_of(const fs::path& frame) const {
  return is_folder_ ? output_ / (stem_of(frame) + tag_) : output_.parent_path() / stem_of(output_);
}

fs::path FitsOutputs::result_of(const fs::path& frame) const {
  return is_folder_ ? fs::path(base_of(frame) + extension()) : output_;
}

fs::path FitsOutputs::matched_of(const fs::path& frame) const {
  return base_of(frame) + matched_tag + extension();
}

fs::path FitsOutputs::picture_of(const fs::path& frame) const { return base_of(frame) + ".png"; }

void add_history(io::ExposureCards& cards, std::string_view deed) {
  const std::string line = fmt::format("Calotype {}: {}", capabilities(false).version, deed);
  cards.primary.add_history(line);
  cards.image.add_history(line);
}

}  // namespace calotype::cli
