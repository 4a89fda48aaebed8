#include "host/common/vector_team.hpp"
#include "host/dic/twins.hpp"

namespace calotype::dic {

template <Profile, int Order>
[[gnu::flatten]] void solve_shared(const SolveShared<Order>& step, std::int64_t begin,
                                   std::int64_t end) {
  const SolveShared<Order> local = step;
  for (std::int64_t index = begin; index < end; index += VectorTeam::size) {
    local.template solve<VectorTeam::Value>(
        static_cast<int>(index), [](const float* source) { return VectorTeam::load(source); },
        [](VectorTeam::Value value, float* target) { value.store(target); });
  }
}

template void solve_shared<twin_profile>(const SolveShared<1>&, std::int64_t, std::int64_t);
template void solve_shared<twin_profile>(const SolveShared<2>&, std::int64_t, std::int64_t);

}  // namespace calotype::dic
