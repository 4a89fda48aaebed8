#include "host/dic/course.hpp"

#include <algorithm>
#include <numbers>

namespace calotype::dic {
namespace {

constexpr double none = std::numeric_limits<double>::quiet_NaN();

}  // namespace

Motion within_model(const MotionModel& model, const Motion& motion) {
  std::array<double, 6> parameters{};
  model.read(motion, parameters.data());
  return model.motion(parameters.data());
}

Course::Course(const TrackOptions& options, Sector pixels)
    : options_(&options), pixels_(std::move(pixels)), first_centre_(centre_of(pixels_)) {}

Sector Course::pixels_now(int width, int height) const {
  return lost_ ? Sector() : moved(pixels_, first_centre_, placement_, width, height);
}

Point2 Course::centre() const {
  return {first_centre_.x + placement_.of[0][0], first_centre_.y + placement_.of[1][0]};
}

std::optional<Motion> Course::guess(const Motion& given, Point2 middle) const {
  if (lost_) return {};
  if (!last_) return given.moved(centre().x - middle.x, centre().y - middle.y);
  if (!has_fixed_reference(*options_)) return last_;
  // 2 p(n-1) - p(n-2), as maps of the plane: exact for a steady turn.
  return within_model(model(), compose(compose(*last_, before_last_.inverse()), *last_));
}

bool Course::is_suspect(const SectorFit& fit) const {
  // From a start that may be far out, so few pixels can match well by chance.
  constexpr int few_pixels = 256;
  if (!last_ && pixels_in(pixels_) < few_pixels) return true;
  return fit.status != TrackStatus::ok || 1 - fit.zncc > 2 * (1 - last_zncc_) + 0.01;
}

SectorMotion Course::describe(const std::optional<Motion>& guess, const SectorFit& fit,
                              std::int64_t pixels) const {
  SectorMotion result{.status = fit.status,
                      .undeformed = {centre(), angle_},
                      .deformed = {{none, none}, none},
                      .chi = fit.iterations > 0 ? fit.chi : none,
                      .zncc = fit.iterations > 0 ? fit.zncc : none,
                      .pixels = pixels,
                      .iterations = fit.iterations};
  if (guess) model().read(*guess, result.guess.data());
  if (fit.status != TrackStatus::ok) {
    std::fill_n(result.parameters.begin(), model().parameters(), none);
    return result;
  }
  const double near = last_angle_ - angle_ + turn_rate_ * frames_since_;
  const double angle =
      near + std::remainder(MotionModel::angle(fit.motion) - near, 2 * std::numbers::pi);
  model().read(fit.motion, result.parameters.data());
  if (options_->model == TrackOptions::Model::uvq) result.parameters[2] = angle;
  result.deformed = {{centre().x + fit.motion.of[0][0], centre().y + fit.motion.of[1][0]},
                     angle_ + angle};
  return result;
}

void Course::advance(const SectorFit& fit, double angle, bool matched) {
  const Motion& motion = fit.motion;
  const bool valid = fit.status == TrackStatus::ok;
  shown_placement_ = placement_;
  shown_motion_ = valid ? std::optional(motion) : std::nullopt;
  if (!valid) {
    ++frames_since_;
    lost_ = lost_ || (is_lagrangian(*options_) && matched);
    return;
  }
  before_last_ = last_.value_or(Motion::identity());
  last_ = motion;
  turn_rate_ = (angle - last_angle_) / std::exchange(frames_since_, 1);
  // Eulerian increments do not accumulate.
  last_angle_ = has_fixed_reference(*options_) || is_lagrangian(*options_) ? angle : 0;
  last_zncc_ = fit.zncc;
  if (!is_lagrangian(*options_)) return;
  const bool strict = options_->description == TrackOptions::Description::strict_lagrangian;
  placement_ =
      chain(placement_,
            Motion::from([&](int c, int k) { return strict || k == 0 ? motion.of[c][k] : 0; }));
  angle_ = last_angle_;
  last_ = within_model(model(), motion.moved(motion.of[0][0], motion.of[1][0]));
}

SectorPoints Course::points() const {
  const auto under = [&](const Motion& motion) {
    Array places(DType::f64, {pixels_in(pixels_), 2});
    auto* place = places.pointer<double>();
    for (const Span& span : pixels_) {
      for (int y = span.y; y < span.y + span.rows; ++y) {
        for (int x = span.begin; x < span.end; ++x) {
          *place++ = x + motion.at(0, x - first_centre_.x, y - first_centre_.y);
          *place++ = y + motion.at(1, x - first_centre_.x, y - first_centre_.y);
        }
      }
    }
    return places;
  };
  const Motion failed = Motion::from([](int, int) { return none; });
  return {under(shown_placement_), under(chain(shown_placement_, shown_motion_.value_or(failed)))};
}

}  // namespace calotype::dic
