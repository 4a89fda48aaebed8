#include "host/dic/sampling_vector.hpp"
#include "host/dic/twins.hpp"

namespace calotype::dic {

template <Profile>
[[gnu::flatten]] void sum_piece_of(const SectorJob& job, const SectorState& state, int piece) {
  constexpr int count = TrialSums<float>::count;
  with_method(job, [&]<class Kernel, class Forward>(Kernel, Forward) {
    auto sums = sum_piece<SamplingVector, Kernel, Forward::value>(job, state, job.pieces[piece]);
    float* target = job.partial_sums + std::int64_t{piece} * count;
    CALOTYPE_FOR(k, 0, count) target[k] = VectorTeam::sum(sums[k]);
  });
}

template void sum_piece_of<twin_profile>(const SectorJob&, const SectorState&, int);

}  // namespace calotype::dic
