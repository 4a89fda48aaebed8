// Images side by side as PNG, with the first row at the bottom, as FITS viewers show them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "host/io/picture.hpp"

namespace calotype::io {

/// A packed f32 host image, binned until it fits a panel. Blanks stay out of the means.
Array fit_to_panel(const View& image);

struct Panel {
  std::string title;
  Array image = {};  ///< From `fit_to_panel`. Without one the panel is black.
  /// The brightness of a value, from 0 to 1.
  std::function<double(double value)> tone = {};
};

/// A row of panels between a strip for their titles and one for a legend.
class Sheet {
 public:
  /// `frame` has the size of the images before they were binned.
  Sheet(const View& frame, std::span<const Panel> panels);

  /// A square round a pixel of a panel's image.
  void box(int panel, double x, double y, double radius, Colour colour);
  /// These two count from (0, 0) at a panel's lower left to (1, 1) at its upper right.
  void line(int panel, double x0, double y0, double x1, double y1, Colour colour);
  void label(int panel, double x, double y, const std::string& words, Colour colour);
  void add_legend(const std::string& words, Colour colour);

  void write(OutputFile& file) const { write_png(file, canvas_.pixels()); }

 private:
  double text_height() const { return 0.45 * strip_; }
  double across(int panel, double x) const { return panel * pitch_ + x * (pitch_ - 3); }
  double down(double y) const { return strip_ + (1 - y) * (height_ - 1); }
  Canvas lay_out(std::span<const Panel> panels) const;

  std::int64_t factor_;
  std::int64_t height_;
  std::int64_t pitch_;
  std::int64_t strip_;
  Canvas canvas_;
  double legend_end_ = 0;
};

}  // namespace calotype::io
