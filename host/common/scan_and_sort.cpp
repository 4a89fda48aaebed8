#include "host/common/scan_and_sort.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "host/common/executor.hpp"

namespace calotype::cpu {
namespace {

/// The columns, or the rows, of a 4K image's cells make one digit.
constexpr int max_digit_bits = 12;

/// Equal parts of an array, at most one for each thread.
class Parts {
 public:
  Parts(ThreadPool& threads, int grain, std::int64_t items)
      : threads_(threads),
        items_(items),
        count_(std::clamp<std::int64_t>(items / grain, 1, threads.size())) {}

  std::int64_t count() const { return count_; }

  template <class Task>
  void for_each(std::uint64_t* array, Task task) const {
    threads_.parallel_for(count_, [&](std::int64_t part, int) {
      task(part, std::span(array + items_ * part / count_, array + items_ * (part + 1) / count_));
    });
  }

 private:
  ThreadPool& threads_;
  std::int64_t items_;
  std::int64_t count_;
};

/// The bits in which not all items agree.
std::uint64_t varying_bits(Engine& engine, const Parts& parts, std::uint64_t* items) {
  const Buffer<std::uint64_t> found(engine, parts.count());
  parts.for_each(items, [&](std::int64_t part, std::span<std::uint64_t> own) {
    std::uint64_t varying = 0;
    for (const std::uint64_t item : own) varying |= item ^ items[0];
    found.data()[part] = varying;
  });
  return std::accumulate(found.data(), found.data() + parts.count(), std::uint64_t{0},
                         std::bit_or{});
}

/// A stable counting sort by the digit of `bits` bits that starts at bit `shift`.
void sort_by_digit(Engine& engine, const Parts& parts, int shift, int bits, std::uint64_t* source,
                   std::uint64_t* target) {
  const std::int64_t digits = std::int64_t{1} << bits;
  const Buffer<std::uint32_t> table(engine, parts.count() << max_digit_bits);
  const auto row_of = [&](std::int64_t part) { return table.data() + part * digits; };

  parts.for_each(source, [=](std::int64_t part, std::span<std::uint64_t> own) {
    std::uint32_t* const counts = row_of(part);
    std::fill_n(counts, digits, 0);
    for (const std::uint64_t item : own) ++counts[item >> shift & (digits - 1)];
  });
  std::uint32_t offset = 0;
  for (std::int64_t digit = 0; digit < digits; ++digit) {
    for (std::int64_t part = 0; part < parts.count(); ++part) {
      offset += std::exchange(row_of(part)[digit], offset);
    }
  }
  parts.for_each(source, [=](std::int64_t part, std::span<std::uint64_t> own) {
    std::uint32_t* const offsets = row_of(part);
    for (const std::uint64_t item : own) target[offsets[item >> shift & (digits - 1)]++] = item;
  });
}

}  // namespace

void prefix_sum(Engine& engine, int grain, std::uint64_t* tallies, std::int64_t count) {
  const Parts parts(engine.threads(), grain, count);
  const Buffer<std::uint64_t> buffer(engine, parts.count());
  std::uint64_t* const totals = buffer.data();
  parts.for_each(tallies, [&](std::int64_t part, std::span<std::uint64_t> own) {
    if (part + 1 < parts.count()) totals[part] = std::reduce(own.begin(), own.end());
  });
  parts.for_each(tallies, [&](std::int64_t part, std::span<std::uint64_t> own) {
    std::uint64_t sum = std::reduce(totals, totals + part);
    for (std::uint64_t& tally : own) sum += std::exchange(tally, sum);
    if (part + 1 == parts.count()) tallies[count] = sum;
  });
}

std::uint64_t* sort_by_high_half(Engine& engine, int grain, std::uint64_t* items,
                                 std::uint64_t* spare, std::int64_t count) {
  const Parts parts(engine.threads(), grain, count);
  std::uint64_t unsorted = varying_bits(engine, parts, items) >> 32 << 32;
  while (unsorted != 0) {
    const int shift = std::countr_zero(unsorted);
    const std::uint64_t digit = unsorted >> shift & ((1U << max_digit_bits) - 1);
    sort_by_digit(engine, parts, shift, std::bit_width(digit), items, spare);
    std::swap(items, spare);
    unsorted ^= digit << shift;
  }
  return items;
}

}  // namespace calotype::cpu
