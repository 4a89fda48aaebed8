// The exact engine, and the reliability guide round it, for one set of subsets in one frame.
#pragma once

#include "cuda/dic/start_steps.hpp"
#include "cuda/dic/subset_solver.hpp"
#include "host/common/counter.hpp"
#include "host/dic/images.hpp"
#include "host/dic/match_table.hpp"

namespace calotype::dic {

class Matcher {
 public:
  struct Task {
    Plane reference;
    Plane spline;
    bool quintic;
    Sites sites;
    int order;
    Criteria criteria;
  };

  Matcher(const Executor& executor, const Task& task);

  const Task& task() const { return task_; }
  const MatchTable& table() const { return table_; }

  /// Gives starts from the guides within `reach` of their steps. The first call must precede all
  /// else; `barred` is for it.
  void start(const Guides& guides, int reach, const DicStatus* barred = nullptr);
  /// Solves the pending sites.
  void solve();
  /// Takes over a host table with further pending sites, and solves them to this evidence.
  void solve_seeds(const MatchTable& seeded, float least_evidence);

  /// On a grid: rounds in which sites start again from their neighbours, until none has news.
  /// `doubt` includes the sites that have a match. Returns false if the rounds ran out first.
  bool spread(bool doubt, int most_rounds = 60000);
  /// Sites without a match try another of the guides.
  void retry(const Guides& guides);

 private:
  void solve(const std::int32_t* indices, int count, const Criteria& criteria);
  bool restart(const Guides& guides, bool own_guides, bool doubt, int most_rounds);

  const Executor& executor_;
  Task task_;
  MatchTable table_;
  bool started_ = false;
  int round_ = 1;
};

}  // namespace calotype::dic
