#include "host/cli/lines/survey.hpp"

#include <algorithm>

#include "host/cli/common/steps.hpp"
#include "host/cli/lines/image_files.hpp"
#include "host/io/image.hpp"
#include "host/io/input_file.hpp"
#include "host/io/lines/read_model.hpp"
#include "host/io/lines/segment_files.hpp"
#include "host/io/paths.hpp"
#include "runtime/progress.hpp"

namespace calotype::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto bad_input = Error::Kind::invalid_input;

/// Whether the segments reach so far past the frame, or fill so little of it, that they were
/// probably found at another size.
bool misfit(const Segments& segments, const Camera& camera) {
  constexpr std::int64_t enough_to_tell = 100;
  const auto width = static_cast<double>(segments.width > 0 ? segments.width : camera.width);
  const auto height = static_cast<double>(segments.width > 0 ? segments.height : camera.height);
  const std::int64_t count = segments.size();
  std::int64_t outside = 0;
  double furthest = 0;
  for (std::int64_t row = 0; row < count; ++row) {
    const auto [x1, y1, x2, y2] = io::ends_of(segments, row);
    const double reach = std::max(std::max(x1, x2) / width, std::max(y1, y2) / height);
    outside += reach > 1.05 ? 1 : 0;
    furthest = std::max(furthest, reach);
  }
  return count >= enough_to_tell && (outside > count / 20 || furthest < 0.8);
}

}  // namespace

Survey::Survey(SurveySource source, ThreadPool& threads) : source_(std::move(source)) {
  for (const std::string& folder : {source_.images, source_.segments}) {
    if (!folder.empty() && !io::is_folder(folder)) {
      fail(Error::Kind::io, "{}: there is no such folder", folder);
    }
  }
  model_ = io::read_model(
      source_.model,
      {.size_of = [this](const std::string& name) { return size_of(name); }, .list = source_.list});
  if (!source_.images.empty())
    photograph_files_ = files_of(model_, source_.images, photograph_file);
  if (source_.segments.empty()) {
    // A missing file is better found now than after an hour of detection.
    for (const fs::path& path : photograph_files_) attempt([&] { const io::InputFile file(path); });
    return;
  }
  segment_files_ = files_of(model_, source_.segments, segments_file);
  given_.resize(model_.images.size());
  threads.parallel_for(std::ssize(given_),
                       [&](std::int64_t index, int) { given_[index] = read_given(index); });
}

std::vector<fs::path> Survey::files() const {
  std::vector<fs::path> all = photograph_files_;
  all.insert(all.end(), segment_files_.begin(), segment_files_.end());
  return all;
}

const Camera& Survey::camera_of(std::int64_t index) const {
  return model_.cameras[model_.images[index].camera];
}

bool Survey::attempt(FunctionRef<void()> read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    if (!is_bad_input(error)) throw;
    if (!source_.skip_missing) {
      fail(error.kind(), "{} (--skip-missing goes on without it)", error.what());
    }
    const std::scoped_lock lock(mutex_);
    skipped_.insert(error.what());
    return false;
  }
}

std::optional<io::ImageSize> Survey::size_of(const std::string& name) {
  if (source_.image_size) return source_.image_size;
  if (source_.images.empty()) {
    fail(bad_input, "NVM and Bundler files hold no image size; give --image-size W,H or --images");
  }
  std::optional<io::ImageSize> size;
  attempt([&] { size = io::read_image_size(photograph_file(source_.images, name)); });
  return size;
}

void Survey::require_aspect(std::int64_t index, io::ImageSize size,
                            const std::string& subject) const {
  const Camera& camera = camera_of(index);
  try {
    resized(camera, size.width, size.height);
  } catch (const Error&) {
    fail(bad_input,
         "{} has {} x {} pixels, another aspect than its camera's {} x {}. The model must come "
         "from these images, neither cropped nor turned",
         subject, size.width, size.height, camera.width, camera.height);
  }
}

Segments Survey::read_given(std::int64_t index) {
  Segments segments;
  if (!attempt([&] { segments.ends = io::read_segments(segment_files_[index]); })) return {};
  if (source_.images.empty() && !source_.image_size) return segments;
  const std::string& name = model_.images[index].name;
  const std::optional<io::ImageSize> size = size_of(name);
  if (!size) return {};
  require_aspect(index, *size, source_.image_size ? "by --image-size, " + name : name);
  segments.width = size->width;
  segments.height = size->height;
  return segments;
}

Array Survey::photograph(std::int64_t index) {
  if (!decoded_.empty()) return decoded_[index];
  Array image;
  if (!photograph_files_.empty() &&
      attempt([&] { image = io::read_image(photograph_files_[index]); })) {
    require_aspect(index, {image.columns(), image.rows()}, photograph_files_[index]);
  }
  return image;
}

void Survey::decode_ahead(ThreadPool& threads) {
  if (!given_.empty()) return;
  std::vector<Array> images(model_.images.size());
  threads.parallel_for(std::ssize(images),
                       [&](std::int64_t index, int) { images[index] = photograph(index); });
  decoded_ = std::move(images);
}

std::vector<Segments> Survey::segments(SegmentDetector& detector, const SegmentCache* cache,
                                       const Progress& progress) {
  if (!given_.empty()) return given_;
  // The cache is filled after each share, so an interrupted run loses little.
  constexpr std::int64_t share = 256;
  const std::int64_t total = std::ssize(model_.images);
  std::vector<Segments> all(total);
  if (cache != nullptr) cached_ = 0;
  for (std::int64_t first = 0; first < total; first += share) {
    const std::int64_t count = std::min(share, total - first);
    std::vector<std::optional<Segments>> known(count);
    std::vector<std::string> new_keys(count);
    const auto load = [&](std::int64_t at) -> SegmentDetector::Photograph {
      const Camera& camera = camera_of(first + at);
      std::string key;
      if (cache != nullptr) {
        if (!attempt([&] { key = cache->key_of(photograph_files_[first + at], camera); }))
          return {};
        known[at] = cache->find(key);
        if (known[at]) return {};
      }
      const Array image = photograph(first + at);
      if (!image.empty()) new_keys[at] = key;
      return {image, &camera};
    };
    const std::vector<Segments> found = detector.run(
        count, load, part_of(progress, 1.0 * first / total, 1.0 * (first + count) / total));
    for (std::int64_t at = 0; at < count; ++at) {
      all[first + at] = known[at].value_or(found[at]);
      if (known[at]) ++*cached_;
      if (!new_keys[at].empty()) cache->keep(new_keys[at], found[at]);
    }
  }
  return all;
}

void Survey::add_to(Report& report, std::span<const Segments> found) const {
  if (cached_) report.counts.push_back({"cached", *cached_});
  if (source_.skip_missing) report.counts.push_back({"skipped", std::ssize(skipped_)});
  constexpr int most_named = 10;
  for (int named = 0; const std::string& cause : skipped_) {
    if (++named > most_named) {
      report.warnings.push_back(fmt::format("skipped {} more", skipped_.size() - most_named));
      break;
    }
    report.warnings.push_back("skipped " + cause);
  }
  std::size_t misfits = 0;
  for (std::int64_t index = 0; index < std::ssize(found); ++index) {
    misfits += !source_.segments.empty() && misfit(found[index], camera_of(index)) ? 1 : 0;
  }
  if (2 * misfits > found.size()) {
    report.warnings.emplace_back(
        "the segments do not fit their cameras' frames; if they were found in resized images, "
        "give --image-size W,H. Their columns must be x1, y1, x2, y2");
  }
}

}  // namespace calotype::cli
