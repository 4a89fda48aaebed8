#include "host/io/convolve/pictures.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "host/io/convolve/noise_model.hpp"
#include "host/io/sheet.hpp"

namespace calotype::io {
namespace {

/// Brightness from 0 to 1, for a value in sigmas above the sky.
double sky_tone(double sigmas) { return 0.15 + 0.85 * std::asinh(sigmas / 3) / std::asinh(100.0); }
double difference_tone(double sigmas) { return 0.5 + sigmas / 16; }

struct Frame {
  std::string title;
  View image;
  double (*tone)(double sigmas) = sky_tone;
};

/// All frames are scaled by the noise of the first, so that they can be compared.
Sheet sheet_of(std::span<const Frame> frames) {
  std::vector<Panel> panels;
  panels.reserve(frames.size());
  double sigma = 0;
  for (const Frame& frame : frames) {
    const Array image = fit_to_panel(frame.image);
    const Sky sky = measure_sky(image);
    if (panels.empty()) sigma = sky.variance > 0 ? std::sqrt(sky.variance) : 1;
    panels.push_back({frame.title, image, [sky, sigma, tone = frame.tone](double value) {
                        return tone((value - sky.level) / sigma);
                      }});
  }
  return {frames[0].image, panels};
}

}  // namespace

void write_convolution_picture(OutputFile& file, const View& input, const View& output) {
  sheet_of(std::array{Frame{"input", input}, Frame{"convolved", output}}).write(file);
}

void write_subtraction_picture(OutputFile& file, const View& science, const Subtraction& result) {
  struct Mark {
    Stamp::Status status;
    const char* meaning;
    Colour colour;
  };
  constexpr std::array marks{
      Mark{Stamp::Status::used, "stamps used", {90, 230, 120}},
      Mark{Stamp::Status::spare, "spare", {90, 170, 255}},
      Mark{Stamp::Status::rejected_flux, "rejected for flux", {255, 200, 40}},
      Mark{Stamp::Status::rejected_residual, "rejected for residual", {255, 90, 110}}};

  const auto& [difference, matched, fit, report] = result;
  Sheet sheet = sheet_of(
      std::array{Frame{"science", science},
                 Frame{fit.convolved_science ? "matched science" : "matched template", matched},
                 Frame{"difference", difference.image, difference_tone}});
  for (const auto& [status, meaning, colour] : marks) {
    int count = 0;
    for (const Stamp& stamp : fit.stamps) {
      if (stamp.status != status) continue;
      ++count;
      // The difference is left clear, but for the places that deserve a look.
      const bool rejected = status != Stamp::Status::used && status != Stamp::Status::spare;
      for (int panel = 0; panel < (rejected ? 3 : 2); ++panel) {
        sheet.box(panel, stamp.x - difference.x0, stamp.y - difference.y0, stamp.radius, colour);
      }
    }
    sheet.add_legend(fmt::format("{} {}", count, meaning), colour);
  }
  sheet.write(file);
}

}  // namespace calotype::io
