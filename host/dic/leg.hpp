// A leg is the part of a series that one reference serves.
#pragma once

#include "host/dic/layout.hpp"
#include "host/dic/shared_engine.hpp"
#include "host/dic/subset_cuts.hpp"
#include "runtime/progress.hpp"

namespace calotype::dic {

class Leg {
 public:
  struct Shared {
    const DicOptions& options;
    const Toolkit& tools;
    const SharedKernels& kernels;
    const Points& points;
  };

  /// The image and the mask, which may be empty, are on the device. `before` is the points' motion
  /// up to this image, or empty if it is the first.
  Leg(const Shared& shared, const Array& image, const View& mask, Layout layout, DicField before);

  bool shares_warps() const { return shares_warps_; }
  /// Those that are on the mask and within the image. Waits for the stream.
  std::int64_t usable_sites() const;

  Anchors find_anchors(Frame& frame, const History& history) {
    return finder_.find(frame, history);
  }
  /// The points' whole motion, on the device.
  DicField solve(Frame& frame, const Anchors& anchors, ProgressCounter& progress);

 private:
  Leg(const Shared& shared, const Array& image, const std::optional<Bordered>& mask, Layout layout,
      DicField before);
  DicField compose(const Matcher& matcher) const;

  Shared shared_;
  Layout layout_;
  DicField before_;
  AnchorFinder finder_;
  Array barred_;
  SubsetCuts cuts_;
  bool shares_warps_;
  std::optional<SharedEngine> shared_engine_;
};

}  // namespace calotype::dic
