#include "host/io/sheet.hpp"

#include <algorithm>
#include <cmath>

namespace calotype::io {
namespace {

constexpr std::int64_t longest_panel = 1024;
constexpr Colour white{255, 255, 255};

std::int64_t binning_of(const View& image) {
  return (std::max(image.rows(), image.columns()) - 1) / longest_panel + 1;
}

}  // namespace

Array fit_to_panel(const View& image) {
  const std::int64_t factor = binning_of(image);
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

Sheet::Sheet(const View& frame, std::span<const Panel> panels)
    : factor_(binning_of(frame)),
      height_((frame.rows() - 1) / factor_ + 1),
      pitch_((frame.columns() - 1) / factor_ + 3),
      strip_(std::max<std::int64_t>(pitch_ / 14, 2)),
      canvas_(lay_out(panels)) {
  for (int index = 0; const Panel& panel : panels) {
    canvas_.text(index++ * pitch_ + strip_ / 4.0, 0.7 * strip_, text_height(), panel.title, white);
  }
}

void Sheet::box(int panel, double x, double y, double radius, Colour colour) {
  const double column = panel * pitch_ + (x + 0.5) / factor_ - 0.5;
  const double row = strip_ + height_ - 0.5 - (y + 0.5) / factor_;
  const double reach = (radius + 0.5) / factor_;
  for (const double side : {-reach, reach}) {
    canvas_.line(column - reach, row + side, column + reach, row + side, colour);
    canvas_.line(column + side, row - reach, column + side, row + reach, colour);
  }
}

void Sheet::line(int panel, double x0, double y0, double x1, double y1, Colour colour) {
  canvas_.line(across(panel, x0), down(y0), across(panel, x1), down(y1), colour);
}

void Sheet::label(int panel, double x, double y, const std::string& words, Colour colour) {
  canvas_.text(across(panel, x), down(y) + text_height() / 2, text_height(), words, colour);
}

void Sheet::add_legend(const std::string& words, Colour colour) {
  legend_end_ += strip_ + canvas_.text(legend_end_ + strip_ / 4.0, height_ + 1.7 * strip_,
                                       text_height(), words, colour);
}

Canvas Sheet::lay_out(std::span<const Panel> panels) const {
  const Array grey(DType::u8, {height_ + 2 * strip_, pitch_ * std::ssize(panels) - 2});
  std::ranges::fill(grey.span<std::uint8_t>(), 0);
  for (int index = 0; const Panel& panel : panels) {
    for (std::int64_t y = 0; y < panel.image.rows(); ++y) {
      const float* from = &panel.image.at<float>(y);
      auto* to = &grey.at<std::uint8_t>(strip_ + height_ - 1 - y, index * pitch_);
      for (std::int64_t x = 0; x < panel.image.columns(); ++x) {
        const double tone = panel.tone(from[x]);
        to[x] = tone > 0 ? static_cast<std::uint8_t>(255 * std::min(tone, 1.0)) : 0;
      }
    }
    ++index;
  }
  return {grey, grey.columns(), grey.rows(), Canvas::Ground::as_it_is};
}

}  // namespace calotype::io
