#include "generators/schedule/schedule_file.hpp"

#include <fmt/format.h>

#include <fstream>

#include "generators/schedule/setting_json.hpp"

namespace calotype {

using Json = nlohmann::ordered_json;

ScheduleFile ScheduleFile::read(const std::filesystem::path& path) {
  std::ifstream stream(path);
  if (!stream) throw ScheduleError("the file cannot be opened");
  try {
    const Json json = Json::parse(stream, nullptr, true, /*ignore_comments=*/true);
    if (!json.is_object() || !json.contains("format") || !json.contains("knobs")) {
      throw ScheduleError(R"(a schedule is an object like {"format": 1, "knobs": {...}})");
    }
    if (json["format"] != format) {
      throw ScheduleError(fmt::format("the file has format {}, and this release reads format {}",
                                      json["format"].dump(), format));
    }
    for (const auto& [key, value] : json.items()) {
      if (key != "format" && key != "machine" && key != "knobs") {
        throw ScheduleError(fmt::format(R"("{}" is none of "format", "machine" and "knobs")", key));
      }
    }
    return {json.value("machine", ""), json["knobs"].get<Settings>()};
  } catch (const Json::exception& error) {
    throw ScheduleError(error.what());
  }
}

std::string ScheduleFile::json() const {
  return Json{{"format", format}, {"machine", machine}, {"knobs", knobs}}.dump(2) + '\n';
}

std::string knob_space_json(const Schedule& schedule) {
  Json json = Json::object();
  for (const Knob& knob : schedule.knobs()) {
    json[knob.name] = {{"value", schedule.settings().at(knob.name)}, {"allowed", knob.allowed}};
  }
  return json.dump();
}

Schedule parse_knob_space(std::string_view json) {
  std::vector<Knob> knobs;
  Settings settings;
  const Json space = Json::parse(json);
  for (const auto& [name, entry] : space.items()) {
    knobs.push_back({name, entry.at("allowed").get<std::vector<Setting>>()});
    settings[name] = entry.at("value").get<Setting>();
  }
  Schedule schedule(std::move(knobs));
  schedule.apply(settings);
  return schedule;
}

}  // namespace calotype
