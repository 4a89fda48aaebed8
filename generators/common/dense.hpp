// What image stages share whose planes have any size, down to one pixel.
#pragma once

#include "generators/driver/definition.hpp"

namespace calotype {

/// By its bits, and without the very largest float. LLVM would know the exact test for one of
/// floats, and drop it in a vector's tail, whose masked load Halide declares free of NaN.
inline Halide::Expr is_number(const Halide::Expr& value) {
  return (Halide::reinterpret<std::int32_t>(value) & 0x7FFFFFFF) < 0x7F7FFFFF;
}

/// Declares that planes start at 0, and estimates their size.
template <class... Planes>
void declare_planes(Planes&... planes) {
  (planes.dim(0).set_min(0).dim(1).set_min(0), ...);
  (planes.set_estimates({{0, 1024}, {0, 1024}}), ...);
}

/// Vectors along x, and threads over y. `inner` are the loops within a pixel.
inline Halide::Func spread_on_cpu(Halide::Func stage, const Halide::Var& x, const Halide::Var& y,
                                  int lanes, const Schedule& knobs) {
  return stage.vectorize(x, lanes * knobs["vectors"], Halide::TailStrategy::GuardWithIf)
      .parallel(y, knobs["rows"], Halide::TailStrategy::GuardWithIf);
}

inline Halide::Func spread_on_gpu(Halide::Func stage, const Halide::Var& x, const Halide::Var& y,
                                  const Schedule& knobs) {
  Schedule::require(knobs["threads_x"] * knobs["threads_y"] * knobs["max_registers"] <= 65536,
                    "threads_x * threads_y * max_registers must be at most 65536");
  return stage
      .gpu_tile(x, y, Halide::Var("tx"), Halide::Var("ty"), knobs["threads_x"], knobs["threads_y"],
                Halide::TailStrategy::GuardWithIf)
      .never_partition_all();
}

inline KernelDefinition define_dense(KernelDefinition::Factory generator) {
  return {.cpu_knobs = {{"vectors", {1, 2}}, {"rows", {16, 32, 64, 128}}},
          .cuda_knobs = {{"threads_x", {32, 64, 128}}, {"threads_y", {2, 4, 8}}},
          .generator = std::move(generator),
          .variants = {{"f32", {}}}};
}

}  // namespace calotype
