#include "host/cli/common/batch_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "host/cli/common/reports.hpp"

namespace calotype::cli {
namespace {

using State = ItemResult::State;

Json item_json(const Item& item, const ItemResult& result) {
  constexpr std::array state_names{"done", "skipped", "failed"};
  Json object = Json::object();
  object.add("input", item.name()).add("status", state_names.at(static_cast<int>(result.state)));
  if (result.state == State::failed) return object.add("error", result.error);
  Json outputs = Json::array();
  for (const std::filesystem::path& output : item.outputs) outputs.push(output.string());
  object.add("outputs", outputs);
  if (result.state == State::skipped) return object;
  const Report& report = result.report;
  object.add("counts", json_of(report.counts));
  for (const auto& [name, value] : report.figures) object.add(name, value);
  for (const auto& [name, value] : report.words) object.add(name, value);
  if (!report.warnings.empty()) {
    Json warnings = Json::array();
    for (const std::string& warning : report.warnings) warnings.push(warning);
    object.add("warnings", warnings);
  }
  return object.add("seconds", result.seconds.json()).add("stages", json_of(report.seconds));
}

struct Totals {
  Report report;
  Seconds seconds;
};

Totals add_up(const std::vector<ItemResult>& results) {
  Totals totals;
  for (const ItemResult& result : results) {
    totals.seconds.read += result.seconds.read;
    totals.seconds.compute += result.seconds.compute;
    totals.seconds.write += result.seconds.write;
    add_counts(totals.report, result.report);
  }
  return totals;
}

/// "3 done, 1 failed in 0.12 s: 70210 edgels"
std::string summary(const std::vector<ItemResult>& results, const Totals& totals, double seconds) {
  const auto number = [&](State state) {
    return std::ranges::count(results, state, &ItemResult::state);
  };
  std::string line = fmt::format("{} done", number(State::done));
  if (number(State::skipped) > 0) line += fmt::format(", {} skipped", number(State::skipped));
  if (number(State::failed) > 0) line += fmt::format(", {} failed", number(State::failed));
  line += fmt::format(" in {:.3f} s", seconds);
  for (const char* separator = ":"; const auto& [name, value] : totals.report.counts) {
    line += fmt::format("{} {} {}", std::exchange(separator, ","), value, name);
  }
  return line;
}

/// "convolved template, flux ratio 0.7991"
std::string findings(const Report& report) {
  std::string line;
  const auto add = [&](std::string name, const std::string& value) {
    std::ranges::replace(name, '_', ' ');
    line += fmt::format("{}{} {}", line.empty() ? "" : ", ", name, value);
  };
  for (const auto& [name, value] : report.words) add(std::string(name), value);
  for (const auto& [name, value] : report.figures)
    add(std::string(name), fmt::format("{:.4g}", value));
  return line;
}

}  // namespace

void BatchReport::add_to(Json& report) const {
  const Totals totals = add_up(results);
  Json list = Json::array();
  for (std::size_t index = 0; index < items.size(); ++index) {
    list.push(item_json(items[index], results[index]));
  }
  report.add("counts", json_of(totals.report.counts))
      .add("seconds", totals.seconds.json().add("elapsed", elapsed))
      .add("items", list);
}

void BatchReport::tell_summary() const {
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::string line = findings(results[index].report);
    if (!line.empty()) tell(fmt::format("{}: {}", items[index].name(), line));
  }
  tell(summary(results, add_up(results), elapsed));
}

}  // namespace calotype::cli
