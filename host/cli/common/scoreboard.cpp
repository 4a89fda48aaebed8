#include "host/cli/common/scoreboard.hpp"

#include <fmt/core.h>

#include "host/cli/common/reports.hpp"

namespace calotype::cli {
namespace {

constexpr std::string_view columns = "{:<26}{:>7}{:>10} {:<3}{:>9}{:>9}{:>9}{:>8}  {:<9}{}";

/// Three significant digits, and no exponent for large numbers; more for a score near 1.
std::string rounded(double value) {
  if (value > 0.95 && value < 1.05) return fmt::format("{:.5g}", value);
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string_view verdict_of(const Score& score) {
  return score.comparable ? verdict(score.figure, *score.limits) : "unjudged";
}

template <class... Cells>
std::string line_of(const Cells&... cells) {
  std::string line = fmt::format(columns, cells...);
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace

std::string table_heading() {
  return line_of("workload", "threads", "measured", "", "must", "goal", "peer", "ratio", "verdict",
                 "peer's name");
}

std::string table_lines(const Score& score) {
  std::string text;
  if (const std::optional<Limits>& limits = score.limits) {
    const double ratio =
        limits->more_is_better ? score.figure / limits->peer : limits->peer / score.figure;
    text = line_of(score.pipeline + ' ' + score.name, score.threads, rounded(score.figure),
                   score.unit, rounded(limits->must), limits->goal ? rounded(*limits->goal) : "-",
                   rounded(limits->peer), score.figure > 0 ? rounded(ratio) + 'x' : "-",
                   verdict_of(score), score.peer);
  } else {
    text = fmt::format("{}: {} ms, the median of {} warm runs; the fastest took {} ms\n",
                       score.name, rounded(score.figure), score.timing->runs,
                       rounded(1e3 * score.timing->least_seconds));
  }
  for (const auto& [kernel, seconds] : score.kernel_seconds) {
    text += fmt::format("    {:<29}{:>10} ms\n", kernel, rounded(1e3 * seconds));
  }
  return text;
}

Json json_of(const Score& score) {
  Json object = Json::object();
  object.add("pipeline", score.pipeline)
      .add("name", score.name)
      .add("threads", score.threads)
      .add("measured", score.figure)
      .add("unit", score.unit);
  if (const std::optional<Limits>& limits = score.limits) {
    object.add("must", limits->must)
        .add("goal", limits->goal ? Json(*limits->goal) : Json())
        .add("peer", limits->peer)
        .add("peer_name", score.peer)
        .add("verdict", verdict_of(score));
  }
  if (const std::optional<Timing>& timing = score.timing) {
    object.add("runs", timing->runs)
        .add("seconds", Json::object()
                            .add("compute", timing->median_seconds)
                            .add("fastest", timing->least_seconds))
        .add("counts", json_of(timing->report.counts));
  }
  if (!score.kernel_seconds.empty()) {
    Json kernels = Json::object();
    for (const auto& [kernel, seconds] : score.kernel_seconds) kernels.add(kernel, seconds);
    object.add("kernels", kernels);
  }
  return object;
}

}  // namespace calotype::cli
