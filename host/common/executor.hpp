#pragma once

#include <cstdint>

#include "calotype/array.hpp"

#include "cuda/common/launch.hpp"
#include "runtime/engine.hpp"

namespace calotype {

/// Uninitialised working memory from an engine's pool. It may go while queued work still uses it.
template <class T>
class Buffer {
 public:
  Buffer(Engine& engine, std::int64_t count)
      : bytes_(engine.allocate(DType::u8, {count * std::int64_t{sizeof(T)}})) {}

  T* data() const { return static_cast<T*>(bytes_.data()); }

 private:
  Array bytes_;
};

/// Data-parallel loops on an engine's device, so that a pipeline lists its steps once for both.
///
/// A step is a struct of pointers and numbers with a CALOTYPE_SHARED operator()(index). On a GPU
/// all is queued on the engine's stream, and only `read` waits.
class Executor {
 public:
  /// A step's CPU twin, which does the indices from `begin` up to `end` in vectors.
  template <class Step>
  using Twin = void (*)(const Step& step, std::int64_t begin, std::int64_t end);

  /// Reads the kernel's knob "grain" on the CPU, or "block_size" on a GPU.
  Executor(Engine& engine, const Kernel& kernel);

  Engine& engine() const { return *engine_; }
  bool on_gpu() const { return gpu_ != nullptr; }
  /// Indices to a task, or threads to a block.
  int group_size() const { return group_size_; }

  template <class T>
  Buffer<T> buffer(std::int64_t count) const {
    return {*engine_, count};
  }

  /// Runs step(index) for each index below `count`, in any order.
  template <class Step>
  void for_each(std::int64_t count, const Step& step, Twin<Step> twin = &one_by_one<Step>) const {
    if constexpr (CALOTYPE_HAS_CUDA) {
      if (on_gpu()) return gpu::launch_each(*gpu_, group_size_, count, step);
    }
    engine_->threads().parallel_ranges(
        count, group_size_, [&](std::int64_t begin, std::int64_t end) { twin(step, begin, end); });
  }

  /// Replaces each of `count` tallies by the sum of those before it, and appends their total.
  /// Integers, so that no order of adding can change the result.
  void prefix_sum(std::uint64_t* tallies, std::int64_t count) const;

  /// A stable sort of fewer than 2^31 items. Returns whichever of the two arrays holds the result.
  std::uint64_t* sort_by_high_half(std::uint64_t* items, std::uint64_t* spare,
                                   std::int64_t count) const;

  /// Waits for the work queued so far, and fetches one word of its results.
  std::uint64_t read(const std::uint64_t* word) const;

  /// The `kept` rows of a packed f32 or f64 array at which the prefix sums `offsets` rise.
  Array compact(const View& rows, const std::uint64_t* offsets, std::int64_t kept) const;

 private:
  template <class Step>
  static void one_by_one(const Step& step, std::int64_t begin, std::int64_t end) {
    const Step local = step;  // No store can alias a copy, so its fields stay in registers.
    for (std::int64_t index = begin; index < end; ++index) local(index);
  }

  Engine* engine_;
  Gpu* gpu_;
  int group_size_;
};

}  // namespace calotype
