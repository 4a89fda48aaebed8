#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/array.hpp"
#include "calotype/context.hpp"
#include "calotype/error.hpp"
#include "calotype/option.hpp"
#include "calotype/report.hpp"

namespace calotype {

/// The range and the one-line help of each field are in `describe`, and in `calotype clean --help`.
/// Without `threshold`, `auto_threshold` and `niter`, it masks at 5 sigma and cleans to 1.
struct CleanOptions {
  enum class Method { multiscale, hogbom, cornwell };
  enum class Shape { tapered, gaussian };
  enum class Negative { allow, forbid, stop };

  /// `multiscale` is Offringa and Smirnov's (2017), as in WSClean; `cornwell` is CASA's.
  Method method = Method::multiscale;
  /// For Hogbom: searches every pixel in every iteration, and not only the brightest in batches.
  bool exact = false;
  /// It stops at the larger of a flux and so many sigma of the residual.
  std::optional<double> threshold = {};
  std::optional<double> auto_threshold = {};
  /// Cleans to so many sigma, and then goes on at the places that it has used.
  std::optional<double> auto_mask = {};
  std::optional<int> niter = {};
  double gain = 0.1;
  /// The part of the first peak to remove before it asks for a major cycle.
  double mgain = 1;
  Negative negative = Negative::allow;
  /// Percent of each side in which no component may lie.
  double border = 0;
  /// Weights the search by the noise round each pixel, within 25 beams.
  bool local_rms = false;

  /// In pixels: full widths for `multiscale`, radii for `cornwell`. Empty: 0, 4, 8, 16, ... beams.
  std::string scales = {};
  int max_scales = 12;
  /// The beam that those scales count in, in pixels. Unset: the fitted beam's minor axis.
  std::optional<double> beam_size = {};
  Shape shape = Shape::tapered;
  /// For `multiscale`: lower favours large scales more.
  double scale_bias = 0.6;
  /// For `cornwell`: higher favours small scales more.
  double small_scale_bias = 0;

  /// Whether to make the restored image.
  bool restore = true;
};

std::vector<Option> describe(CleanOptions& options);

/// An elliptical Gaussian on the pixel grid. All zero for a plane without a PSF.
struct Beam {
  double major = 0;  ///< Full widths at half maximum, in pixels.
  double minor = 0;
  double angle = 0;  ///< Of the major axis: radians from x towards y, 0 to pi.

  bool empty() const { return major <= 0; }
};

/// Least squares on the PSF's main lobe above 0.35 of its peak. The PSF is in host memory.
Beam fit_beam(const View& psf);

/// One plane of a problem. Views are rows x columns, of any type, on the host or the device.
struct CleanInput {
  View dirty = {};  ///< Pixels that are not finite are blanks.
  /// Of any size, centred on its peak. With twice the image's size the residual is the true one.
  View psf = {};
  /// These three have the image's size, and may be left out.
  View mask = {};   ///< Components may lie where it is finite and not zero.
  View model = {};  ///< To start from. Its response is subtracted from `dirty` first.
  View noise = {};  ///< The noise of each pixel, to weight the search by.
  /// To restore with. Unset: fitted to the PSF.
  std::optional<Beam> beam = {};
};

enum class StopReason {
  iterations,
  threshold,
  sigma,
  first_peak_fraction,
  negative_component,
  nothing_to_clean,
  no_progress,
  diverged,
};

/// "iterations", "threshold" and so on.
std::string_view name_of(StopReason reason);

/// Everything that was put at one pixel and scale.
struct Component {
  std::int32_t x;
  std::int32_t y;
  std::int32_t scale;  ///< An index into Cleaned::scales.
  double flux;
};

struct CleanScale {
  double size = 0;  ///< In pixels, as CleanOptions::scales counts them.
  /// The full width at half maximum of the Gaussian that is most like it, in pixels.
  double fwhm = 0;
  double flux = 0;
  std::int64_t iterations = 0;
};

/// The images are f32, and lie where the dirty image lay. Residual and restored keep its blanks.
struct Cleaned {
  Array model = {};
  Array residual = {};  ///< dirty - model * PSF, with the PSF divided by its peak.
  Array restored = {};  ///< model * beam + residual.
  Beam beam = {};
  std::vector<Component> components = {};  ///< By scale, then y, then x. Without the start model.
  std::vector<CleanScale> scales = {};
  std::vector<float> peaks = {};  ///< The weighted peak before each iteration.
  StopReason stop = StopReason::nothing_to_clean;
  /// It stopped at `mgain`, short of the threshold.
  bool wants_major_cycle = false;
  /// Counts: iterations, components, batches. Figures: flux, first_peak, last_peak, noise,
  /// psf_peak. Words: stop.
  Report report = {};
};

/// Hogbom and multi-scale CLEAN. Plan once, run many times: it keeps transforms and scale kernels
/// for as long as the sizes stay the same.
class Cleaner {
 public:
  explicit Cleaner(const Context& context, const CleanOptions& options = {});
  Cleaner(Cleaner&&) noexcept;
  Cleaner& operator=(Cleaner&&) noexcept;
  ~Cleaner();

  /// On a GPU this waits for the stream twice in each batch of components, and never within one.
  Cleaned run(const CleanInput& input, const Progress& progress = {});

  /// Channels of one size that share their components: it searches their mean, and subtracts in
  /// each with its own PSF. Mask and noise are the first's. A channel without a PSF or wholly blank
  /// is left out, and a pixel that is blank in any other is never picked.
  std::vector<Cleaned> run_joined(std::span<const CleanInput> channels,
                                  const Progress& progress = {});

  /// One plane's work: `run` may be called once, with any input.
  using PlaneTask = std::function<void(std::int64_t plane, Cleaner& cleaner)>;
  /// Calls `task` for each of `count` planes, several at once, each with a cleaner on its own
  /// thread and stream. Tasks start in rising order, so one may wait for an earlier one. Device
  /// input must be ready, and device results are finished when their task's `run` returns.
  void for_each_plane(std::int64_t count, const PlaneTask& task);

  const CleanOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

/// The minor cycle of an imager. It keeps all that derives from the PSF, the first peak's scales
/// and the automatic mask from one call to the next.
class MinorCycle {
 public:
  /// `kernels` replace the method's own: each is odd by odd, equal to its mirror images, and in
  /// host memory. They are compared by the fall in chi-square, as Cornwell's are.
  MinorCycle(const Context& context, const CleanOptions& options, const View& psf,
             std::int64_t width, std::int64_t height, std::span<const View> kernels = {});
  MinorCycle(MinorCycle&&) noexcept;
  MinorCycle& operator=(MinorCycle&&) noexcept;
  ~MinorCycle();

  /// `residual` is what is left after the running `model`, which may be left out at first. The
  /// result's model is that plus the new components. It is not restored.
  Cleaned run(const View& residual, const View& model = {}, const View& mask = {},
              const Progress& progress = {});

  /// The residual convolved with each scale's kernel, at every pixel.
  std::vector<Array> at_each_scale(const View& residual);

  const CleanOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace calotype
