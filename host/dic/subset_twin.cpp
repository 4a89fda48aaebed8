#include "host/dic/sampling_vector.hpp"
#include "host/dic/twins.hpp"

namespace calotype::dic {
namespace {

template <class Kernel, int Order>
[[gnu::flatten, gnu::noinline]] void solve_with(const SubsetJob& job, int index) {
  // Vector stores may alias anything but a local, whose fields can thus stay in registers.
  const SubsetJob local = job;
  SubsetSolver<SamplingVector, Kernel, Order>(local, index).run();
}

}  // namespace

template <Profile>
void solve_subsets(const SubsetJob& job, std::int64_t begin, std::int64_t end) {
  constexpr void (*solvers[2][2])(const SubsetJob&, int) = {
      {solve_with<CubicSpline, 1>, solve_with<CubicSpline, 2>},
      {solve_with<QuinticSpline, 1>, solve_with<QuinticSpline, 2>}};
  for (std::int64_t entry = begin; entry < end; ++entry) {
    const int index = job.site(static_cast<int>(entry));
    if (job.is_pending(index)) solvers[int{job.quintic}][job.order - 1](job, index);
  }
}

template void solve_subsets<twin_profile>(const SubsetJob&, std::int64_t, std::int64_t);

}  // namespace calotype::dic
