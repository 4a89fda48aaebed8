#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <variant>

namespace calotype::cli {

/// A JSON value that can only be added to and printed, which keeps the JSON library's long header
/// out of every command. Bytes that are not UTF-8 become U+FFFD; NaN becomes null.
class Json {
 public:
  Json(std::monostate = {}) {}
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}

  static Json object() { return verbatim("{}"); }
  static Json array() { return verbatim("[]"); }
  template <class Range>
  static Json array(const Range& values) {
    Json list = array();
    for (const auto& value : values) list.push(value);
    return list;
  }

  /// For an object.
  Json& add(std::string_view key, const Json& value);
  /// For an array.
  Json& push(const Json& value);

  const std::string& text() const { return text_; }

 private:
  static Json verbatim(std::string text);

  std::string text_ = "null";
};

}  // namespace calotype::cli
