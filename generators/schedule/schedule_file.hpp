// Schedules as JSON: the files under schedules/, and the knob space in the kernel table.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "generators/schedule/schedule.hpp"

namespace calotype {

struct ScheduleFile {
  static constexpr int format = 1;

  /// The machine that the values were tuned on.
  std::string machine;
  Settings knobs;

  /// Throws ScheduleError; the caller adds the path.
  static ScheduleFile read(const std::filesystem::path& path);
  std::string json() const;
};

/// The knobs, their allowed values and their settings, as KernelBuild::knob_space holds them.
std::string knob_space_json(const Schedule& schedule);
Schedule parse_knob_space(std::string_view json);

}  // namespace calotype
