#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "calotype/context.hpp"
#include "calotype/domain.hpp"
#include "calotype/error.hpp"
#include "calotype/kernel_model.hpp"
#include "calotype/masked_image.hpp"
#include "calotype/option.hpp"
#include "calotype/report.hpp"

namespace calotype {

/// The range and the one-line help of each field are in `describe`, and in
/// `calotype subtract --help`. What is left unset is chosen from the frames.
struct SubtractOptions {
  enum class Direction { automatic, convolve_template, convolve_science };
  enum class MaskMode { spread, weighted };

  /// The sharper frame should be convolved.
  Direction direction = Direction::automatic;
  /// Makes the noise of the difference white again, so that thresholds in sigma hold.
  bool decorrelate = true;
  /// Sigma:degree pairs of the Alard-Lupton basis, such as "0.7:4,1.5:2,3:2".
  std::string basis = {};
  std::optional<int> kernel_size = {};
  /// Unset: 2 and 1. Either is lowered, with a warning, if the stamps cannot bear it.
  std::optional<int> kernel_degree = {};
  std::optional<int> background_degree = {};
  /// Lets the flux ratio vary as the kernel does: for clouds, or errors in the flat field.
  bool varying_flux = false;
  /// The PSFs' full widths at half maximum in pixels, which decide the direction and the basis.
  std::optional<double> science_fwhm = {};
  std::optional<double> template_fwhm = {};

  std::optional<int> stamp_size = {};
  /// Each square cell gives one stamp. Smaller cells give a steadier fit, in more time.
  std::optional<int> cell_size = {};
  /// The most sources that a cell tries in turn.
  int candidates = 5;
  /// The least height of a stamp's peak in both frames, in units of the sky's noise.
  double peak_threshold = 10;
  /// Stamps further than this from the others, in flux ratio or in residual, are swapped.
  double rejection_sigma = 4;
  /// 0 keeps every stamp.
  int rejection_rounds = 5;

  /// Pixels of either frame at or below the first are flagged BAD, and at or above the second SAT.
  /// Unset: no limit, except that an image of integers saturates at its type's largest.
  std::optional<double> min_value = {};
  std::optional<double> max_value = {};
  /// Takes runs of 0, or of a mark such as -9999, as missing data, if any reaches the border.
  bool blank_padding = true;
  /// Pixels with one of these, or with NO_DATA, enter neither a stamp nor the decorrelation.
  std::string bad_planes = "BAD,SAT,EDGE";
  /// Mask bits that label a pixel and so are copied, not spread by the kernel.
  std::string copied_planes = "DETECTED,DETECTED_NEGATIVE,INJECTED,INJECTED_CORE,NOT_DEBLENDED";
  /// `weighted` saves area round bad columns, as hotpants does: where good pixels hold at least
  /// `good_fraction` of the kernel's absolute sum, bad planes are not spread and TOUCHED is set.
  MaskMode mask_mode = MaskMode::spread;
  double good_fraction = 0.99;
};

std::vector<Option> describe(SubtractOptions& options);

/// A box round a source, on which the kernel was fitted or tried.
struct Stamp {
  enum class Status { used, spare, rejected_flux, rejected_residual };

  int x = 0;  ///< Its centre, in the parent frame.
  int y = 0;
  int radius = 0;
  Status status = Status::spare;
  double flux_ratio = 0;  ///< From this stamp alone; NaN if it was not tried.
  double score = 0;       ///< Mean squared residual over variance; NaN if it was not tried.
};

/// What matches one frame to the other: other = kernel * convolved + background.
struct KernelFit {
  bool convolved_science = false;
  /// Gives the matched frame through a Convolver that does not normalise.
  KernelModel kernel = {};
  SpatialTerms background_terms = {};
  std::vector<double> background = {};
  std::vector<Stamp> stamps = {};
};

/// The planes lie where the science frame lay, on its grid and in its flux units. A source that has
/// brightened is positive.
struct Subtraction {
  MaskedImage difference = {};
  /// The convolved frame with the background added, if SubtractExtras asks for it.
  Array matched = {};
  KernelFit fit = {};
  Report report = {};
};

struct SubtractExtras {
  bool keep_matched = false;
  /// Stamp centres in the parent frame, to use instead of searching.
  std::vector<Point2> stamps = {};
  Progress progress = {};
};

/// Alard-Lupton image subtraction of frames on one pixel grid. Plan once, run many times.
class Subtractor {
 public:
  explicit Subtractor(const Context& context, const SubtractOptions& options = {});
  Subtractor(Subtractor&&) noexcept;
  Subtractor& operator=(Subtractor&&) noexcept;
  ~Subtractor();

  /// The frames are aligned by their origins. One without a variance gets a model of it: the
  /// scatter of its sky.
  Subtraction run(const MaskedView& science, const MaskedView& reference,
                  const SubtractExtras& extras = {});

  const SubtractOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace calotype
