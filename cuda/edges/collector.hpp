#pragma once

#include <cstdint>
#include <memory>

#include "cuda/edges/refine.hpp"
#include "generators/common/layout.hpp"
#include "runtime/engine.hpp"
#include "runtime/function_ref.hpp"

namespace calotype::edges {

/// The irregular half of detection: it lists a band's marked nodes in raster order, refines each,
/// and appends the edgels to those of the bands above.
template <class Real>
class Collector {
 public:
  /// Runs the dense stages on one band, in the scratch memory of one worker.
  using Producer = FunctionRef<BandJob<Real>(int band, int worker)>;

  /// How to cut an image into bands.
  struct Division {
    int band_rows;  ///< A multiple of layout::step.
    int workers;
  };

  virtual ~Collector() = default;

  /// Each worker needs `fixed_bytes`, and `row_bytes` more for each row of its band.
  virtual Division divide(int height, std::int64_t row_bytes, std::int64_t fixed_bytes) const = 0;
  /// Runs all the bands, and returns the number of edgels.
  virtual std::int64_t collect(int bands, Producer produce) = 0;
};

/// What the bands in flight may take together, whatever the size of the image.
inline constexpr std::int64_t scratch_budget = std::int64_t{52} << 20;

/// The rows of equal bands of at most about `most` rows, as many as a multiple of `together`.
constexpr std::int64_t equal_band_rows(std::int64_t height, std::int64_t most, int together) {
  const std::int64_t bands = (height + most * together - 1) / (most * together) * together;
  return (height + bands * layout::step - 1) / (bands * layout::step) * layout::step;
}

template <class Real>
std::unique_ptr<Collector<Real>> make_cpu_collector(Engine& engine);

template <class Real>
std::unique_ptr<Collector<Real>> make_cuda_collector(Engine& engine);

/// The bits of nodes `first_u` onwards that lie in the job's columns.
template <class Word, class Real>
CALOTYPE_SHARED Word column_mask(const BandJob<Real>& job, int first_u) {
  constexpr int bits = 8 * sizeof(Word);
  const auto below = [](int count) {
    return count <= 0 ? Word{0} : count >= bits ? ~Word{0} : (Word{1} << count) - 1;
  };
  return below(job.end_u - first_u) & ~below(job.first_u - first_u);
}

}  // namespace calotype::edges
