#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/tune/results.hpp"

namespace calotype::tune {
namespace {

constexpr int columns = 2;
constexpr int cell_width = 460;
constexpr int cell_height = 250;
constexpr int legend_height = 30;
// The axes' box within a cell.
constexpr int left = 60;
constexpr int top = 35;
constexpr int width = 380;
constexpr int height = 170;
/// Times beyond this many times the shipped one are drawn at the top.
constexpr double slowest = 2;

std::string label(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     text);
}

std::string panel(const KernelResult& result) {
  std::vector<Trial> trials = result.trials;
  std::erase_if(trials, [](const Trial& trial) { return trial.status == Status::invalid; });
  double fastest = 0.9;
  for (const Trial& trial : trials) fastest = std::min(fastest, 0.95 * trial.comparison.ratio);
  const auto x = [&](double trial) { return left + width * trial / (trials.size() + 1); };
  const auto y = [&](double ratio) {
    return top +
           height * std::log(slowest / std::min(ratio, slowest)) / std::log(slowest / fastest);
  };
  const auto level = [&](double ratio, const char* kind) {
    return fmt::format(R"(<path class="{}" d="M{} {:.1f}h{}"/>)", kind, left, y(ratio), width);
  };

  std::string svg = fmt::format(R"(<rect class="frame" x="{}" y="{}" width="{}" height="{}"/>)",
                                left, top, width, height);
  svg +=
      label(left, top - 10, "start",
            fmt::format("<tspan font-weight=\"bold\">{}</tspan>: {:.3g} to {:.3g} ms",
                        result.kernel, 1e3 * result.shipped_seconds, 1e3 * result.tuned_seconds));
  for (const double ratio : {fastest, 1.0, 0.7 * slowest, slowest}) {
    svg += label(left - 6, y(ratio) + 4, "end",
                 fmt::format("{:.3g}", 1e3 * ratio * result.shipped_seconds));
  }
  svg += label(x(1), top + height + 16, "middle", "1");
  svg += label(x(trials.size()), top + height + 16, "middle", std::to_string(trials.size()));
  svg += label(left + width / 2.0, top + height + 16, "middle", "trials");
  svg += level(1, "before") + level(result.tuned_seconds / result.shipped_seconds, "after");

  std::string steps;
  double best = slowest;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const bool right = trials[index].status == Status::measured;
    const double ratio = right ? trials[index].comparison.ratio : slowest;
    best = std::min(best, ratio);
    svg += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="2.5"/>)",
                       right ? "trial" : "fault", x(index + 1), y(ratio));
    steps += fmt::format("{}{:.1f}{}{:.1f}", index == 0 ? 'M' : 'H', x(index + 1),
                         index == 0 ? ' ' : 'V', y(best));
  }
  return svg + fmt::format(R"(<path class="best" d="{}H{}"/>)", steps, left + width);
}

}  // namespace

std::string Results::plot() const {
  std::string panels;
  int count = 0;
  for (const KernelResult& result : kernels) {
    if (result.shipped_seconds == 0 || result.trials.empty()) continue;
    panels +=
        fmt::format("<g transform=\"translate({} {})\">{}</g>\n", count % columns * cell_width,
                    legend_height + count / columns * cell_height, panel(result));
    ++count;
  }
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="12">
<style>
path, .frame {{ fill: none }} .frame {{ stroke: #bbb }} .trial {{ fill: #9db4cc }} .fault {{ fill: #d1495b }}
.best {{ stroke: #1d4e89; stroke-width: 2 }} .before {{ stroke: #666; stroke-dasharray: 5 4 }} .after {{ stroke: #2a9d5c }}
</style>
<rect width="100%" height="100%" fill="white"/>
<text x="{}" y="22">Milliseconds of <tspan fill="#6f8fb0">each trial</tspan> and <tspan fill="#1d4e89">the best so far</tspan>; <tspan fill="#666">before</tspan> and <tspan fill="#2a9d5c">after, as confirmed</tspan>; <tspan fill="#d1495b">wrong, failed, crashed or hung</tspan></text>
{}</svg>
)svg",
      columns * cell_width, legend_height + (count + columns - 1) / columns * cell_height, left,
      panels);
}

}  // namespace calotype::tune
