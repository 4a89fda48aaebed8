// Patch tracking: one motion for each sector of a few domains, through a series of frames.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/context.hpp"
#include "calotype/domain.hpp"
#include "calotype/error.hpp"
#include "calotype/option.hpp"
#include "calotype/report.hpp"

namespace calotype {

struct TrackOptions {
  /// The parameters are (u), (u, v), (u, v, q) with q a rotation in radians, or
  /// (u, v, ux, uy, vx, vy), all about the sector's centre.
  enum class Model { u, uv, uvq, affine };
  enum class Interpolation { nearest, bilinear, bicubic };
  enum class Colour { luma, channels };
  /// ZNSSD is blind to changes of lighting.
  enum class Criterion { znssd, ssd };
  /// Forward-additive steps use the frame's gradient. Backward, inverse-compositional steps use the
  /// reference's, which noise does not bias.
  enum class Update { backward, forward };
  /// Whether a sector's pixels stay, move with its centre, or each follow the fitted map. Both
  /// Lagrangian descriptions match each frame with the one before.
  enum class Description { eulerian, lagrangian, strict_lagrangian };
  enum class Reference { first, previous };
  /// The first pair's start: searched for, zero, or `user_guess`. Later pairs carry the motion on;
  /// under `automatic` they search again when that fails.
  enum class Guess { automatic, null, user };
  /// After a sector fails: carry on, skip the frame's later sectors, or also end the series.
  enum class OnError { carry_on, stop_frame, stop_all };

  Model model = Model::affine;
  Interpolation interpolation = Interpolation::bicubic;
  Colour colour = Colour::luma;
  Criterion criterion = Criterion::znssd;
  Update update = Update::backward;
  Description description = Description::eulerian;
  Reference reference = Reference::first;
  Guess guess = Guess::automatic;
  /// The model's parameters, separated by commas, about the centre of all the sectors. Giving it
  /// sets `guess` to user.
  std::string user_guess = {};
  /// Levels run from `pyramid_stop` down to `pyramid_start`; level L is 2^L times smaller.
  int pyramid_start = 0;
  int pyramid_step = 1;
  int pyramid_stop = 2;
  /// For each level.
  int iterations = 50;
  /// A level ends when a step moves the sector by less than this many of its pixels.
  double tolerance = 1e-3;
  double min_zncc = 0.8;
  OnError on_error = OnError::carry_on;
};

std::vector<Option> describe(TrackOptions& options);

/// 1, 2, 3 or 6.
int parameter_count(TrackOptions::Model model);

/// The numbers are the report's error codes. Codes 4 (a bad domain), 6 (CUDA) and 7 (an unreadable
/// frame) concern no one sector: the library throws for them.
enum class TrackStatus {
  ok = 0,
  model_outside = 1,          ///< The sector's centre has left the image.
  interpolation_outside = 2,  ///< Some of its pixels have.
  iteration_limit = 3,
  singular = 5,  ///< The pattern does not fix the model's parameters.
  low_correlation = 8,
  skipped = 9,
};

/// The enumerator's name.
std::string_view name_of(TrackStatus status);

/// Where a sector is. Angles are in radians, turn +x towards +y, and run on past a half turn.
struct Pose {
  Point2 centre;
  double angle = 0;
};

/// Unless the status is ok, `parameters` and `deformed` are NaN.
struct SectorMotion {
  TrackStatus status = TrackStatus::skipped;
  /// From the image that it was matched with to this frame. Those beyond the model's are 0.
  std::array<double, 6> parameters{};
  std::array<double, 6> guess{};
  Pose undeformed;
  Pose deformed;
  double chi = 0;  ///< The mean squared residual at the finest level.
  double zncc = 0;
  std::int64_t pixels = 0;
  int iterations = 0;  ///< Over all levels.
};

struct TrackedFrame {
  /// The domains' sectors, one domain after another.
  std::vector<SectorMotion> sectors;
  /// Means over the valid sectors, weighted by their pixels.
  Pose undeformed;
  Pose deformed;
  /// Under OnError::stop_all a sector failed, and the tracker takes no more frames.
  bool stopped = false;
  Report report;
};

/// n x 2 f64 (x, y) on the host, the same pixels in both.
struct SectorPoints {
  Array undeformed;
  Array deformed;  ///< NaN if the sector failed.
};

/// Follows one series at a time. Results are small, and always on the host.
class Tracker {
 public:
  explicit Tracker(const Context& context, const TrackOptions& options = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  ~Tracker();

  /// Begins a series. Throws if a domain is malformed or leaves the image, or a sector is empty.
  void start(const View& reference, std::span<const Domain> domains);
  /// The next frame of the series. Waits for the stream.
  TrackedFrame run(const View& frame);
  /// A sector's pixels before and after the motion of the last frame.
  SectorPoints points(int sector) const;

  /// With `reference` and `guess` as the other options imply them.
  const TrackOptions& options() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace calotype
