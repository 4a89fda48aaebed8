// Pictures of results, for people to look at.
#pragma once

#include <cstdint>
#include <string>

#include "calotype/array.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

struct Colour {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
};

/// From blue at 0 through green to red at 1; bright enough throughout for a dark ground.
Colour heat_colour(double level);
/// Bright colours for labels; neighbouring labels differ clearly.
Colour label_colour(std::int64_t label);

/// A dimmed grey copy of an image to draw on, enlarged by a whole factor if the image is small.
/// Positions are the image's, with pixel centres at integers. Drawing is antialiased.
class Canvas {
 public:
  /// `as_it_is` is for a u8 image that has been made to be looked at.
  enum class Ground { dimmed, as_it_is };

  /// An empty `image` gives a black ground.
  Canvas(const View& image, std::int64_t width, std::int64_t height,
         Ground ground = Ground::dimmed);

  /// Pixels of the picture for each of the image.
  int zoom() const { return zoom_; }
  void line(double x0, double y0, double x1, double y1, Colour colour);
  /// `radius` is in the picture's pixels.
  void dot(double x, double y, double radius, Colour colour);
  /// ASCII, from the left end of its baseline. Returns its width.
  double text(double x, double y, double height, const std::string& words, Colour colour);

  const View& pixels() const { return pixels_; }

 private:
  int zoom_;
  Array pixels_;
};

/// Writes a canvas's pixels, or a grey image of u8 or u16.
void write_png(OutputFile& file, const View& image);

}  // namespace calotype::io
