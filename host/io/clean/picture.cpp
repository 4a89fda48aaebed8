#include "host/io/clean/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/io/clean/tables.hpp"
#include "host/io/sheet.hpp"

namespace calotype::io {
namespace {

constexpr Colour pale{200, 200, 200};

/// On a logarithmic axis, with a rule at each power of ten.
void draw_peaks(Sheet& sheet, int panel, const std::vector<float>& peaks) {
  constexpr double left = 0.16;
  constexpr double right = 0.97;
  constexpr double bottom = 0.1;
  constexpr double top = 0.95;
  constexpr std::size_t most_points = 2000;
  std::vector<double> levels(peaks.size());
  std::ranges::transform(peaks, levels.begin(),
                         [](float peak) { return std::log10(std::abs(peak)); });
  std::erase_if(levels, [](double level) { return !std::isfinite(level); });
  if (levels.empty()) return;

  const int low = static_cast<int>(std::floor(std::ranges::min(levels)));
  const int high = static_cast<int>(std::floor(std::ranges::max(levels))) + 1;
  const auto height = [&](double level) {
    return std::lerp(bottom, top, (level - low) / (high - low));
  };
  for (int power = low; power <= high; ++power) {
    sheet.line(panel, left, height(power), right, height(power), {70, 70, 70});
    sheet.label(panel, 0.03, height(power), fmt::format("1e{}", power), pale);
  }
  const std::size_t last = levels.size() - 1;
  const auto place = [&](std::size_t at) {
    return std::lerp(left, right, static_cast<double>(at) / levels.size());
  };
  const std::size_t stride = last / most_points + 1;
  for (std::size_t at = 0; at <= last; at += stride) {
    const std::size_t next = std::min(at + stride, last);
    sheet.line(panel, place(at), height(levels[at]), place(next), height(levels[next]),
               label_colour(0));
  }
  sheet.label(panel, left, bottom / 2, "0", pale);
  sheet.label(panel, right - 0.12, bottom / 2, std::to_string(peaks.size()), pale);
}

}  // namespace

void write_clean_picture(OutputFile& file, const View& dirty, const Cleaned& result,
                         const std::string& name) {
  const Array before = fit_to_panel(dirty);
  double peak = 0;
  for (const float value : before.span<float>()) peak = std::max<double>(peak, std::abs(value));
  // One stretch for both images, which shows all from the noise to the peak.
  const double noise = std::max({figure_of(result, "noise"), 1e-5 * peak, 1e-30});
  const auto sky_tone = [noise, range = std::asinh(std::max(peak / noise / 3, 3.0))](double value) {
    return 0.15 + 0.85 * std::asinh(value / noise / 3) / range;
  };

  std::vector<Panel> panels{{"dirty", before, sky_tone}};
  if (!result.restored.empty()) {
    panels.push_back({"restored", fit_to_panel(result.restored), sky_tone});
  }
  panels.push_back({"residual, +-8 sigma", fit_to_panel(result.residual),
                    [noise](double value) { return 0.5 + value / noise / 16; }});
  panels.push_back({"peak against iterations"});

  Sheet sheet(dirty, panels);
  draw_peaks(sheet, static_cast<int>(panels.size()) - 1, result.peaks);
  sheet.add_legend(fmt::format("{}{} components, flux {:.4g}, sigma {:.3g}, stop: {}", name,
                               result.components.size(), figure_of(result, "flux"),
                               figure_of(result, "noise"), name_of(result.stop)),
                   pale);
  sheet.write(file);
}

}  // namespace calotype::io
