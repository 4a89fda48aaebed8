#include "host/cli/dic/series.hpp"

#include <algorithm>

#include "host/cli/common/items.hpp"
#include "host/cli/common/natural_order.hpp"
#include "host/io/image.hpp"
#include "host/io/image_stack.hpp"
#include "host/io/paths.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

namespace fs = std::filesystem;

/// Not one of the pictures and tables that dic and strain may have put beside the frames.
bool is_frame(const fs::path& path) {
  const auto ends_with = [&](const char* suffix) { return path.native().ends_with(suffix); };
  const char* const results[] = {".dic.png",        ".dic.npy",           ".strain.png",
                                 ".strain.npy",     "strain.history.png", "/track.png",
                                 "track.shift.png", "track.angle.png"};
  return io::has_image_extension(path) && std::ranges::none_of(results, ends_with);
}

std::vector<std::uint64_t> pages_if_readable(const fs::path& path) {
  try {
    return io::list_pages(path);
  } catch (const Error&) {
    return {};  // Reading it as one image reports the fault.
  }
}

void sort_numbered_runs(std::span<std::string> names) {
  for (auto begin = names.begin(); begin != names.end();) {
    const auto end = std::find_if(begin, names.end(), [&](const std::string& name) {
      return !differ_in_digits_alone(name, *begin);
    });
    sort_naturally({begin, end});
    begin = end;
  }
}

}  // namespace

std::string SeriesFrame::part() const { return page == 0 ? "" : fmt::format("page {}", page); }

std::string SeriesFrame::name() const { return path.string() + (page == 0 ? "" : ": " + part()); }

std::string SeriesFrame::stem() const {
  return page == 0 ? stem_of(path) : fmt::format("{}_{:04}", stem_of(path), page);
}

Array SeriesFrame::read(const View& reference) const {
  if (io::is_folder(path)) {
    fail(Error::Kind::io, "{}: the folder holds no images", name());
  }
  Array image;
  try {
    image = page == 0 ? io::read_image(path) : io::read_page(path, page_offset);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (!message.starts_with(path.native())) throw;
    fail(error.kind(), "{}{}", name(), message.substr(path.native().size()));
  }
  if (!reference.empty()) require_size(image, reference);
  return image;
}

void SeriesFrame::require_size(const View& image, const View& reference) const {
  if (image.rows() != reference.rows() || image.columns() != reference.columns()) {
    fail(Error::Kind::invalid_input, "{}: it has {} x {} pixels, not the reference's {} x {}",
         name(), image.columns(), image.rows(), reference.columns(), reference.rows());
  }
}

std::vector<SeriesFrame> frames_of(const std::string& argument) {
  std::vector<SeriesFrame> frames;
  for (const fs::path& path : expand_folders({argument}, {is_frame})) {
    std::vector<std::uint64_t> offsets = pages_if_readable(path);
    int page = offsets.empty() ? 0 : 1;
    if (offsets.empty()) offsets = {0};
    std::ranges::transform(offsets, std::back_inserter(frames),
                           [&](std::uint64_t offset) { return SeriesFrame{path, page++, offset}; });
  }
  return frames;
}

Series series_of(const std::vector<std::string>& arguments) {
  constexpr auto too_few = "name a reference and at least one frame";
  if (arguments.empty()) fail(Error::Kind::invalid_option, too_few);
  std::vector<std::string> later(arguments.begin() + 1, arguments.end());
  sort_numbered_runs(later);
  // In "stack.tif stack.tif" the first word names only the reference.
  const bool named_again = std::ranges::count(later, arguments[0]) > 0;
  const std::vector<SeriesFrame> first = frames_of(arguments[0]);
  Series series{first.front(), {named_again ? first.end() : first.begin() + 1, first.end()}};
  for (const std::string& argument : later) {
    const std::vector<SeriesFrame> frames = frames_of(argument);
    std::ranges::copy_if(frames, std::back_inserter(series.frames), [&](const SeriesFrame& frame) {
      std::error_code ignored;
      return frames.size() == 1 || frame.page != series.reference.page ||
             !equivalent(frame.path, series.reference.path, ignored);
    });
  }
  if (series.frames.empty()) {
    series.reference.read();  // A missing stack or an empty folder is the likelier fault.
    fail(Error::Kind::invalid_option, too_few);
  }
  return series;
}

FrameReader::FrameReader(std::span<const SeriesFrame> frames, const View& reference, int ahead)
    : waiting_(frames), reference_(reference) {
  for (int started = 0; started < std::max(ahead, 1); ++started) decode_another();
}

Array FrameReader::next() {
  std::future<Array> image = std::move(decoding_.front());
  decoding_.pop_front();
  image.wait();
  decode_another();
  return image.get();
}

void FrameReader::decode_another() {
  if (waiting_.empty()) return;
  decoding_.push_back(
      std::async(std::launch::async, &SeriesFrame::read, &waiting_.front(), reference_));
  waiting_ = waiting_.subspan(1);
}

}  // namespace calotype::cli
