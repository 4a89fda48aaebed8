#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace calotype {

/// What happened in one run. Names are string literals, and entries stand in the order of the run.
struct Report {
  template <class T>
  struct Entry {
    std::string_view name;
    T value;
  };

  std::vector<Entry<std::int64_t>> counts;
  /// Wall time per stage, as the calling thread saw it.
  std::vector<Entry<double>> seconds;
  /// What the run measured or chose: numbers, and words such as a stop reason.
  std::vector<Entry<double>> figures = {};
  std::vector<Entry<std::string>> words = {};
  /// Whole sentences, about a result that stands but deserves a look.
  std::vector<std::string> warnings = {};

  /// The count of that name, or 0 if the run made none.
  std::int64_t count(std::string_view name) const {
    for (const auto& entry : counts) {
      if (entry.name == name) return entry.value;
    }
    return 0;
  }
};

}  // namespace calotype
