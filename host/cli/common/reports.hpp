// The library's reports, added up and as JSON.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "calotype/report.hpp"

#include "host/cli/common/json.hpp"

namespace calotype::cli {

inline void add_counts(Report& total, const Report& part) {
  for (const auto& count : part.counts) {
    const auto known =
        std::ranges::find(total.counts, count.name, &Report::Entry<std::int64_t>::name);
    if (known == total.counts.end()) {
      total.counts.push_back(count);
    } else {
      known->value += count.value;
    }
  }
}

template <class T>
Json json_of(const std::vector<Report::Entry<T>>& entries) {
  Json object = Json::object();
  for (const auto& [name, value] : entries) object.add(name, value);
  return object;
}

}  // namespace calotype::cli
