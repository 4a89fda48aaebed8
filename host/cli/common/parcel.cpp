#include "host/cli/common/parcel.hpp"

#include <mutex>
#include <set>

#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

void require_whole(bool whole) {
  if (!whole) fail(Error::Kind::invalid_input, "a stored result is damaged");
}

}  // namespace

void Parcel::put_bytes(const void* data, std::size_t count) {
  bytes_.append(static_cast<const char*>(data), count);
}

void Parcel::put_one(const std::string& text) {
  put_one(text.size());
  bytes_ += text;
}

void Parcel::put_one(const Report& report) {
  put(report.counts, report.seconds, report.figures, report.words, report.warnings);
}

void Parcel::put_one(const Array& array) {
  put_one(array.bytes());
  if (array.empty()) return;
  put(array.type(), array.shape());
  put_bytes(array.data(), array.bytes());
}

void ParcelReader::get_bytes(void* data, std::size_t count) {
  require_whole(count <= rest_.size());
  rest_.remove_prefix(rest_.copy(static_cast<char*>(data), count));
}

std::size_t ParcelReader::get_count() {
  std::size_t count = 0;
  get_one(count);
  require_whole(count <= rest_.size());
  return count;
}

std::string_view ParcelReader::get_name() {
  static std::mutex mutex;
  static std::set<std::string> names;
  std::string name;
  get_one(name);
  const std::scoped_lock lock(mutex);
  return *names.insert(name).first;
}

void ParcelReader::get_one(std::string& text) {
  text.resize(get_count());
  get_bytes(text.data(), text.size());
}

void ParcelReader::get_one(Report& report) {
  get(report.counts, report.seconds, report.figures, report.words, report.warnings);
}

void ParcelReader::get_one(Array& array) {
  array = {};
  const std::size_t bytes = get_count();
  if (bytes == 0) return;
  DType type = DType::u8;
  Dims shape;
  get(type, shape);
  array = Array(type, shape);
  require_whole(array.bytes() == bytes);
  get_bytes(array.data(), bytes);
}

}  // namespace calotype::cli
