// Collection on the CPU: each thread takes a band through every stage while it is in cache.
#include <algorithm>
#include <atomic>

#include "cuda/edges/collector.hpp"
#include "generators/common/layout.hpp"
#include "host/common/planes.hpp"
#include "host/edges/collector_twin.hpp"
#include "kernels/edges.hpp"
#include "runtime/spin_wait.hpp"

namespace calotype::edges {
namespace {

/// Hands each band its place in the list as soon as the bands above have been counted, so that
/// edgels are written once, where they stay.
class Places {
 public:
  /// Every band must come here once, also when it fails.
  std::int64_t claim(int band, std::int64_t count) {
    spin_wait(turn_, [band](int turn) { return turn == band; });
    const std::int64_t first = total_;
    total_ += count;
    ++turn_;
    turn_.notify_all();
    return first;
  }

  std::int64_t total() const { return total_; }

 private:
  std::atomic<int> turn_ = 0;
  std::int64_t total_ = 0;
};

template <class Real>
class CpuCollector final : public Collector<Real> {
 public:
  explicit CpuCollector(Engine& engine)
      : engine_(engine),
        band_rows_(engine.knob(kernels::edges_collect, "band_rows")),
        mark_(CALOTYPE_TWIN(engine.profile(), mark_nodes, Real)),
        refine_(CALOTYPE_TWIN(engine.profile(), refine_nodes, Real)) {}

  Collector<Real>::Division divide(int height, std::int64_t row_bytes,
                                   std::int64_t fixed_bytes) const override {
    // Below this the rows that neighbouring bands both compute would outweigh a band's own.
    const std::int64_t least_rows =
        round_up(std::max<std::int64_t>(fixed_bytes / row_bytes, 8), layout::step);
    const int threads = engine_.threads().size();
    const std::int64_t most = std::max(
        least_rows,
        std::min<std::int64_t>((scratch_budget / threads - fixed_bytes) / row_bytes, band_rows_));
    // Equal bands, and a whole number of them for each thread.
    const std::int64_t bands = (height + most * threads - 1) / (most * threads) * threads;
    const std::int64_t steps = (height + bands * layout::step - 1) / (bands * layout::step);
    return {static_cast<int>(std::max(steps * layout::step,
                                      std::min(least_rows, round_up(height, layout::step)))),
            threads};
  }

  std::int64_t collect(int bands, Collector<Real>::Producer produce) override {
    Places places;
    words_.resize(engine_.threads().size());
    engine_.threads().parallel_for(bands, [&](std::int64_t band, int worker) {
      BandJob<Real> job{};
      std::int64_t count = 0;
      std::vector<std::uint64_t>& words = words_[worker];
      try {
        job = produce(band, worker);
        const KernelClock::Span span(engine_.clock(), kernels::edges_collect.name, {});
        words.resize(words_per_row(job) * (job.end_v - job.first_v));
        count = mark_(job, words.data());
      } catch (...) {
        places.claim(band, 0);
        throw;
      }
      const std::int64_t first = places.claim(band, count);
      const KernelClock::Span span(engine_.clock(), kernels::edges_collect.name, {});
      if (first + count <= job.capacity) refine_(job, words.data(), first);
    });
    return places.total();
  }

 private:
  Engine& engine_;
  int band_rows_;
  decltype(&mark_nodes<Profile::generic, Real>) mark_;
  decltype(&refine_nodes<Profile::generic, Real>) refine_;
  std::vector<std::vector<std::uint64_t>> words_;
};

}  // namespace

template <class Real>
std::unique_ptr<Collector<Real>> make_cpu_collector(Engine& engine) {
  return std::make_unique<CpuCollector<Real>>(engine);
}

template std::unique_ptr<Collector<float>> make_cpu_collector(Engine&);
template std::unique_ptr<Collector<double>> make_cpu_collector(Engine&);

}  // namespace calotype::edges
