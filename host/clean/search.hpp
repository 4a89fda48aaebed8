// Finds the brightest points of every scale, and runs a batch of iterations on them.
#pragma once

#include <span>
#include <vector>

#include "host/clean/component_list.hpp"
#include "host/clean/responses.hpp"

namespace calotype::clean {

/// For each scale, the lattice points that components have used, as indices.
using UsedPoints = std::vector<std::vector<std::int64_t>>;

class Search {
 public:
  Search(Stages& stages, const CleanOptions& options, const ScaleBank& bank, Responses& responses,
         int channels);

  /// Sets where components may lie, and what each place counts for. All but `dirty` may be absent.
  void weigh(const View& dirty, const View& mask, const View& factors, const UsedPoints* only);
  void add_used_points(const ComponentList& list, UsedPoints& used) const;

  /// Scores a stack of residuals, which must outlive the batch. Returns the highest score.
  float scan(const View& residuals);
  /// The highest without the scales' biases: that of the point scale, unless a mask hides it.
  float unbiased_peak() const;
  /// Of the first scale: a row of segments for each row of pixels.
  View first_maxima() const { return scales_.front().maxima_of(maxima_); }

  /// Has the next shortlist take every segment of the first scale within a square of pixels.
  void insist_on(Point corner, std::int64_t side);
  /// Notes the segments that score `least` or more. The calls below choose among those.
  void shortlist(float least);
  std::int64_t shortlisted() const { return std::ssize(shortlist_); }
  /// The score that so many segments reach, kept between `lowest` and `highest`.
  float level_with(std::int64_t segments, float lowest, float highest) const;
  /// Lists the segments that score `listed` or more, and iterates on them while one has `level`.
  LoopEnd run_batch(float listed, float level, std::int64_t most_iterations, ComponentList& list);

 private:
  struct ScaleState {
    Size points;
    Size segments;
    std::int64_t first_segment;
    Array weights = {};
    Array values = {};
    float peak = 0;
    std::vector<float> row_peaks = {};

    View maxima_of(const View& all) const {
      return {all.slice(0, first_segment, all.size()).data(), DType::f32, segments.shape(),
              all.location()};
    }
  };

  struct Candidate {
    Segment segment;
    float score;
  };

  void compute_weights(const View& dirty, const View& mask, const View& factors, int shift,
                       Size margin, float least, float bias, const View& target) const;

  Stages& stages_;
  const CleanOptions& options_;
  const ScaleBank& bank_;
  Responses& responses_;
  int channels_;
  std::vector<ScaleState> scales_;
  std::int64_t segment_count_ = 0;
  Array maxima_;  ///< Of every scale, on the host.

  std::vector<Candidate> shortlist_;
};

}  // namespace calotype::clean
