// The track pipeline: guesses, fits, and what each frame hands to the next.
#include <algorithm>
#include <numbers>

#include "calotype/track.hpp"

#include "host/dic/anchor_finder.hpp"
#include "host/dic/options.hpp"
#include "host/dic/sector_fitter.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

using namespace dic;
using Description = TrackOptions::Description;

constexpr double none = std::numeric_limits<double>::quiet_NaN();

/// One sector through the series.
struct Course {
  Sector pixels;
  Point2 first_centre;
  /// From the first image to where its pixels are now; real positions, never rounded.
  Motion placement = Motion::identity();
  /// Up to the reference.
  double angle = 0;
  /// The last two valid motions, and the correlation of the last.
  std::optional<Motion> last = {};
  Motion before_last = Motion::identity();
  double last_angle = 0;
  /// Of the angle from frame to frame, and the frames since the last valid one.
  double turn_rate = 0;
  int frames_since = 1;
  double last_zncc = 0.995;
  /// A Lagrangian sector that has missed a step cannot be placed again.
  bool lost = false;

  /// For Tracker::points: the placement at the last frame's reference, and the motion from there.
  Motion shown_placement = Motion::identity();
  std::optional<Motion> shown_motion = Motion::identity();

  Point2 centre() const {
    return {first_centre.x + placement.of[0][0], first_centre.y + placement.of[1][0]};
  }
};

Pose mean_pose(const std::vector<SectorMotion>& sectors, Pose SectorMotion::* pose) {
  Pose sum;
  double pixels = 0;
  for (const SectorMotion& sector : sectors) {
    if (sector.status != TrackStatus::ok) continue;
    const Pose& own = sector.*pose;
    sum = {
        {sum.centre.x + sector.pixels * own.centre.x, sum.centre.y + sector.pixels * own.centre.y},
        sum.angle + sector.pixels * own.angle};
    pixels += sector.pixels;
  }
  return {{sum.centre.x / pixels, sum.centre.y / pixels}, sum.angle / pixels};
}

}  // namespace

class Tracker::Plan {
 public:
  Plan(const Context& context, TrackOptions options)
      : context_(context),
        engine_(context.engine()),
        options_(std::move(options)),
        model_{options_.model},
        tools_(engine_, 0, false) {}

  Engine& engine() const { return engine_; }
  const TrackOptions& options() const { return options_; }

  void start(const View& reference, std::span<const Domain> domains) {
    reference_.reset();
    courses_.clear();
    require_frame(reference, "the reference");
    width_ = static_cast<int>(reference.columns());
    height_ = static_cast<int>(reference.rows());
    planes_ =
        options_.colour == TrackOptions::Colour::channels && reference.channels() >= 3 ? 3 : 1;
    if (domains.empty())
      fail(Error::Kind::invalid_input, "the region is empty: tracking needs a domain");
    for (std::size_t index = 0; index < domains.size(); ++index)
      add_sectors(domains[index], index + 1);
    stopped_ = false;
    fitter_.reset();
    take_reference(Pyramid(tools_.stages, engine_.on_device(reference), planes_));
    place_sectors();
  }

  TrackedFrame run(const View& image) {
    if (!reference_)
      fail(Error::Kind::invalid_input, "a series needs its reference first: call start");
    if (stopped_)
      fail(Error::Kind::invalid_input, "the series has stopped at a sector that failed");
    require_frame(image, "the frame", width_, height_);
    if (image.channels() < planes_)
      fail(Error::Kind::invalid_input, "the frame is grey, but the reference is in colour");
    Stopwatch watch;
    TrackedFrame result;
    Pyramid frame(tools_.stages, engine_.on_device(image), planes_);
    std::vector<std::optional<Motion>> guesses = carried_guesses();
    std::vector<SectorFit> fits = fitter_->run(*reference_, frame, guesses, true);
    result.report.seconds.push_back({"fit", watch.lap()});
    if (options_.guess == TrackOptions::Guess::automatic && search(frame, guesses, fits)) {
      result.report.seconds.push_back({"search", watch.lap()});
    }

    bool failed = false;
    std::int64_t valid = 0;
    for (std::size_t sector = 0; sector < fits.size(); ++sector) {
      if (failed && options_.on_error != TrackOptions::OnError::carry_on) fits[sector] = {};
      failed = failed || (fits[sector].status != TrackStatus::ok && !courses_[sector].lost);
      valid += int{fits[sector].status == TrackStatus::ok};
      result.sectors.push_back(describe_fit(sector, guesses[sector], fits[sector]));
    }
    result.undeformed = mean_pose(result.sectors, &SectorMotion::undeformed);
    result.deformed = mean_pose(result.sectors, &SectorMotion::deformed);
    result.stopped = stopped_ = failed && options_.on_error == TrackOptions::OnError::stop_all;
    result.report.counts = {{"sectors", std::ssize(fits)}, {"ok", valid}};
    advance(fits, result, valid > 0 ? &frame : nullptr);
    return result;
  }

  SectorPoints points(int sector) const {
    if (sector < 0 || sector >= std::ssize(courses_)) {
      fail(Error::Kind::invalid_input, "there is no sector {}: the series has {}", sector,
           courses_.size());
    }
    const Course& course = courses_[sector];
    const Motion failed = Motion::from([](int, int) { return none; });
    const auto under = [&](const Motion& motion) {
      Array places(DType::f64, {pixels_in(course.pixels), 2});
      auto* place = places.pointer<double>();
      for (const Span& span : course.pixels) {
        for (int x = span.begin; x < span.end; ++x) {
          *place++ = x + motion.at(0, x - course.first_centre.x, span.y - course.first_centre.y);
          *place++ =
              span.y + motion.at(1, x - course.first_centre.x, span.y - course.first_centre.y);
        }
      }
      return places;
    };
    return {under(course.shown_placement),
            under(chain(course.shown_placement, course.shown_motion.value_or(failed)))};
  }

 private:
  bool is_lagrangian() const { return options_.description != Description::eulerian; }
  bool has_fixed_reference() const { return options_.reference == TrackOptions::Reference::first; }

  void add_sectors(const Domain& domain, std::size_t number) {
    std::vector<Sector> sectors = sectors_of(domain, width_, height_);
    if (!lies_within(domain, width_, height_)) {
      fail(Error::Kind::invalid_input, "domain {} leaves the {} x {} reference", number, width_,
           height_);
    }
    for (Sector& sector : sectors) {
      if (sector.empty()) {
        fail(Error::Kind::invalid_input, "the region is empty: sector {} of domain {} has no pixel",
             &sector - sectors.data(), number);
      }
      const Point2 centre = centre_of(sector);
      courses_.push_back({std::move(sector), centre});
    }
  }

  void take_reference(Pyramid pyramid) {
    pyramid.level(0);
    reference_ = std::move(pyramid);
    finder_.reset();
    history_ = {};
  }

  void place_sectors() {
    std::vector<Sector> sectors(courses_.size());
    std::vector<Point2> centres(courses_.size());
    const bool first = !fitter_;
    const auto place = [&](std::int64_t index, int) {
      const Course& course = courses_[index];
      centres[index] = course.centre();
      if (course.lost) return;
      sectors[index] =
          first ? course.pixels
                : moved(course.pixels, course.first_centre, course.placement, width_, height_);
    };
    for (std::int64_t index = 0; first && index < std::ssize(courses_); ++index) place(index, 0);
    if (!first) engine_.threads().parallel_for(std::ssize(courses_), place);
    fitter_.emplace(engine_, options_, std::move(sectors), centres);
  }

  /// The nearest motion that the model allows.
  Motion within_model(const Motion& motion) const {
    std::array<double, 6> parameters{};
    model_.read(motion, parameters.data());
    return model_.motion(parameters.data());
  }

  std::vector<std::optional<Motion>> carried_guesses() const {
    Point2 middle;
    double pixels = 0;
    for (const Course& course : courses_) {
      const auto weight = static_cast<double>(pixels_in(course.pixels));
      middle = {middle.x + weight * course.centre().x, middle.y + weight * course.centre().y};
      pixels += weight;
    }
    const Motion given = model_.motion(guess_of(options_).data());
    std::vector<std::optional<Motion>> guesses(courses_.size());
    for (std::size_t sector = 0; sector < courses_.size(); ++sector) {
      const Course& course = courses_[sector];
      if (course.lost) continue;
      if (!course.last) {
        guesses[sector] = given.moved(course.centre().x - middle.x / pixels,
                                      course.centre().y - middle.y / pixels);
      } else if (has_fixed_reference()) {
        // 2 p(n-1) - p(n-2), as maps of the plane: exact for a steady turn.
        guesses[sector] = within_model(
            compose(compose(*course.last, course.before_last.inverse()), *course.last));
      } else {
        guesses[sector] = course.last;
      }
    }
    return guesses;
  }

  /// Sectors that did worse than they used to start again from anchors. Returns whether any did.
  bool search(Pyramid& frame, std::vector<std::optional<Motion>>& guesses,
              std::vector<SectorFit>& fits) {
    const auto is_suspect = [&](std::size_t sector) {
      return guesses[sector] &&
             (fits[sector].status != TrackStatus::ok ||
              1 - fits[sector].zncc > 2 * (1 - courses_[sector].last_zncc) + 0.01);
    };
    std::vector<std::size_t> suspects;
    for (std::size_t sector = 0; sector < fits.size(); ++sector) {
      if (is_suspect(sector)) suspects.push_back(sector);
    }
    if (suspects.empty()) return false;

    if (!finder_) make_finder();
    Frame splines(tools_.stages, tools_.preparation, Array(frame.level(0).image(), nullptr));
    const Anchors anchors = finder_->find(splines, history_);
    history_ = history_.then(engine_, anchors);
    std::vector<std::optional<Motion>> found(fits.size());
    for (const std::size_t sector : suspects) {
      const Point2 centre = courses_[sector].centre();
      if (const auto motion = anchors.motion_at(centre.x, centre.y))
        found[sector] = within_model(motion->as<double, 1>());
    }
    const std::vector<SectorFit> again = fitter_->run(*reference_, frame, found, false);
    for (const std::size_t sector : suspects) {
      const SectorFit& fit = again[sector];
      const bool was_valid = fits[sector].status == TrackStatus::ok;
      const bool better = 1 - fit.zncc < 0.9 * (1 - fits[sector].zncc);
      if (!found[sector] || (was_valid && (fit.status != TrackStatus::ok || !better))) continue;
      fits[sector] = fit;
      guesses[sector] = found[sector];
    }
    return true;
  }

  /// Anchors keep to the sectors, which may move against what is round them, unless those are
  /// small.
  void make_finder() {
    const Array mask = engine_.allocate_host(DType::u8, {height_, width_});
    std::ranges::fill(mask.span<std::uint8_t>(), 0);
    Box box{width_ - 1, height_ - 1, 0, 0};
    std::int64_t pixels = 0;
    std::int64_t spans = 0;
    for (const Sector& sector : fitter_->sectors()) {
      paint(sector, 1, mask);
      pixels += pixels_in(sector);
      spans += std::ssize(sector);
      for (const Span& span : sector) {
        box = {std::min(box.x0, span.begin), std::min(box.y0, span.y),
               std::max(box.x1, span.end - 1), std::max(box.y1, span.y)};
      }
    }
    const Bordered planes = tools_.stages.border(engine_.on_device(mask), 1);
    const bool masked = pixels >= 1000 && pixels >= 16 * spans;
    finder_.emplace(tools_, Array(reference_->level(0).image(), nullptr),
                    masked ? &planes : nullptr, box, 0);
  }

  SectorMotion describe_fit(std::size_t sector, const std::optional<Motion>& guess,
                            const SectorFit& fit) const {
    const Course& course = courses_[sector];
    SectorMotion result{.status = fit.status,
                        .undeformed = {course.centre(), course.angle},
                        .deformed = {{none, none}, none},
                        .chi = fit.iterations > 0 ? fit.chi : none,
                        .zncc = fit.iterations > 0 ? fit.zncc : none,
                        .pixels = pixels_in(fitter_->sectors()[sector]),
                        .iterations = fit.iterations};
    if (guess) model_.read(*guess, result.guess.data());
    if (fit.status != TrackStatus::ok) {
      std::fill_n(result.parameters.begin(), model_.parameters(), none);
      return result;
    }
    const double near = course.last_angle - course.angle + course.turn_rate * course.frames_since;
    const double angle =
        near + std::remainder(MotionModel::angle(fit.motion) - near, 2 * std::numbers::pi);
    model_.read(fit.motion, result.parameters.data());
    if (options_.model == TrackOptions::Model::uvq) result.parameters[2] = angle;
    result.deformed = {
        {course.centre().x + fit.motion.of[0][0], course.centre().y + fit.motion.of[1][0]},
        course.angle + angle};
    return result;
  }

  /// A frame that nothing matched is null, and changes nothing.
  void advance(const std::vector<SectorFit>& fits, const TrackedFrame& result, Pyramid* frame) {
    for (std::size_t sector = 0; sector < fits.size(); ++sector) {
      Course& course = courses_[sector];
      const Motion& motion = fits[sector].motion;
      const bool valid = fits[sector].status == TrackStatus::ok;
      course.shown_placement = course.placement;
      course.shown_motion = valid ? std::optional(motion) : std::nullopt;
      if (!valid) {
        ++course.frames_since;
        course.lost = course.lost || (is_lagrangian() && frame != nullptr);
        continue;
      }
      course.before_last = course.last.value_or(Motion::identity());
      course.last = motion;
      const double angle = result.sectors[sector].deformed.angle;
      // Eulerian increments do not accumulate.
      const bool accumulates = has_fixed_reference() || is_lagrangian();
      course.turn_rate = (angle - course.last_angle) / std::exchange(course.frames_since, 1);
      course.last_angle = accumulates ? angle : 0;
      course.last_zncc = fits[sector].zncc;
      if (!is_lagrangian()) continue;
      const bool strict = options_.description == Description::strict_lagrangian;
      course.placement =
          chain(course.placement,
                Motion::from([&](int c, int k) { return strict || k == 0 ? motion.of[c][k] : 0; }));
      course.angle = course.last_angle;
      course.last = within_model(motion.moved(motion.of[0][0], motion.of[1][0]));
    }
    if (frame == nullptr || has_fixed_reference()) return;
    take_reference(std::move(*frame));
    if (is_lagrangian()) place_sectors();
  }

  Context context_;
  Engine& engine_;
  TrackOptions options_;
  MotionModel model_;
  Toolkit tools_;
  int width_ = 0;
  int height_ = 0;
  int planes_ = 1;
  std::vector<Course> courses_;
  std::optional<Pyramid> reference_;
  std::optional<SectorFitter> fitter_;
  std::optional<AnchorFinder> finder_;
  History history_;
  bool stopped_ = false;
};

Tracker::Tracker(const Context& context, const TrackOptions& options) {
  const Engine::Scope scope(context.engine());
  plan_ = std::make_unique<Plan>(context, resolved(options));
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

void Tracker::start(const View& reference, std::span<const Domain> domains) {
  const Engine::Scope scope(plan_->engine());
  plan_->start(reference, domains);
}

TrackedFrame Tracker::run(const View& frame) {
  const Engine::Scope scope(plan_->engine());
  return plan_->run(frame);
}

SectorPoints Tracker::points(int sector) const { return plan_->points(sector); }

const TrackOptions& Tracker::options() const { return plan_->options(); }

}  // namespace calotype
