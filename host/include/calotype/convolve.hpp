#pragma once

#include <memory>
#include <string>
#include <vector>

#include "calotype/context.hpp"
#include "calotype/error.hpp"
#include "calotype/kernel_model.hpp"
#include "calotype/masked_image.hpp"
#include "calotype/option.hpp"
#include "calotype/report.hpp"

namespace calotype {

/// The one-line help of each field is in `describe`, and in `calotype convolve --help`.
struct ConvolveOptions {
  enum class Edge { blank, copy, replicate };
  enum class Strategy { automatic, per_pixel, combine };

  /// Divides the kernel by its sum at each pixel, which keeps the flux.
  bool normalize = true;
  /// Where the kernel overhangs the frame. `blank`: NaN, infinite variance and NO_DATA. `copy`: the
  /// input pixel. `replicate`: convolved as if the outermost pixels went on. The last two set EDGE.
  Edge edge = Edge::blank;
  /// Both give one answer within rounding; `automatic` takes the faster for the model.
  Strategy strategy = Strategy::automatic;
  /// Mask bits that label a pixel and so are copied, not spread: "DETECTED,INJECTED". lsst/afw
  /// spreads them all.
  std::string copied_planes = {};
};

std::vector<Option> describe(ConvolveOptions& options);

/// The planes lie where the input lay: on the host for host input, else on the GPU. Image and
/// variance are f32. There is a variance if one was given, and always a mask: of the input's type
/// if that has 16 or 32 bits and room for the bits that are set here, else u16 or u32.
struct Convolved : MaskedImage {
  Report report = {};
};

/// Spatially varying convolution of image, variance and mask, with lsst/afw's meaning:
///   image(x, y) = sum of K(i, j; x, y) image(x + i - left, y + j - top), without a flip,
///   the variance likewise with K^2, and the mask ORed, all over the taps that are not zero.
/// Plan once, run many times.
class Convolver {
 public:
  Convolver(const Context& context, const KernelModel& model, const ConvolveOptions& options = {});
  Convolver(Convolver&&) noexcept;
  Convolver& operator=(Convolver&&) noexcept;
  ~Convolver();

  /// The planes may have any type and strides, and at most 65,536 pixels a side. With input on the
  /// GPU this never waits for the stream.
  Convolved run(const MaskedView& input, const Progress& progress = {});

  const ConvolveOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace calotype
