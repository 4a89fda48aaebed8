#include "host/io/picture.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "calotype/interop/opencv.hpp"

#include "runtime/fail.hpp"

namespace calotype::io {
namespace {

constexpr std::int64_t comfortable_side = 1600;
constexpr int fraction_bits = 8;

/// The mean of the colour channels, from its least finite value (0) to its greatest (`white`).
cv::Mat stretched_grey(const View& image, double white) {
  cv::Mat_<float> grey(static_cast<int>(image.rows()), static_cast<int>(image.columns()), 0.0F);
  const int colours = image.channels() >= 3 ? 3 : 1;
  visit(image.type(), [&]<class T>(T) {
    for (int y = 0; y < grey.rows; ++y) {
      for (int colour = 0; colour < colours; ++colour) {
        const T* row = &image.at<T>(y, 0, colour);
        for (int x = 0; x < grey.cols; ++x) grey(y, x) += row[x * image.strides()[1]];
      }
    }
  });
  const cv::Mat finite = cv::abs(grey) <= std::numeric_limits<float>::max();
  cv::Mat stretched(grey.size(), CV_8U, cv::Scalar(0));
  cv::normalize(grey, stretched, 0, white, cv::NORM_MINMAX, CV_8U, finite);
  return stretched;
}

cv::Point picture_point(double x, double y, int zoom) {
  const auto place = [zoom](double position) {
    return cvRound(((position + 0.5) * zoom - 0.5) * (1 << fraction_bits));
  };
  return {place(x), place(y)};
}

cv::Scalar bgr(Colour colour) { return cv::Scalar(colour.blue, colour.green, colour.red); }

}  // namespace

Colour heat_colour(double level) {
  static const cv::Mat table = [] {
    std::vector<std::uint8_t> levels(256);
    std::iota(levels.begin(), levels.end(), 0);
    cv::Mat colours;
    cv::applyColorMap(levels, colours, cv::COLORMAP_TURBO);
    return colours;
  }();
  // Turbo's two ends are nearly black.
  const auto& entry =
      table.at<cv::Vec3b>(cvRound(std::lerp(30, 215, level > 0 ? std::min(level, 1.0) : 0)));
  return {entry[2], entry[1], entry[0]};
}

Colour label_colour(std::int64_t label) {
  constexpr auto palette = std::to_array<Colour>({{255, 200, 40},
                                                  {60, 210, 255},
                                                  {255, 95, 130},
                                                  {110, 240, 110},
                                                  {200, 140, 255},
                                                  {255, 140, 50},
                                                  {70, 245, 210}});
  return palette[label % palette.size()];
}

Canvas::Canvas(const View& image, std::int64_t width, std::int64_t height, Ground ground)
    : zoom_(static_cast<int>(
          std::clamp<std::int64_t>(comfortable_side / std::max(width, height), 1, 40))) {
  const Array stored(DType::u8, {height * zoom_, width * zoom_, 3});
  pixels_ = {stored.flipped(2), stored.owner()};
  cv::Mat picture = to_opencv(pixels_);
  if (image.empty()) {
    picture.setTo(0);
    return;
  }
  constexpr double dimmed_white = 140;
  cv::Mat enlarged;
  cv::resize(ground == Ground::dimmed ? stretched_grey(image, dimmed_white) : to_opencv(image),
             enlarged, picture.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  cv::cvtColor(enlarged, picture, cv::COLOR_GRAY2BGR);
}

void Canvas::line(double x0, double y0, double x1, double y1, Colour colour) {
  cv::line(to_opencv(pixels_), picture_point(x0, y0, zoom_), picture_point(x1, y1, zoom_),
           bgr(colour), zoom_ >= 3 ? 2 : 1, cv::LINE_AA, fraction_bits);
}

void Canvas::dot(double x, double y, double radius, Colour colour) {
  cv::circle(to_opencv(pixels_), picture_point(x, y, zoom_), cvRound(radius * (1 << fraction_bits)),
             bgr(colour), cv::FILLED, cv::LINE_AA, fraction_bits);
}

double Canvas::text(double x, double y, double height, const std::string& words, Colour colour) {
  constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
  const int thickness = height * zoom_ > 22 ? 2 : 1;
  const double scale = cv::getFontScaleFromHeight(font, cvRound(height * zoom_), thickness);
  cv::putText(to_opencv(pixels_), words, picture_point(x, y, zoom_) / (1 << fraction_bits), font,
              scale, bgr(colour), thickness, cv::LINE_AA);
  return cv::getTextSize(words, font, scale, thickness, nullptr).width / static_cast<double>(zoom_);
}

void write_png(OutputFile& file, const View& image) {
  // OpenCV sets its codecs up at first use. Done under our own guard, ThreadSanitizer can follow
  // it.
  static const bool can_write = cv::haveImageWriter(".png");
  std::vector<std::uint8_t> bytes;
  if (!can_write || !cv::imencode(".png", to_opencv(image), bytes)) {
    fail(Error::Kind::io, "a picture of {} cannot be stored as PNG", image.shape().text());
  }
  file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace calotype::io
