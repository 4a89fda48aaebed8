#include "host/convolve/subtraction/stamp_twin.hpp"

#include "runtime/lanes.hpp"

namespace calotype::convolve {
namespace {

struct VectorTeam {
  using Value = Lanes<double>;
  static constexpr int lanes = Value::count;
  /// Enough sums at once to hide the latency of each, but no more than a row of the usual stamp.
  static constexpr int vectors = lanes > 4 ? 32 / lanes : 8;

  CALOTYPE_SHARED static Value load(const double* source) { return Value::load(source); }
  CALOTYPE_SHARED static void store(Value value, double* target) { value.store(target); }

  template <class Action>
  CALOTYPE_SHARED static void each(int rows, int columns, Action action) {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) action(row, column);
    }
  }
};

}  // namespace

template <Profile>
int stamp_workspace_size(const StampJob& job) {
  return StampLayout(job, VectorTeam::lanes, VectorTeam::lanes * VectorTeam::vectors).size(job);
}

template <Profile>
void stamp_products(const StampJob& job, double* workspace, int stamp) {
  // Vector stores may alias anything but a local, whose fields can thus stay in registers.
  const StampJob local = job;
  StampProducts<VectorTeam>(local, workspace).run(stamp);
}

template int stamp_workspace_size<twin_profile>(const StampJob&);
template void stamp_products<twin_profile>(const StampJob&, double*, int);

}  // namespace calotype::convolve
