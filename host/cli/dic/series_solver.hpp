// One series on one or more devices.
#pragma once

#include <functional>
#include <future>
#include <span>
#include <vector>

#include "calotype/dic.hpp"

#include "host/cli/dic/region_options.hpp"
#include "host/cli/dic/series.hpp"

namespace calotype::cli {

/// The devices take turns to solve frames, and each follows the motion through the others' frames.
/// So the results do not depend on their number.
class SeriesSolver {
 public:
  /// The frames must outlive the solver.
  SeriesSolver(std::span<const Context> contexts, const DicOptions& options, Specimen specimen,
               std::span<const SeriesFrame> frames);

  const Specimen& specimen() const { return specimen_; }
  /// Matches an image that is no part of the series. Comes before `submit`.
  DicField solve_apart(const View& image);
  /// Hands frame `index` to a device, and returns what waits for its result. Indices must rise;
  /// frames that were left out are read and followed first.
  std::function<DicField()> submit(std::size_t index, const Array& image, const Progress& progress);

 private:
  using Result = std::shared_future<DicField>;
  struct Lane {
    Correlator correlator;
    Result last;  ///< Its end waits for the lane's work.
  };

  /// Each lane's result for one frame. All but `solver` only follow it.
  std::vector<Result> post(const Array& image, const Lane* solver, const Progress& progress);
  void follow_up_to(std::size_t index, const Progress& progress);

  Specimen specimen_;
  std::span<const SeriesFrame> frames_;
  int threads_;
  std::vector<Lane> lanes_;
  std::size_t next_frame_ = 0;
  std::size_t solved_ = 0;
};

}  // namespace calotype::cli
