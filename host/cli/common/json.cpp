#include "host/cli/common/json.hpp"

#include <nlohmann/json.hpp>

namespace calotype::cli {

Json::Json(double value) : text_(nlohmann::json(value).dump()) {}

Json::Json(std::string_view value)
    : text_(nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {}

Json Json::verbatim(std::string text) {
  Json value;
  value.text_ = std::move(text);
  return value;
}

Json& Json::add(std::string_view key, const Json& value) {
  return push(verbatim(Json(key).text_ + ": " + value.text_));
}

Json& Json::push(const Json& value) {
  const bool first = text_.size() == 2;
  text_.insert(text_.size() - 1, first ? value.text_ : ", " + value.text_);
  return *this;
}

}  // namespace calotype::cli
