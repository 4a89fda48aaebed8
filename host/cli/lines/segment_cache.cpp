#include "host/cli/lines/segment_cache.hpp"

#include <cstring>

#include "host/io/input_file.hpp"
#include "host/io/lines/segment_files.hpp"
#include "host/io/output_files.hpp"

namespace calotype::cli {
namespace {

// An entry is a digest of its key and of the rest; then, as floats, the image's width and height
// and the ends of each segment.
constexpr std::size_t digest_bytes = 16;
constexpr std::size_t size_bytes = 2 * sizeof(float);
constexpr std::size_t row_bytes = 4 * sizeof(float);

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

std::string content_of(const std::filesystem::path& path) {
  const io::InputFile file(path);
  return file.peek(file.size());
}

}  // namespace

SegmentCache::SegmentCache(std::filesystem::path folder, SegmentOptions options)
    : folder_(std::move(folder)), settings_(capabilities(false).version) {
  for (const Option& option : describe(options)) {
    settings_ += fmt::format(" {}={}", option.name(), option.text());
  }
}

std::string SegmentCache::key_of(const std::filesystem::path& image, const Camera& camera) const {
  std::string recipe =
      fmt::format("{} {} {} {}", settings_, name_of(camera.model), camera.width, camera.height);
  for (const double parameter : camera.parameters) recipe += fmt::format(" {}", parameter);
  return digest_of(content_of(image)) + '-' + digest_of(recipe);
}

std::filesystem::path SegmentCache::path_of(const std::string& key) const { return folder_ / key; }

std::optional<Segments> SegmentCache::find(const std::string& key) const {
  std::string entry;
  try {
    entry = content_of(path_of(key));
  } catch (const Error&) {
    return {};
  }
  if (entry.size() < digest_bytes + size_bytes) return {};
  const std::string numbers = entry.substr(digest_bytes);
  if (!entry.starts_with(digest_of(key + numbers))) return {};
  std::array<float, 2> size{};
  std::memcpy(size.data(), numbers.data(), size_bytes);
  const auto rows = static_cast<std::int64_t>((numbers.size() - size_bytes) / row_bytes);
  Segments segments{Array(DType::f32, {rows, 4}), static_cast<std::int64_t>(size[0]),
                    static_cast<std::int64_t>(size[1])};
  if (rows > 0) std::memcpy(segments.ends.data(), &numbers[size_bytes], segments.ends.bytes());
  return segments;
}

void SegmentCache::keep(const std::string& key, const Segments& segments) const {
  std::vector<float> values{static_cast<float>(segments.width),
                            static_cast<float>(segments.height)};
  for (std::int64_t row = 0; row < segments.size(); ++row) {
    const std::array<double, 4> ends = io::ends_of(segments, row);
    values.insert(values.end(), ends.begin(), ends.end());
  }
  const std::string numbers(reinterpret_cast<const char*>(values.data()),
                            values.size() * sizeof(float));
  io::OutputSet files;
  files.add(path_of(key)).write(digest_of(key + numbers) + numbers);
  files.commit();
}

}  // namespace calotype::cli
