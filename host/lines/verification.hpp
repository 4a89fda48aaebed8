// Holds tracks to the images: fits them, looks for them in further views, and lets the best
// supported keep each segment. After LIMAP (Liu et al. 2023), with tolerances from the residuals.
#pragma once

#include "cuda/lines/line_search.hpp"
#include "host/common/executor.hpp"
#include "host/lines/track.hpp"

namespace calotype::lines {

class Verification {
 public:
  Verification(const Executor& executor, const TrackFitter& fitter, const SegmentRays& rays,
               const std::vector<std::vector<int>>& neighbours, const LineOptions& options);

  /// Of tracks that have only their members. Returns the tolerance in pixels.
  double run(std::vector<Track>& tracks, std::span<const Estimate> estimates);

 private:
  /// One thread's queries, each with its track.
  struct alignas(64) Questions {
    std::vector<std::pair<LineQuery, int>> asked;
    std::vector<int> last_asker;  ///< Of each view.
  };

  /// For the tracks that have grown, in their members' views and the neighbours of those.
  std::vector<Questions> ask(std::vector<Track>& tracks) const;
  void each(std::vector<Track>& tracks, FunctionRef<void(Track&, int worker)> action) const;
  void drop_weak(std::vector<Track>& tracks) const;
  double tolerance_from(const std::vector<Track>& tracks) const;
  void settle(Track& track) const;
  /// Settles a cluster, which may hold lines that are nearer than sigma_p. Returns the further
  /// ones.
  std::vector<Track> split(Track& track, std::span<const Estimate> estimates) const;
  std::optional<LineQuery> query(const Track& track, int view) const;
  void complete(std::vector<Track>& tracks) const;
  void share_out(std::vector<Track>& tracks) const;
  /// Whether most of its segments are within `limit` pixels of the other's line.
  bool lies_on(const Track& track, const Track& other, double limit) const;

  const Executor& executor_;
  const TrackFitter& fitter_;
  const SegmentRays& rays_;
  const std::vector<std::vector<int>>& neighbours_;
  const LineOptions& options_;
  /// In pixels: sigma_p at first.
  double tolerance_;
};

}  // namespace calotype::lines
