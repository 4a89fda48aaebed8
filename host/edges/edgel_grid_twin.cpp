// Plain loops, which the compiler vectorises once a copy of the step rules out aliasing.
#include "host/edges/edgel_grid_twin.hpp"

namespace calotype::edges {

template <Profile, class Real>
void key_edgels(const KeyEdgels<Real>& step, std::int64_t begin, std::int64_t end) {
  const KeyEdgels<Real> local = step;
  for (std::int64_t id = begin; id < end; ++id) local(id);
}

template <Profile, class Real>
void fill_grid(const FillGrid<Real>& step, std::int64_t begin, std::int64_t end) {
  const FillGrid<Real> local = step;
  for (std::int64_t slot = begin; slot < end; ++slot) local.fetch(slot);
  for (std::int64_t slot = begin; slot < end; ++slot) local.turn_to_tangent(slot);
}

template void key_edgels<twin_profile>(const KeyEdgels<float>&, std::int64_t, std::int64_t);
template void key_edgels<twin_profile>(const KeyEdgels<double>&, std::int64_t, std::int64_t);
template void fill_grid<twin_profile>(const FillGrid<float>&, std::int64_t, std::int64_t);
template void fill_grid<twin_profile>(const FillGrid<double>&, std::int64_t, std::int64_t);

}  // namespace calotype::edges
