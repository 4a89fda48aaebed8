// Matches every view with its neighbours, and gives each segment an estimate of its place in space.
#pragma once

#include "cuda/lines/line_search.hpp"
#include "cuda/lines/pencil.hpp"
#include "host/common/executor.hpp"
#include "host/lines/views.hpp"
#include "runtime/progress.hpp"

namespace calotype::lines {

/// Views are independent, since each pair is matched from both sides.
class Matching {
 public:
  Matching(const Executor& executor, const Views& views, const SegmentRays& rays,
           const std::vector<std::vector<int>>& neighbours, const LineOptions& options);

  /// Returns the number of hypotheses. Steps the progress once for each view.
  std::int64_t run(ProgressCounter& progress);

  const MatchJob& job() const { return job_; }
  std::int64_t pairs() const { return std::ssize(pairs_); }
  /// On the device.
  const Array& estimates() const { return estimates_; }

 private:
  void run_batch(int first_view, int end_view);

  const Executor& executor_;
  const SegmentRays& rays_;
  std::vector<ViewPair> pairs_;
  std::vector<std::int32_t> first_pair_;
  int most_rows_ = 0;
  Array device_pairs_;
  Array device_first_pair_;
  Array estimates_;
  Array links_;
  MatchJob job_{};
};

/// (query, SearchJob::most_found), on the device. Without queries, for each segment.
Array search_along_lines(const Executor& executor, const SegmentRays& rays, const Array* queries,
                         double pixels);

}  // namespace calotype::lines
