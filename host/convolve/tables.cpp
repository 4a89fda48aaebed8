#include "host/convolve/tables.hpp"

#include "cuda/convolve/frame_steps.hpp"
#include "host/common/executor.hpp"
#include "kernels/convolve.hpp"

namespace calotype::convolve {

Array upload_pairs(Engine& engine, const std::vector<std::int32_t>& pairs) {
  return engine.copy_to_device(View(pairs.data(), {std::ssize(pairs) / 2, 2}));
}

Collapsible::Collapsible(Engine& engine, const Polynomials& polynomials, Axis collapsed, int degree)
    : engine_(&engine), collapsed_(collapsed) {
  const int own = polynomials.degree;
  const Dims shape{polynomials.count() * (degree + 1), own + 1};
  std::vector<double> terms(shape[0] * shape[1]);
  for (int kept = 0; kept <= own; ++kept) {
    for (int fixed = 0; kept + fixed <= own; ++fixed) {
      const int column = collapsed == Axis::y ? Polynomials::column(kept, fixed)
                                              : Polynomials::column(fixed, kept);
      for (Eigen::Index n = 0; n < polynomials.count(); ++n) {
        terms[(n * (degree + 1) + kept) * shape[1] + fixed] = polynomials.terms(n, column);
      }
    }
  }
  terms_ = engine.copy_to_device(View(terms.data(), shape));
}

Array Collapsible::table(double first, double step, std::int64_t count) const {
  const bool by_x = collapsed_ == Axis::x;
  // A fixed kernel needs one row, and warps like rows that start at a line of the cache.
  const bool one_row = !by_x && terms_.columns() == 1;
  const std::int64_t made = one_row ? 1 : by_x ? (count + 31) / 32 * 32 : count;
  const Array table =
      engine_->allocate<float>(by_x ? Dims{terms_.rows(), made} : Dims{made, terms_.rows()});
  const KernelClock::Span span(engine_->clock(), kernels::convolve_repair.name, "table");
  Executor(*engine_, kernels::convolve_repair)
      .for_each(table.size(), Collapse{terms_.pointer<double>(), static_cast<int>(terms_.columns()),
                                       first, step, table.columns(), by_x, table.pointer<float>()});
  if (!one_row) return table;
  return {View(table.data(), DType::f32, {count, terms_.rows()}, {0, 1}, table.location()),
          table.owner()};
}

}  // namespace calotype::convolve
