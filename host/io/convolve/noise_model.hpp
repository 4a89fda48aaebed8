// A variance for frames that come without one.
#pragma once

#include <optional>
#include <string>

#include "calotype/array.hpp"

#include "host/io/fits/header.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::io {

struct Detector {
  std::optional<double> gain = {};        ///< Electrons per count.
  std::optional<double> read_noise = {};  ///< In electrons.

  static Detector from(const fits::Header& header);
};

struct Sky {
  double level = 0;
  double variance = 0;
};

/// From a sample of a packed f32 image. Sources, gradients and blanks hardly move it.
Sky measure_sky(const View& image);

struct ModelledVariance {
  Array variance;
  /// What it rests on: "gain", "gain and sky", "sky" or "few counts".
  std::string source;
  std::string warning = {};
};

/// counts / gain + (read noise / gain)^2, from what the user has `given`, or else the header has
/// `stated`. Where the sky's own scatter contradicts that, as it does once the sky has been
/// subtracted, the scatter stands for the sky and the gain only for what is above it.
ModelledVariance model_variance(const View& image, const Detector& given, const Detector& stated,
                                ThreadPool& threads);

}  // namespace calotype::io
