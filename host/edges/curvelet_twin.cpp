#include "host/edges/curvelet_twin.hpp"

#include "runtime/lanes.hpp"

namespace calotype::edges {
namespace {

template <class Real>
class VectorTeam {
 public:
  using Value = Lanes<Real>;
  static constexpr int width = Value::count;

  explicit VectorTeam(const CurveletSearch<Real>& search)
      : search_(search), cell_count_(search.cells.count) {}

  int cell_count() const { return cell_count_; }
  static Value load(const Real* source) { return Value::load(source); }
  static void store(Value value, Real* target) { value.store(target); }
  static std::uint32_t vote(LaneMask<Real> condition) { return ballot(condition); }

  template <class Action>
  static void alone(Action action) {
    action();
  }

  /// Drafts go out in batches, so that threads seldom meet at the counter.
  void emit(const CurveletDraft<Real>& draft) {
    batch_[waiting_++] = draft;
    if (waiting_ == batch_size) flush();
  }

  void flush() {
    const std::uint64_t first = __atomic_fetch_add(search_.draft_count, waiting_, __ATOMIC_RELAXED);
    for (int index = 0; index < waiting_ && first + index < search_.draft_capacity; ++index) {
      search_.drafts[first + index] = batch_[index];
    }
    waiting_ = 0;
  }

 private:
  static constexpr int batch_size = 64;

  const CurveletSearch<Real>& search_;
  int cell_count_;
  CurveletDraft<Real> batch_[batch_size];
  int waiting_ = 0;
};

}  // namespace

template <Profile, class Real>
void search_curvelets(const CurveletSearch<Real>& search, void* space, std::int32_t begin,
                      std::int32_t end) {
  // Vector stores may alias anything but a local, whose fields can thus stay in registers.
  const CurveletSearch<Real> local = search;
  VectorTeam<Real> team(search);
  for (std::int32_t slot = begin; slot < end; ++slot) AnchorSearch(local, team, space, slot).run();
  team.flush();
}

template void search_curvelets<twin_profile>(const CurveletSearch<float>&, void*, std::int32_t,
                                             std::int32_t);
template void search_curvelets<twin_profile>(const CurveletSearch<double>&, void*, std::int32_t,
                                             std::int32_t);

}  // namespace calotype::edges
