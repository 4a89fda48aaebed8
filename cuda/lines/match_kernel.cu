#include <cub/block/block_scan.cuh>

#include "cuda/lines/kernels.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::lines {
namespace {

__device__ float read(const float* source) { return *source; }

/// A counting sort. The order within a cell is not fixed, and no result depends on it.
template <int Threads>
__device__ void sort_targets(const MatchJob& job, const ViewPair& pair, const PencilIndex& index) {
  using Scan = cub::BlockScan<int, Threads>;
  constexpr int each = PencilIndex::cells / Threads;
  __shared__ typename Scan::TempStorage storage;
  const ViewFrame& target = job.rays.views[pair.target];
  const auto each_target = [&](const auto& visit) {
    for (int row = threadIdx.x; row < target.count; row += Threads) {
      const Interval<float> interval(pair, job.rays, target.first + row, read);
      if (interval.half > 0)
        visit(row, interval, index.starts + 1 + index.cell_of(interval.centre, interval.half));
    }
    __syncthreads();
  };
  for (int cell = threadIdx.x; cell <= PencilIndex::cells; cell += Threads) index.starts[cell] = 0;
  __syncthreads();
  each_target([](int, const Interval<float>&, int* cell) { atomicAdd(cell, 1); });
  int counts[each];
  CALOTYPE_FOR(k, 0, each) counts[k] = index.starts[1 + threadIdx.x * each + k];
  Scan(storage).ExclusiveSum(counts, counts);
  CALOTYPE_FOR(k, 0, each) index.starts[1 + threadIdx.x * each + k] = counts[k];
  __syncthreads();
  // Filling a cell moves its start on to the next one's, which is where that belongs.
  each_target([&](int row, const Interval<float>& interval, int* cell) {
    index.store(atomicAdd(cell, 1), interval.centre, interval.half, pair, job.rays, row);
  });
}

template <int Threads>
__global__ void __launch_bounds__(Threads)
    match_pairs(const __grid_constant__ MatchJob job, int first, float* records, int stride) {
  __shared__ int starts[PencilIndex::cells + 1];
  const ViewPair pair = job.pairs[first + blockIdx.x];
  const PencilIndex index{starts,
                          records + std::int64_t{blockIdx.x} * PencilIndex::columns * stride,
                          stride, pair.range};
  sort_targets<Threads>(job, pair, index);

  const ViewFrame& source = job.rays.views[pair.source];
  for (int row = threadIdx.x; row < source.count; row += Threads) {
    const int segment = source.first + row;
    const Interval<float> interval(pair, job.rays, segment, read);
    float keys[most_knn];
    keys[0] = 0;
    int count = 0;
    const auto keep = [&](bool passes, float key) {
      if (!passes || (count == job.knn && key < keys[count - 1])) return;
      count = min(count + 1, job.knn);
      int place = count - 1;
      for (; place > 0 && keys[place - 1] < key; --place) keys[place] = keys[place - 1];
      keys[place] = key;
    };
    if (interval.half > 0) {
      index.scan<float, 1>(interval.centre, interval.half, job.rays.vec(Rays::first, segment),
                           job.rays.vec(Rays::second, segment), job.min_overlap, 0, read, keep);
    }
    Row* matches = job.matches_of(pair, row);
    matches[0] = count;
    for (int k = 0; k < count; ++k) matches[1 + k] = PencilIndex::row_of(keys[k]);
  }
}

}  // namespace

void launch_matching(Gpu& device, int threads, const MatchJob& job, int first, int count,
                     int most_rows) {
  const std::shared_ptr<void> records =
      device.device_pool().share(sizeof(float) * PencilIndex::columns * most_rows * count);
  const auto kernel = threads == 256   ? match_pairs<256>
                      : threads == 512 ? match_pairs<512>
                                       : match_pairs<1024>;
  kernel<<<count, threads, 0, device.stream()>>>(job, first, static_cast<float*>(records.get()),
                                                 most_rows);
  check_launch("starting the matching");
}

}  // namespace calotype::lines
