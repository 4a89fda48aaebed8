#include "host/io/convolve/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>

#include "host/io/convolve/noise_model.hpp"
#include "host/io/picture.hpp"

namespace calotype::io {
namespace {

constexpr std::int64_t longest_panel = 1024;
constexpr Colour white{255, 255, 255};

/// Means of the finite pixels in blocks of factor x factor.
Array binned(const View& image, std::int64_t factor) {
  const auto reduced = [factor](std::int64_t side) { return (side + factor - 1) / factor; };
  Array means(DType::f32, {reduced(image.rows()), reduced(image.columns())});
  for (std::int64_t row = 0; row < means.rows(); ++row) {
    for (std::int64_t column = 0; column < means.columns(); ++column) {
      float sum = 0;
      float count = 0;
      for (auto y = row * factor; y < std::min(image.rows(), (row + 1) * factor); ++y) {
        const float* line = &image.at<float>(y);
        for (auto x = column * factor; x < std::min(image.columns(), (column + 1) * factor); ++x) {
          if (!std::isfinite(line[x])) continue;
          sum += line[x];
          ++count;
        }
      }
      means.at<float>(row, column) = count > 0 ? sum / count : NAN;
    }
  }
  return means;
}

/// Brightness from 0 to 1, for a value in sigmas above the sky.
double sky_tone(double sigmas) { return 0.15 + 0.85 * std::asinh(sigmas / 3) / std::asinh(100.0); }
double difference_tone(double sigmas) { return 0.5 + sigmas / 16; }

struct Panel {
  std::string title;
  View image;
  double (*tone)(double sigmas) = sky_tone;
};

/// A row of panels between a strip for their titles and one for a legend.
class Sheet {
 public:
  explicit Sheet(std::span<const Panel> panels)
      : factor_((std::max(panels[0].image.rows(), panels[0].image.columns()) - 1) / longest_panel +
                1),
        height_((panels[0].image.rows() - 1) / factor_ + 1),
        pitch_((panels[0].image.columns() - 1) / factor_ + 3),
        strip_(std::max<std::int64_t>(pitch_ / 14, 2)),
        canvas_(lay_out(panels)) {
    for (int index = 0; const Panel& panel : panels) {
      canvas_.text(index++ * pitch_ + strip_ / 4.0, 0.7 * strip_, text_height(), panel.title,
                   white);
    }
  }

  /// A square round a pixel of a panel's image.
  void box(int panel, double x, double y, double radius, Colour colour) {
    const double across = panel * pitch_ + (x + 0.5) / factor_ - 0.5;
    const double down = strip_ + height_ - 0.5 - (y + 0.5) / factor_;
    const double reach = (radius + 0.5) / factor_;
    for (const double side : {-reach, reach}) {
      canvas_.line(across - reach, down + side, across + reach, down + side, colour);
      canvas_.line(across + side, down - reach, across + side, down + reach, colour);
    }
  }

  void add_legend(const std::string& words, Colour colour) {
    legend_end_ += strip_ + canvas_.text(legend_end_ + strip_ / 4.0, height_ + 1.7 * strip_,
                                         text_height(), words, colour);
  }

  void write(OutputFile& file) const { write_png(file, canvas_.pixels()); }

 private:
  double text_height() const { return 0.45 * strip_; }

  /// All panels are scaled by the noise of the first, so that they can be compared.
  Canvas lay_out(std::span<const Panel> panels) const {
    const Array grey(DType::u8, {height_ + 2 * strip_, pitch_ * std::ssize(panels) - 2});
    std::ranges::fill(grey.span<std::uint8_t>(), 0);
    double sigma = 0;
    for (int index = 0; const Panel& panel : panels) {
      const Array image = binned(panel.image, factor_);
      const Sky sky = measure_sky(image);
      if (index == 0) sigma = sky.variance > 0 ? std::sqrt(sky.variance) : 1;
      for (std::int64_t y = 0; y < height_; ++y) {
        const float* from = &image.at<float>(y);
        auto* to = &grey.at<std::uint8_t>(strip_ + height_ - 1 - y, index * pitch_);
        for (std::int64_t x = 0; x < image.columns(); ++x) {
          const double tone = panel.tone((from[x] - sky.level) / sigma);
          to[x] = tone > 0 ? static_cast<std::uint8_t>(255 * std::min(tone, 1.0)) : 0;
        }
      }
      ++index;
    }
    return {grey, grey.columns(), grey.rows(), Canvas::Ground::as_it_is};
  }

  std::int64_t factor_;
  std::int64_t height_;
  std::int64_t pitch_;
  std::int64_t strip_;
  Canvas canvas_;
  double legend_end_ = 0;
};

}  // namespace

void write_convolution_picture(OutputFile& file, const View& input, const View& output) {
  Sheet(std::array{Panel{"input", input}, Panel{"convolved", output}}).write(file);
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
  Sheet sheet(
      std::array{Panel{"science", science},
                 Panel{fit.convolved_science ? "matched science" : "matched template", matched},
                 Panel{"difference", difference.image, difference_tone}});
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
