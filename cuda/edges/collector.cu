// Collection on the GPU: one pass turns the ridge map's signs into bits and counts, and a second
// refines the nodes of each block's bits straight into their places in the list.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include <algorithm>

#include "cuda/edges/collector.hpp"
#include "generators/common/layout.hpp"
#include "kernels/edges.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::edges {
namespace {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

/// The job's rows as one run of 32-node words. Each thread of a block has one word.
struct Words {
  std::uint32_t* bits;
  int* block_counts;
  int per_row;
  int count;
};

template <class Real, int Threads>
__global__ __launch_bounds__(Threads) void mark_nodes(const BandJob<Real> job, const Words words) {
  const int word = blockIdx.x * Threads + threadIdx.x;
  const int lane = threadIdx.x % warp_size;
  const int clamped = min(word, words.count - 1);
  const int first_u = clamped % words.per_row * warp_size;
  const int start = (job.first_v + clamped / words.per_row) * job.ridge_pitch + first_u;
  // The warp reads each lane's word together, with all its loads in flight at once.
  Real heights[warp_size];
#pragma unroll
  for (int owner = 0; owner < warp_size; ++owner) {
    heights[owner] = job.ridge[__shfl_sync(whole_warp, start, owner) + lane];
  }
  std::uint32_t bits = 0;
#pragma unroll
  for (int owner = 0; owner < warp_size; ++owner) {
    const std::uint32_t signs = __ballot_sync(whole_warp, signbit(heights[owner]));
    if (lane == owner) bits = signs;
  }
  bits = word < words.count ? bits & column_mask<std::uint32_t>(job, first_u) : 0;
  words.bits[word] = bits;

  using Reduce = cub::BlockReduce<int, Threads>;
  __shared__ typename Reduce::TempStorage storage;
  const int count = Reduce(storage).Sum(__popc(bits));
  if (threadIdx.x == 0) words.block_counts[blockIdx.x] = count;
}

template <class Real>
struct ThreadNode {
  const BandJob<Real>& job;
  int window;
  int u;
  int v;
  const Real* corner;
  const Real* taps_x;
  const Real* taps_y;

  __device__ void load(int plane, int row, int column, Real (&four)[4]) const {
    const Real* first = corner + plane * job.smooth_plane + row * job.smooth_pitch + column;
#pragma unroll
    for (int k = 0; k < 4; ++k) four[k] = __ldg(first + k);
  }
  __device__ Real tap_x(int order, int k) const { return taps_x[order * window + k]; }
  __device__ Real tap_y(int order, int k) const { return taps_y[order * window + k]; }
  __device__ Real height(int du, int dv) const {
    return abs(job.ridge[(v + dv) * job.ridge_pitch + u + du]);
  }
  __device__ Vector2<Real> given_normal() const {
    const Real angle = job.orientation[v * job.orientation_pitch + u];
    return {cos(angle), sin(angle)};
  }
};

template <class Real>
struct alignas(4 * sizeof(Real)) PackedEdgel {
  Real x, y, theta, strength;
};

/// `totals` holds the edgels above this band, and receives those down to its end.
template <class Real, int Threads, Field Kind, bool Compact>
__global__ __launch_bounds__(Threads) void refine_nodes(const __grid_constant__ BandJob<Real> job,
                                                        const Words words,
                                                        const std::int64_t* above,
                                                        std::int64_t* total) {
  using Reduce = cub::BlockReduce<int, Threads>;
  using Scan = cub::BlockScan<int, Threads>;
  __shared__ typename Reduce::TempStorage reduce_storage;
  __shared__ typename Scan::TempStorage scan_storage;
  __shared__ std::uint16_t nodes[Threads * warp_size];
  __shared__ std::int64_t first_index;

  int earlier = 0;
  for (int block = threadIdx.x; block < blockIdx.x; block += Threads) {
    earlier += words.block_counts[block];
  }
  std::uint32_t bits = words.bits[blockIdx.x * Threads + threadIdx.x];
  earlier = Reduce(reduce_storage).Sum(earlier);
  int slot = 0;
  int count = 0;
  Scan(scan_storage).ExclusiveSum(__popc(bits), slot, count);
  for (; bits != 0; bits &= bits - 1) nodes[slot++] = threadIdx.x * warp_size + __ffs(bits) - 1;
  if (threadIdx.x == 0) {
    first_index = (above != nullptr ? *above : 0) + earlier;
    if (blockIdx.x == gridDim.x - 1) *total = first_index + count;
  }
  __syncthreads();

  const RefineRules<Real>& rules = job.rules;
  const int phases = rules.grid() - 1;
  const Real spacing = Real{1} / rules.grid();
  for (int item = threadIdx.x; item < count && first_index + item < job.capacity; item += Threads) {
    const int word = blockIdx.x * Threads + nodes[item] / warp_size;
    const int u = word % words.per_row * warp_size + nodes[item] % warp_size;
    const int v = job.first_v + word / words.per_row;
    const auto taps = [&](int along, int across) {
      const Real* first = rules.taps + rules.taps_offset(along & phases, across & phases);
      return static_cast<const Real*>(__builtin_assume_aligned(first, 16));
    };
    const ThreadNode<Real> node{job,       Compact ? compact_window : rules.window, u,
                                v,         job.smooth + job.window_corner(u, v),    taps(u, v),
                                taps(v, u)};
    const RefinedEdgel<Real> edgel = refine<Kind, Compact>(
        job, node, Vector2<Real>{job.image_u(u) * spacing, job.image_v(v) * spacing});
    const std::int64_t index = first_index + item;
    reinterpret_cast<PackedEdgel<Real>*>(job.edgels)[index] = {edgel.x, edgel.y, edgel.theta,
                                                               edgel.strength};
    job.store_extras(index, u, v, edgel.x, edgel.y, edgel.curvature_shift);
  }
}

template <class Real>
class CudaCollector final : public Collector<Real> {
 public:
  explicit CudaCollector(Engine& engine)
      : engine_(engine),
        threads_(engine.knob(kernels::edges_collect, "threads")),
        band_bytes_(std::int64_t{engine.knob(kernels::edges_collect, "band_megabytes")} << 20),
        totals_(engine.allocate<std::int64_t>({2})),
        count_(engine.allocate_host(DType::i64, {1})) {}

  typename Collector<Real>::Division divide(int height, std::int64_t row_bytes,
                                            std::int64_t fixed_bytes) const override {
    const std::int64_t most =
        std::max<std::int64_t>((std::min(band_bytes_, scratch_budget) - fixed_bytes) / row_bytes,
                               layout::least_height(true));
    const std::int64_t bands = (height + most - 1) / most;
    const std::int64_t steps = (height + bands * layout::step - 1) / (bands * layout::step);
    return {static_cast<int>(steps * layout::step), 1};
  }

  std::int64_t collect(int bands, typename Collector<Real>::Producer produce) override {
    std::int64_t* const totals = totals_.pointer<std::int64_t>();
    std::int64_t* const count = count_.pointer<std::int64_t>();
    for (int band = 0; band < bands; ++band) {
      const BandJob<Real> job = produce(band, 0);
      const std::int64_t* above = band > 0 ? totals + (band - 1) % 2 : nullptr;
      // The last band writes to page-locked memory, which saves a copy before the wait.
      std::int64_t* total = band + 1 < bands ? totals + band % 2 : count;
      const KernelClock::Span span(engine_.clock(), kernels::edges_collect.name, {});
      if (threads_ == 64) launch<64>(job, above, total);
      if (threads_ == 128) launch<128>(job, above, total);
      if (threads_ == 256) launch<256>(job, above, total);
    }
    engine_.synchronize();
    return *count;
  }

 private:
  template <int Threads>
  void launch(const BandJob<Real>& job, const std::int64_t* above, std::int64_t* total) {
    const int per_row = (job.end_u + warp_size - 1) / warp_size;
    const int count = std::max(per_row * (job.end_v - job.first_v), 1);
    const int blocks = (count + Threads - 1) / Threads;
    const Array bits = engine_.allocate<std::uint32_t>({blocks * Threads});
    const Array counts = engine_.allocate<int>({blocks});
    const Words words{bits.pointer<std::uint32_t>(), counts.pointer<int>(), per_row, count};
    cudaStream_t stream = engine_.gpu().stream();
    mark_nodes<Real, Threads><<<blocks, Threads, 0, stream>>>(job, words);
    with_refinement(job.rules, [&]<Field Kind, bool Compact>() {
      refine_nodes<Real, Threads, Kind, Compact>
          <<<blocks, Threads, 0, stream>>>(job, words, above, total);
    });
    check_launch("edges_collect");
  }

  Engine& engine_;
  int threads_;
  std::int64_t band_bytes_;
  Array totals_;
  Array count_;
};

}  // namespace

template <class Real>
std::unique_ptr<Collector<Real>> make_cuda_collector(Engine& engine) {
  return std::make_unique<CudaCollector<Real>>(engine);
}

template std::unique_ptr<Collector<float>> make_cuda_collector(Engine&);
template std::unique_ptr<Collector<double>> make_cuda_collector(Engine&);

}  // namespace calotype::edges
