// The track pipeline: guesses, fits, and what each frame hands to the next.
#include <algorithm>

#include "calotype/track.hpp"

#include "host/dic/anchor_finder.hpp"
#include "host/dic/course.hpp"
#include "host/dic/options.hpp"
#include "host/dic/sector_fitter.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

using namespace dic;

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
    result.sectors.reserve(fits.size());
    for (std::size_t sector = 0; sector < fits.size(); ++sector) {
      if (failed && options_.on_error != TrackOptions::OnError::carry_on) fits[sector] = {};
      failed = failed || (fits[sector].status != TrackStatus::ok && !courses_[sector].is_lost());
      valid += int{fits[sector].status == TrackStatus::ok};
      result.sectors.push_back(courses_[sector].describe(guesses[sector], fits[sector],
                                                         pixels_in(fitter_->sectors()[sector])));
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
    return courses_[sector].points();
  }

 private:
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
      courses_.emplace_back(options_, std::move(sector));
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
    std::ranges::transform(courses_, centres.begin(), &Course::centre);
    if (fitter_) {
      engine_.threads().parallel_for(std::ssize(courses_), [&](std::int64_t index, int) {
        sectors[index] = courses_[index].pixels_now(width_, height_);
      });
    } else {
      std::ranges::transform(courses_, sectors.begin(), &Course::first_pixels);
    }
    fitter_.emplace(engine_, options_, std::move(sectors), centres);
  }

  std::vector<std::optional<Motion>> carried_guesses() const {
    Point2 middle;
    double pixels = 0;
    for (const Course& course : courses_) {
      const auto weight = static_cast<double>(pixels_in(course.first_pixels()));
      middle = {middle.x + weight * course.centre().x, middle.y + weight * course.centre().y};
      pixels += weight;
    }
    const Motion given = model_.motion(guess_of(options_).data());
    std::vector<std::optional<Motion>> guesses(courses_.size());
    for (std::size_t sector = 0; sector < courses_.size(); ++sector) {
      guesses[sector] = courses_[sector].guess(given, {middle.x / pixels, middle.y / pixels});
    }
    return guesses;
  }

  /// Sectors that did worse than they used to start again from anchors. Returns whether any did.
  bool search(Pyramid& frame, std::vector<std::optional<Motion>>& guesses,
              std::vector<SectorFit>& fits) {
    const auto is_suspect = [&](std::size_t sector) {
      return guesses[sector] && courses_[sector].is_suspect(fits[sector]);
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
        found[sector] = within_model(model_, motion->as<double, 1>());
    }
    const std::vector<SectorFit> again = fitter_->run(*reference_, frame, found, false);
    for (const std::size_t sector : suspects) {
      const SectorFit& fit = again[sector];
      const bool was_valid = fits[sector].status == TrackStatus::ok;
      const bool better = 1 - fit.zncc < 0.9 * (1 - fits[sector].zncc);
      // A better match that fails still shows the first to be one of chance.
      if (!found[sector] || (was_valid && !better)) continue;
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
      for (const Span& span : sector) {
        spans += span.rows;
        box = {std::min(box.x0, span.begin), std::min(box.y0, span.y),
               std::max(box.x1, span.end - 1), std::max(box.y1, span.y + span.rows - 1)};
      }
    }
    const Bordered planes = tools_.stages.border(engine_.on_device(mask), 1);
    const bool masked = pixels >= 1000 && pixels >= 16 * spans;
    finder_.emplace(tools_, Array(reference_->level(0).image(), nullptr),
                    masked ? &planes : nullptr, box, 0);
  }

  /// A frame that nothing matched is null, and changes nothing.
  void advance(const std::vector<SectorFit>& fits, const TrackedFrame& result, Pyramid* frame) {
    for (std::size_t sector = 0; sector < fits.size(); ++sector) {
      courses_[sector].advance(fits[sector], result.sectors[sector].deformed.angle,
                               frame != nullptr);
    }
    if (frame == nullptr || has_fixed_reference(options_)) return;
    take_reference(std::move(*frame));
    if (is_lagrangian(options_)) place_sectors();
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
