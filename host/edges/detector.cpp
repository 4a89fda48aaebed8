// The edges pipeline: its stages in order.
#include "calotype/edges.hpp"

#include "host/common/planes.hpp"
#include "host/edges/contours.hpp"
#include "host/edges/curvelets.hpp"
#include "host/edges/edgel_finder.hpp"
#include "host/edges/edgel_list.hpp"
#include "host/edges/masking.hpp"
#include "host/edges/options.hpp"
#include "runtime/engine.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

void require_same_size(const View& extra, std::string_view what, const View& image) {
  if (extra.rank() > 0) require_size(extra, what, image.columns(), image.rows(), "the image");
}

EdgeMaps split_maps(const Array& maps) {
  if (maps.empty()) return {};
  const auto map = [&](int index) {
    const View plane = maps.slice(0, index, index + 1);
    return Array(
        View(plane.data(), maps.type(), {maps.shape()[1], maps.shape()[2]}, maps.location()),
        maps.owner());
  };
  return {map(0), map(1), map(2), map(3), map(4), map(5)};
}

}  // namespace

class EdgeDetector::Plan {
 public:
  Plan(const Context& context, const EdgeOptions& options)
      : context_(context),
        engine_(context.engine()),
        options_(options),
        finder_(edges::EdgelFinder::make(engine_, options_)),
        masker_(engine_, edges::origin_of(options_)),
        linker_(engine_, options_),
        curvelet_finder_(engine_, options_) {}

  Engine& engine() const { return engine_; }
  const EdgeOptions& options() const { return options_; }

  Edges run(const View& image, const EdgeExtras& extras) {
    require_image(image, "the image");
    require_same_size(extras.mask, "the mask", image);
    require_same_size(extras.orientation, "the orientation map", image);
    if (!extras.orientation.empty() && options_.input != EdgeOptions::Input::probability) {
      fail(Error::Kind::invalid_option, "an orientation map needs input to be probability");
    }
    Edges result{.width = image.columns(), .height = image.rows()};
    watch_.lap();

    edges::FoundEdgels found =
        finder_->run(engine_.on_device(image), on_device(extras.orientation), extras.progress);
    result.maps = split_maps(found.maps);
    lap(result, "edgels");
    edges::MaskedEdgels list{std::move(found.edgels), std::move(found.curvature_shifts)};
    if (!extras.mask.empty()) {
      list = masker_.run(list.edgels, list.curvature_shifts, engine_.on_device(extras.mask));
      lap(result, "mask");
    }
    result.edgels = std::move(list.edgels);
    add_groups(result, list.curvature_shifts);
    return deliver(std::move(result), image.location());
  }

  Edges group(const View& edgels, std::int64_t width, std::int64_t height) {
    edges::visit_edgels(edgels, [](const auto*) {});
    require_image(View(nullptr, DType::u8, {height, width}), "the edgels' image");
    watch_.lap();
    Edges result{.width = width, .height = height, .edgels = engine_.copy_to_device(edgels)};
    add_groups(result, {});
    return deliver(std::move(result), edgels.location());
  }

 private:
  void add_groups(Edges& result, const View& curvature_shifts) {
    if (options_.contours) {
      const bool directed = options_.input != EdgeOptions::Input::probability;
      edges::LinkedEdgels linked =
          linker_.run(result.edgels, curvature_shifts, result.width, result.height, directed);
      result.edgels = std::move(linked.edgels);
      result.contours = std::move(linked.contours);
      lap(result, "contours");
    }
    if (options_.curvelets) {
      result.curvelets = curvelet_finder_.run(result.edgels, result.width, result.height);
      lap(result, "curvelets");
    }
  }

  Array on_device(const View& extra) { return extra.empty() ? Array() : engine_.on_device(extra); }

  void lap(Edges& result, std::string_view stage) {
    result.report.seconds.push_back({stage, watch_.lap()});
  }

  Edges deliver(Edges result, Location location) {
    result.report.counts = {{"edgels", result.edgels.rows()}};
    if (result.edgels.empty()) {
      result.report.warnings.emplace_back(
          "There are no edgels. The threshold is in the image's own units, so an image from 0 to 1 "
          "needs one near 0.008.");
    }
    if (options_.contours) result.report.counts.push_back({"contours", result.contours.size()});
    if (options_.curvelets) result.report.counts.push_back({"curvelets", result.curvelets.size()});
    if (location == engine_.location()) return result;

    Contours& contours = result.contours;
    EdgeMaps& maps = result.maps;
    for (Array* array :
         {&result.edgels, &contours.members, &contours.starts, &contours.closed,
          &result.curvelets.members, &result.curvelets.fits, &maps.gradient_x, &maps.gradient_y,
          &maps.magnitude, &maps.orientation, &maps.edgel_x, &maps.edgel_y}) {
      *array = engine_.queue_copy_to_host(*array);
    }
    engine_.synchronize();
    lap(result, "download");
    return result;
  }

  Context context_;
  Engine& engine_;
  EdgeOptions options_;
  std::unique_ptr<edges::EdgelFinder> finder_;
  edges::EdgelMasker masker_;
  edges::ContourLinker linker_;
  edges::CurveletFinder curvelet_finder_;
  Stopwatch watch_;
};

EdgeDetector::EdgeDetector(const Context& context, const EdgeOptions& options) {
  const Engine::Scope scope(context.engine());
  plan_ = std::make_unique<Plan>(context, edges::resolved(options));
}

EdgeDetector::EdgeDetector(EdgeDetector&&) noexcept = default;
EdgeDetector& EdgeDetector::operator=(EdgeDetector&&) noexcept = default;
EdgeDetector::~EdgeDetector() = default;

Edges EdgeDetector::run(const View& image, const EdgeExtras& extras) {
  const Engine::Scope scope(plan_->engine());
  return plan_->run(image, extras);
}

Edges EdgeDetector::group(const View& edgels, std::int64_t width, std::int64_t height) {
  const Engine::Scope scope(plan_->engine());
  return plan_->group(edgels, width, height);
}

const EdgeOptions& EdgeDetector::options() const { return plan_->options(); }

}  // namespace calotype
