// Masked images in FITS files, in lsst/afw's layout or as separate images.
#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "calotype/masked_image.hpp"
#include "calotype/option.hpp"

#include "host/io/convolve/noise_model.hpp"
#include "host/io/fits/header.hpp"
#include "host/io/fits/writer.hpp"

namespace calotype::io {

/// What an image of errors holds: sigma squared, sigma, or one over sigma squared.
enum class NoiseKind { variance, sigma, weight };

inline constexpr Option::Range gain_range{1e-12, HUGE_VAL};
/// Of the read noise and the saturation.
inline constexpr Option::Range level_range{0, HUGE_VAL};

/// Where a frame is. What is left out is looked for in the image's own file.
struct ExposureSource {
  struct Image {
    std::filesystem::path path = {};
    std::string hdu = {};  ///< A number or a name.
  };

  Image image = {};
  Image mask = {};
  Image noise = {};
  NoiseKind noise_kind = NoiseKind::variance;
  Detector detector = {};
  std::optional<double> saturation = {};
};

/// What a result on the same grid takes over from its input.
struct ExposureCards {
  fits::Header primary;
  fits::Header image;
};

/// Image and variance are f32. The mask is u16 or u32, or absent if there is nothing to mark.
struct Exposure : MaskedImage {
  std::filesystem::path path = {};
  ExposureCards cards = {};
  bool has_origin = false;
  bool names_planes = false;  ///< Else they are the standard ones.
  /// "variance", "sigma" or "weight" for a stored plane, else as in ModelledVariance.
  std::string variance_source = {};
  std::vector<std::string> warnings = {};
};

Exposure read_exposure(const ExposureSource& source, ThreadPool& threads);

/// An empty primary HDU, then IMAGE, and MASK and VARIANCE if the packed host frame has them.
void write_exposure(fits::Writer& writer, const MaskedView& frame, const ExposureCards& cards);

}  // namespace calotype::io
