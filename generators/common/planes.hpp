// Constraints and schedules that the generators share.
#pragma once

#include <Halide.h>
#include <fmt/format.h>

#include "generators/common/layout.hpp"
#include "generators/schedule/schedule.hpp"

namespace calotype {

/// Declares that a buffer starts at 0 and that its rows are aligned as layout.hpp promises.
template <class Buffer>
void declare_aligned_rows(Buffer& buffer, int alignment = layout::row_alignment) {
  buffer.set_host_alignment(std::min(alignment * buffer.type().bytes(), 64));
  for (int d = 0; d < buffer.dimensions(); ++d) {
    buffer.dim(d).set_min(0);
    if (d > 0) buffer.dim(d).set_stride(buffer.dim(d).stride() / alignment * alignment);
  }
}

template <class Buffer>
void declare_extent_multiple(Buffer& buffer, int dimension, int multiple) {
  buffer.dim(dimension).set_extent(buffer.dim(dimension).extent() / multiple * multiple);
}

/// The same for an output, whose width and height are also multiples of layout::step.
template <class Buffer>
void declare_output_planes(Buffer& buffer) {
  declare_aligned_rows(buffer);
  declare_extent_multiple(buffer, 0, layout::step);
  declare_extent_multiple(buffer, 1, layout::step);
}

/// The width of equal tiles, each at most `most` wide, that cover `width` with little overlap.
inline Halide::Expr balanced_tile(const Halide::Expr& width, int most, int step) {
  const Halide::Expr tiles = Halide::max((width + most - 1) / most, 1);
  const Halide::Expr steps = (width + tiles * step - 1) / (tiles * step);
  return Halide::clamp(Halide::min(steps, width / step), 1, most / step) * step;
}

/// A block of GPU threads, each with `layout::step` pixels of a row.
inline void require_block_fits(const Schedule& knobs) {
  const int threads = knobs["threads_x"] * knobs["threads_y"];
  const int rows = knobs["threads_y"] * knobs["rows"];
  Schedule::require(threads >= 32 && threads <= 1024,
                    "threads_x * threads_y must be from 32 to 1024");
  // The variant that was timed may use fewer registers than another, which then could not start.
  Schedule::require(threads * knobs["max_registers"] <= 65536,
                    "threads_x * threads_y * max_registers must be at most 65536");
  Schedule::require(rows <= layout::least_height(true),
                    fmt::format("threads_y * rows must be at most {}", layout::least_height(true)));
}

/// Gives each GPU thread `layout::step` pixels in each of "rows" rows of an (x, y, plane) output.
/// Returns the threads' variables.
inline std::pair<Halide::Var, Halide::Var> tile_for_gpu(Halide::Func output,
                                                        const Schedule& knobs) {
  require_block_fits(knobs);
  const std::vector<Halide::Var> axes = output.args();
  const Halide::Var tx("tx");
  const Halide::Var ty("ty");
  const Halide::Var xi("xi");
  const Halide::Var yi("yi");
  output
      .tile(axes[0], axes[1], tx, ty, knobs["threads_x"] * layout::step,
            knobs["threads_y"] * knobs["rows"], Halide::TailStrategy::ShiftInwards)
      .tile(tx, ty, xi, yi, layout::step, knobs["rows"])
      .vectorize(xi)
      .unroll(yi)
      .gpu_blocks(axes[0], axes[1], axes[2])
      .gpu_threads(tx, ty);
  return {tx, ty};
}

/// The knobs that tile_for_gpu reads.
inline std::vector<Knob> gpu_tile_knobs() {
  return {{"threads_x", {8, 16, 32, 64}}, {"threads_y", {1, 2, 4, 8, 16}}, {"rows", {1, 2, 4, 8}}};
}

/// Has a GPU thread load what it reads of `source` within one iteration of `level` as vectors of
/// four, into registers. Shifted vector reads would go through local memory instead.
inline void stage_in_registers(Halide::Func source, const Halide::LoopLevel& level) {
  const std::vector<Halide::Var> axes = source.args();
  source.compute_at(level)
      .store_in(Halide::MemoryType::Register)
      .vectorize(axes[0], layout::step, Halide::TailStrategy::RoundUp);
  for (const Halide::Var& axis : axes) source.unroll(axis);
}

}  // namespace calotype
