// Knobs and their values. Knows nothing of Halide, so the tuner uses it too.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace calotype {

/// A knob's value: a number, or the name of a strategy.
using Setting = std::variant<int, std::string>;
using Settings = std::map<std::string, Setting, std::less<>>;

std::string text_of(const Setting& setting);

struct Knob {
  std::string name;
  /// Numbers in rising order, so that the tuner knows which are neighbours.
  std::vector<Setting> allowed;
};

/// A schedule that cannot be built: a misspelt knob, a value not allowed, or values in conflict.
class ScheduleError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value for each of a kernel's knobs.
class Schedule {
 public:
  Schedule() = default;
  explicit Schedule(std::vector<Knob> knobs) : knobs_(std::move(knobs)) {}

  /// Takes over `settings`. Throws unless each names a knob and is allowed for it.
  void apply(const Settings& settings);
  /// Throws unless every knob has a value.
  void require_complete() const;

  const std::vector<Knob>& knobs() const { return knobs_; }
  const Settings& settings() const { return settings_; }

  /// A number; for a named choice, its index.
  int operator[](std::string_view knob) const;
  bool is(std::string_view knob, std::string_view choice) const;

  /// States a constraint between knobs. `rule` says it in words, with the knobs' names.
  static void require(bool holds, const std::string& rule);

 private:
  const Knob& find(std::string_view name) const;

  std::vector<Knob> knobs_;
  Settings settings_;
};

}  // namespace calotype
