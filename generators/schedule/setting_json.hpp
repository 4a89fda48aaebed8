#pragma once

#include <nlohmann/json.hpp>

#include "generators/schedule/schedule.hpp"

template <>
struct nlohmann::adl_serializer<calotype::Setting> {
  template <class Json>
  static void to_json(Json& json, const calotype::Setting& setting) {
    std::visit([&](const auto& value) { json = value; }, setting);
  }

  /// Anything but a whole number becomes text, which the knob then refuses by name.
  template <class Json>
  static void from_json(const Json& json, calotype::Setting& setting) {
    if (json.is_number_integer() && json == json.template get<int>()) {
      setting = json.template get<int>();
    } else {
      setting = json.is_string() ? json.template get<std::string>() : json.dump();
    }
  }
};
