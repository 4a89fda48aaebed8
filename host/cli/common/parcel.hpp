// Values as bytes, for another process of the same build.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "calotype/array.hpp"
#include "calotype/report.hpp"

namespace calotype::cli {

/// Copied as it lies in memory, so it must hold no pointer.
template <class T>
concept PlainValue = std::is_trivially_copyable_v<T>;

class Parcel {
 public:
  template <class... Values>
  Parcel& put(const Values&... values) {
    (put_one(values), ...);
    return *this;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  void put_bytes(const void* data, std::size_t count);
  void put_one(const PlainValue auto& value) { put_bytes(&value, sizeof value); }
  void put_one(const std::string& text);
  void put_one(const Report& report);
  /// Packed, on the host.
  void put_one(const Array& array);
  template <class T>
  void put_one(const Report::Entry<T>& entry) {
    put(std::string(entry.name), entry.value);
  }
  template <class T>
  void put_one(const std::vector<T>& values) {
    put_one(values.size());
    for (const T& value : values) put_one(value);
  }

  std::string bytes_;
};

/// Takes the values in the order that they were put. Throws if the bytes run out.
class ParcelReader {
 public:
  explicit ParcelReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void get(Values&... values) {
    (get_one(values), ...);
  }
  bool done() const { return rest_.empty(); }

 private:
  void get_bytes(void* data, std::size_t count);
  std::size_t get_count();
  /// A report does not own its names, so this one lasts as long as the process.
  std::string_view get_name();
  void get_one(PlainValue auto& value) { get_bytes(&value, sizeof value); }
  void get_one(std::string& text);
  void get_one(Report& report);
  void get_one(Array& array);
  template <class T>
  void get_one(Report::Entry<T>& entry) {
    entry.name = get_name();
    get_one(entry.value);
  }
  template <class T>
  void get_one(std::vector<T>& values) {
    values.resize(get_count());
    for (T& value : values) get_one(value);
  }

  std::string_view rest_;
};

}  // namespace calotype::cli
