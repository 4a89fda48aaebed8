// The shapes that components have.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "calotype/clean.hpp"

#include "host/clean/stages.hpp"

namespace calotype::clean {

struct Scale {
  double size = 0;
  double fwhm = 0;
  Array kernel = {};        ///< On the host: odd by odd, with a sum of 1.
  std::int64_t margin = 0;  ///< No component lies nearer to the edge.
  /// It is searched on a lattice with 2^shift pixels between points, which its kernel blurs over.
  int shift = 0;

  bool is_point() const { return kernel.size() == 1; }
};

/// The sizes that the options ask for, in rising order. `beam` is in pixels.
std::vector<double> scale_sizes(const CleanOptions& options, double beam, Size image,
                                std::vector<std::string>& warnings);
Scale make_scale(const CleanOptions& options, double size);
/// From a caller's kernel.
Scale make_scale(const View& kernel, Size image);

/// Scales for images of one size, with their kernels' spectra.
class ScaleBank {
 public:
  ScaleBank(Stages& stages, Size image, std::vector<Scale> scales);

  Size image() const { return image_; }
  const std::vector<Scale>& scales() const { return scales_; }
  int count() const { return static_cast<int>(scales_.size()); }
  bool has_extended() const { return !std::ranges::all_of(scales_, &Scale::is_point); }

  /// Convolution on this grid is circular, which no component's kernel reaches far enough to see.
  Size grid() const { return grid_; }
  /// The grid whose band holds a scale's spectrum, and that spectrum. A point has none.
  Size band(int scale) const;
  const View& spectrum(int scale) const { return spectra_[scale]; }

  /// a * b from their spectra on `grid`, at the points of a lattice that the target has.
  void convolve(const View& a, const View& b, const View& target) const;

  /// On the device, and the row in it at which each kernel starts: see generators/clean/render.cpp.
  const View& atlas() const { return atlas_; }
  std::int64_t atlas_row(int scale) const { return atlas_rows_[scale]; }

 private:
  Stages* stages_;
  Size image_;
  std::vector<Scale> scales_;
  Size grid_;
  std::vector<Array> spectra_;
  Array atlas_;
  std::vector<std::int64_t> atlas_rows_;
};

}  // namespace calotype::clean
