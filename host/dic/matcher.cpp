#include "host/dic/matcher.hpp"

#include "cuda/dic/solver_kernels.hpp"
#include "host/dic/twins.hpp"
#include "kernels/dic.hpp"

namespace calotype::dic {

Matcher::Matcher(const Executor& executor, const Task& task)
    : executor_(executor), task_(task), table_(executor.engine(), task.sites.count, task.order) {}

void Matcher::start(const Guides& guides, int reach, const DicStatus* barred) {
  const bool first = !std::exchange(started_, true);
  executor_.for_each(task_.sites.count,
                     StartSites{task_.sites, table_.matches(), guides, reach, first, barred});
}

void Matcher::solve() { solve(nullptr, task_.sites.count, task_.criteria); }

void Matcher::solve_seeds(const MatchTable& seeded, float least_evidence) {
  table_ = seeded.upload(executor_.engine());
  Criteria criteria = task_.criteria;
  criteria.least_evidence = least_evidence;
  solve(nullptr, task_.sites.count, criteria);
}

bool Matcher::spread(bool doubt, int most_rounds) {
  return restart({task_.sites.grid, table_.matches(), 1}, true, doubt, most_rounds);
}

void Matcher::retry(const Guides& guides) { restart(guides, false, false, 1); }

bool Matcher::restart(const Guides& guides, bool own_guides, bool doubt, int most_rounds) {
  int count = task_.sites.count;
  const Buffer<std::int32_t> open = executor_.buffer<std::int32_t>(doubt ? 0 : count);
  if (!doubt) {
    const Counter listed(executor_);
    executor_.for_each(count, ListOpenSites{table_.matches(), open.data(), listed.get()});
    count = static_cast<int>(listed.read());
  }
  const std::int32_t* indices = doubt ? nullptr : open.data();
  for (int done = 0; count > 0 && done < most_rounds && round_ < 65000; ++done) {
    const Counter restarted(executor_);
    const int since = own_guides && done > 0 ? round_ - 1 : 1;
    executor_.for_each(count, RestartSites{task_.sites, table_.matches(), indices, guides, since,
                                           restarted.get()});
    if (restarted.read() == 0) return true;
    ++round_;
    solve(indices, count, task_.criteria);
  }
  return count == 0;
}

void Matcher::solve(const std::int32_t* indices, int count, const Criteria& criteria) {
  Engine& engine = executor_.engine();
  const SubsetJob job{task_.reference, task_.spline, task_.sites, table_.matches(), indices,
                      count,           criteria,     round_,      task_.order,      task_.quintic};
  const int subsets = engine.knob(kernels::dic_subsets, "subsets");
  const KernelClock::Span span(engine.clock(), kernels::dic_subsets.name, {});
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (executor_.on_gpu()) return launch_subsets(engine.gpu(), subsets, job);
  }
  const auto twin = CALOTYPE_TWIN(engine.profile(), solve_subsets);
  // Long runs cost less to hand out, when few of their sites are pending.
  const int grain = std::max(subsets, count / (64 * engine.threads().size()));
  engine.threads().parallel_ranges(
      count, grain, [&](std::int64_t begin, std::int64_t end) { twin(job, begin, end); });
}

}  // namespace calotype::dic
