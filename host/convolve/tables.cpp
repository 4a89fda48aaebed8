#include "host/convolve/tables.hpp"

#include "cuda/convolve/frame_steps.hpp"
#include "generators/convolve/variants.hpp"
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
  const std::int64_t lanes = collapsed_ == Axis::x ? table_lanes : 1;
  const Dims shape{(count + lanes - 1) / lanes, terms_.rows(), lanes};
  const bool fixed = terms_.columns() == 1;  // Then one group of positions serves for all.
  const Array table = engine_->allocate<float>({fixed ? 1 : shape[0], shape[1], lanes});
  const KernelClock::Span span(engine_->clock(), kernels::convolve_repair.name, "table");
  Executor(*engine_, kernels::convolve_repair)
      .for_each(table.size(),
                Collapse{terms_.pointer<double>(), static_cast<int>(terms_.columns()),
                         static_cast<std::uint32_t>(shape[1]), static_cast<std::uint32_t>(lanes),
                         first, step, table.pointer<float>()});
  const Dims strides{fixed ? 0 : table.strides()[0], lanes, 1};
  return {View(table.data(), DType::f32, shape, strides, table.location()), table.owner()};
}

}  // namespace calotype::convolve
