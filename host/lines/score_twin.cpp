#include "cuda/common/atomics.hpp"
#include "cuda/lines/scoring.hpp"
#include "host/common/vector_team.hpp"
#include "host/lines/twins.hpp"

namespace calotype::lines {
namespace {

struct ScoringTeam : VectorTeam {
  CALOTYPE_SHARED static float sum_of_ones(float value) { return value; }

  template <class Visit>
  CALOTYPE_SHARED static void each(int count, const Visit& visit) {
    for (int index = 0; index < count; index += size) visit(index);
  }
  template <class Visit>
  CALOTYPE_SHARED static void each_one(int count, const Visit& visit) {
    for (int index = 0; index < count; ++index) visit(index);
  }
  template <class Visit>
  CALOTYPE_SHARED static void each_in_lists(int lists, int /*longest*/, const int* starts,
                                            const Visit& visit) {
    for (int list = 0; list < lists; ++list) {
      each_one(starts[list + 1] - starts[list], [&](int item) { visit(list, item); });
    }
  }
};

}  // namespace

template <Profile>
[[gnu::flatten]] void score_segments(const MatchJob& job, std::int64_t begin, std::int64_t end) {
  using Scoring = Scorer<ScoringTeam>;
  const MatchJob local = job;
  float workspace[Scoring::columns * (most_neighbours * most_knn + ScoringTeam::size)];
  for (int index = 0; index < Scoring::workspace_size(job); ++index) workspace[index] = 1;
  std::uint64_t hypotheses = 0;
  for (std::int64_t segment = begin; segment < end; ++segment) {
    hypotheses += Scoring(local, workspace, static_cast<int>(segment)).run();
  }
  count_up(job.hypotheses, hypotheses);
}

template <Profile>
[[gnu::flatten]] void search_lines(const SearchJob& job, std::int64_t begin, std::int64_t end) {
  const SearchJob local = job;
  for (std::int64_t index = begin; index < end; ++index)
    local.search<ScoringTeam>(static_cast<int>(index));
}

template <Profile>
[[gnu::flatten]] void replicate(const Replicate& step, std::int64_t begin, std::int64_t end) {
  using Value = VectorTeam::Value;
  const Replicate local = step;
  for (std::int64_t index = begin; index < end; ++index) {
    local.update<Value, VectorTeam::size>(
        static_cast<int>(index), Value::iota(), [](const float* at) { return Value::load(at); },
        [](Value value) { return VectorTeam::sum(value); });
  }
}

template void score_segments<twin_profile>(const MatchJob&, std::int64_t, std::int64_t);
template void search_lines<twin_profile>(const SearchJob&, std::int64_t, std::int64_t);
template void replicate<twin_profile>(const Replicate&, std::int64_t, std::int64_t);

}  // namespace calotype::lines
