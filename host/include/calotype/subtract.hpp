#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "calotype/context.hpp"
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

  /// The sharper frame should be convolved.
  Direction direction = Direction::automatic;
  /// Makes the noise of the difference white again, so that thresholds in sigma hold.
  bool decorrelate = true;
  /// Sigma:degree pairs of the Alard-Lupton basis, such as "0.7:4,1.5:2,3:2".
  std::string basis = {};
  std::optional<int> kernel_size = {};
  std::optional<int> kernel_degree = {};
  std::optional<int> background_degree = {};
};

std::vector<Option> describe(SubtractOptions& options);

/// A box round a source, on which the kernel was fitted or tried.
struct Stamp {
  enum class Status { used, spare, rejected_flux, rejected_residual };

  int x = 0;  ///< Its centre, in the parent frame.
  int y = 0;
  int radius = 0;
  Status status = Status::spare;
  double flux_ratio = 0;  ///< From this stamp alone.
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
  struct Position {
    double x;
    double y;
  };

  bool keep_matched = false;
  /// Stamp centres in the parent frame, to use instead of searching.
  std::vector<Position> stamps = {};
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
