// Collection on the CPU: each thread takes a band through every stage while it is in cache.
#include <algorithm>
#include <utility>

#include "cuda/edges/collector.hpp"
#include "generators/common/layout.hpp"
#include "host/common/planes.hpp"
#include "host/edges/collector_twin.hpp"
#include "kernels/edges.hpp"
#include "runtime/turnstile.hpp"

namespace calotype::edges {
namespace {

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
    return {static_cast<int>(std::max(equal_band_rows(height, most, threads),
                                      std::min(least_rows, round_up(height, layout::step)))),
            threads};
  }

  std::int64_t collect(int bands, Collector<Real>::Producer produce) override {
    Turnstile turns;
    std::int64_t total = 0;
    words_.resize(engine_.threads().size());
    engine_.threads().parallel_for(bands, [&](std::int64_t band, int worker) {
      std::vector<std::uint64_t>& words = words_[worker];
      BandJob<Real> job{};
      std::int64_t count = 0;
      std::int64_t first = 0;
      {
        // A band gets its place once those above are counted, so edgels are written where they
        // stay.
        const Turnstile::Ticket ticket(turns, band);
        job = produce(band, worker);
        count = mark(job, words);
        ticket.wait_for_turn();
        first = std::exchange(total, total + count);
      }
      const KernelClock::Span span(engine_.clock(), kernels::edges_collect.name, {});
      if (first + count <= job.capacity) refine_(job, words.data(), first);
    });
    return total;
  }

 private:
  std::int64_t mark(const BandJob<Real>& job, std::vector<std::uint64_t>& words) const {
    const KernelClock::Span span(engine_.clock(), kernels::edges_collect.name, {});
    words.resize(words_per_row(job) * (job.end_v - job.first_v));
    return mark_(job, words.data());
  }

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
