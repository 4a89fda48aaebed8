// Telling a gain from noise.
#pragma once

#include <vector>

#include "host/tune/study.hpp"
#include "runtime/median.hpp"

namespace calotype::tune {

/// The standard error of the median, from the spread of the middle values.
double error_of_median(std::vector<double> values);

/// Decides on a candidate from comparisons[process][workload]. It must gain beyond the noise on the
/// first workload in every process, gain on average over the workloads, and lose much on none.
Confirmation judge(const Candidate& candidate,
                   const std::vector<std::vector<Comparison>>& processes);

/// Takes back an acceptance if a whole run is slower beyond the noise: a kernel can gain by leaving
/// work to others, as with smaller tiles.
void judge_whole_runs(Confirmation& verdict, const std::vector<Comparison>& wholes);

}  // namespace calotype::tune
