// The schedule of a stage that maps each pixel of some windows to the same pixel of others.
#pragma once

#include <Halide.h>

#include "generators/driver/definition.hpp"

namespace calotype::convolve {

/// No pixel is done twice, and a pixel's `values` are complete before any output of it is stored.
/// So an output may be the very memory of an input. Windows have any size and alignment.
struct Pointwise {
  Halide::Var x{"x"};
  Halide::Var y{"y"};
  Halide::Func values{"values"};

  void schedule_cpu(std::vector<Halide::Func> outputs, int width) {
    const Halide::Var xi("xi");
    for (Halide::Func& output : outputs) {
      output.split(x, x, xi, width, Halide::TailStrategy::GuardWithIf).vectorize(xi);
    }
    fuse(outputs, x);
    values.compute_at(outputs.front(), x)
        .bound_storage(x, width)
        .vectorize(x, width, Halide::TailStrategy::GuardWithIf);
  }

  void schedule_cuda(std::vector<Halide::Func> outputs, const Schedule& knobs) {
    Schedule::require(knobs["threads"] * knobs["max_registers"] <= 65536,
                      "threads * max_registers must be at most 65536");
    const Halide::Var tx("tx");
    const Halide::Var turn("turn");
    for (Halide::Func& output : outputs) {
      output.split(x, x, tx, knobs["threads"] * knobs["pixels"], Halide::TailStrategy::GuardWithIf)
          .split(tx, turn, tx, knobs["threads"])
          .reorder(turn, tx, y, x)
          .gpu_blocks(y, x)  // Only the grid's first axis holds 65,536 rows.
          .gpu_threads(tx)
          .never_partition_all();
    }
    fuse(outputs, turn);
    values.compute_at(outputs.front(), turn).store_in(Halide::MemoryType::Register);
  }

  /// With a variant for each type of mask, which `masks` name.
  static KernelDefinition define(KernelDefinition::Factory generator,
                                 const std::vector<std::string>& masks) {
    KernelDefinition kernel{
        .cpu_knobs = {{"vectors", {1, 2, 4}}},
        .cuda_knobs = {{"threads", {64, 128, 256, 512}}, {"pixels", {1, 2, 4, 8}}},
        .generator = std::move(generator),
        .large_buffers = true};
    for (const std::string bits : {"16", "32"}) {
      kernel.variants.push_back({"u" + bits, {}});
      for (const std::string& mask : masks) {
        kernel.variants.back().parameters[mask + ".type"] = "uint" + bits;
      }
    }
    return kernel;
  }

 private:
  static void fuse(std::vector<Halide::Func>& outputs, const Halide::Var& level) {
    for (std::size_t other = 1; other < outputs.size(); ++other) {
      outputs[other].compute_with(outputs.front(), level);
    }
  }
};

/// Declares that each of `others` covers the same pixels as `first`.
template <class First, class... Others>
void declare_same_window(First& first, Others&... others) {
  for (int d = 0; d < 2; ++d) {
    (others.dim(d).set_bounds(first.dim(d).min(), first.dim(d).extent()), ...);
  }
  first.set_estimates({{0, 4096}, {0, 64}});
  (others.set_estimates({{0, 4096}, {0, 64}}), ...);
}

}  // namespace calotype::convolve
