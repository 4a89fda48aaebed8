#include "host/common/executor.hpp"

#include "cuda/common/compaction_steps.hpp"
#include "host/common/scan_and_sort.hpp"

namespace calotype {

Executor::Executor(Engine& engine, const Kernel& kernel)
    : engine_(&engine),
      gpu_(engine.location().is_host() ? nullptr : &engine.gpu()),
      group_size_(engine.knob(kernel, on_gpu() ? "block_size" : "grain")) {}

void Executor::prefix_sum(std::uint64_t* tallies, std::int64_t count) const {
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (on_gpu()) return gpu::exclusive_sum(*gpu_, tallies, count);
  }
  cpu::prefix_sum(*engine_, group_size_, tallies, count);
}

std::uint64_t* Executor::sort_by_high_half(std::uint64_t* items, std::uint64_t* spare,
                                           std::int64_t count) const {
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (on_gpu()) return gpu::sort_by_high_half(*gpu_, items, spare, count);
  }
  return cpu::sort_by_high_half(*engine_, group_size_, items, spare, count);
}

std::uint64_t Executor::read(const std::uint64_t* word) const {
  const Array copy = engine_->queue_copy_to_host(View(word, {1}, engine_->location()));
  engine_->synchronize();
  return *copy.pointer<std::uint64_t>();
}

Array Executor::compact(const View& rows, const std::uint64_t* offsets, std::int64_t kept) const {
  Dims shape = rows.shape();
  shape[0] = kept;
  Array target = engine_->allocate(rows.type(), shape);
  const auto copy = [&]<class T>(T* source) {
    for_each(rows.rows(), CopyKeptRows<T>{offsets, source, rows.columns(), target.pointer<T>()});
  };
  rows.type() == DType::f32 ? copy(rows.pointer<float>()) : copy(rows.pointer<double>());
  return target;
}

}  // namespace calotype
