#include "generators/schedule/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace calotype {
namespace {

std::string allowed_text(const Knob& knob) {
  std::vector<std::string> texts(knob.allowed.size());
  std::ranges::transform(knob.allowed, texts.begin(), text_of);
  return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

std::string text_of(const Setting& setting) {
  const int* number = std::get_if<int>(&setting);
  return number != nullptr ? std::to_string(*number) : '"' + std::get<std::string>(setting) + '"';
}

void Schedule::apply(const Settings& settings) {
  for (const auto& [name, setting] : settings) {
    const Knob& knob = find(name);
    if (std::ranges::find(knob.allowed, setting) == knob.allowed.end()) {
      throw ScheduleError(fmt::format("knob \"{}\" is {}, but the allowed values are {}", name,
                                      text_of(setting), allowed_text(knob)));
    }
    settings_[name] = setting;
  }
}

void Schedule::require_complete() const {
  for (const Knob& knob : knobs_) {
    if (!settings_.contains(knob.name)) {
      throw ScheduleError(fmt::format("knob \"{}\" is missing; the allowed values are {}",
                                      knob.name, allowed_text(knob)));
    }
  }
}

int Schedule::operator[](std::string_view knob) const {
  const std::vector<Setting>& allowed = find(knob).allowed;
  const Setting& setting = settings_.at(std::string(knob));
  if (const int* number = std::get_if<int>(&setting)) return *number;
  return static_cast<int>(std::ranges::find(allowed, setting) - allowed.begin());
}

bool Schedule::is(std::string_view knob, std::string_view choice) const {
  return find(knob).allowed.at((*this)[knob]) == Setting(std::string(choice));
}

void Schedule::require(bool holds, const std::string& rule) {
  if (!holds) throw ScheduleError("the knobs conflict: " + rule);
}

const Knob& Schedule::find(std::string_view name) const {
  const auto found = std::ranges::find(knobs_, name, &Knob::name);
  if (found != knobs_.end()) return *found;
  std::string known;
  for (const Knob& knob : knobs_) known += fmt::format("\n  {}: {}", knob.name, allowed_text(knob));
  throw ScheduleError(fmt::format("there is no knob \"{}\". The knobs and their allowed values:{}",
                                  name, known.empty() ? " none" : known));
}

}  // namespace calotype
