// Collection on the GPU. One pass turns the ridge map's signs into bits and counts; a second writes
// each marked node into its place in the list; a third, evenly loaded, refines the list in place.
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
  const int clamped = word < words.count ? word : 0;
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
  int corner;
  const Real* taps_x;
  const Real* taps_y;

  __device__ void load(int plane, int row, int column, Real (&four)[4]) const {
    const Real* first = job.smooth + plane * job.smooth_plane + row * job.smooth_pitch + column;
    if constexpr (sizeof(Real) == sizeof(float)) {
      // A warp's windows are scattered, so the cache is busy per request and not per byte.
      const auto* aligned = reinterpret_cast<const float4*>(first + (corner & ~3));
      const float4 low = __ldg(aligned);
      const float4 high = __ldg(aligned + 1);
      const float eight[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
      float five[5];
#pragma unroll
      for (int k = 0; k < 5; ++k) five[k] = (corner & 2) != 0 ? eight[k + 2] : eight[k];
#pragma unroll
      for (int k = 0; k < 4; ++k) four[k] = (corner & 1) != 0 ? five[k + 1] : five[k];
    } else {
#pragma unroll
      for (int k = 0; k < 4; ++k) four[k] = __ldg(first + corner + k);
    }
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

/// The places in the list before and after a band's edgels.
struct ListRange {
  const std::int64_t* begin;  ///< Null for the first band.
  std::int64_t* end;
  std::int64_t* end_on_host;  ///< Page-locked, which saves a copy before the wait.

  __device__ std::int64_t first() const { return begin != nullptr ? *begin : 0; }
};

template <class Real>
__device__ int2& node_in(const BandJob<Real>& job, std::int64_t index) {
  return *reinterpret_cast<int2*>(job.edgels + 4 * index);
}

template <class Real, int Threads>
__global__ __launch_bounds__(Threads) void list_nodes(const BandJob<Real> job, const Words words,
                                                      const ListRange range) {
  const int word = blockIdx.x * Threads + threadIdx.x;
  std::uint32_t bits = words.bits[word];
  // The earlier blocks' counts ride in the upper half of the scan of this block's own.
  std::uint64_t counts = __popc(bits);
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += Threads) {
    counts += static_cast<std::uint64_t>(words.block_counts[block]) << 32;
  }
  using Scan = cub::BlockScan<std::uint64_t, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  std::uint64_t before = 0;
  std::uint64_t all = 0;
  Scan(storage).ExclusiveSum(counts, before, all);

  std::int64_t index = range.first() + (all >> 32) + static_cast<std::uint32_t>(before);
  for (; bits != 0; bits &= bits - 1, ++index) {
    if (index >= job.capacity) continue;
    node_in(job, index) = {word % words.per_row * warp_size + lowest_bit(bits),
                           job.first_v + word / words.per_row};
  }
  if (word == gridDim.x * Threads - 1) *range.end_on_host = *range.end = index;
}

template <class Real, Field Kind, bool Compact>
__global__ void refine_nodes(const __grid_constant__ BandJob<Real> job, const ListRange range) {
  const RefineRules<Real>& rules = job.rules;
  const int phases = rules.grid() - 1;
  const Real spacing = Real{1} / rules.grid();
  const std::int64_t end = min(*range.end, job.capacity);
  for (std::int64_t index = range.first() + blockIdx.x * blockDim.x + threadIdx.x; index < end;
       index += gridDim.x * blockDim.x) {
    const auto [u, v] = node_in(job, index);
    const auto taps = [&](int along, int across) {
      const Real* first = rules.taps + rules.taps_offset(along & phases, across & phases);
      return static_cast<const Real*>(__builtin_assume_aligned(first, 16));
    };
    const ThreadNode<Real> node{job,
                                Compact ? compact_window : rules.window,
                                u,
                                v,
                                job.window_corner(u, v),
                                taps(u, v),
                                taps(v, u)};
    const RefinedEdgel<Real> edgel = refine<Kind, Compact>(
        job, node, Vector2<Real>{job.image_u(u) * spacing, job.image_v(v) * spacing});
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
        list_threads_(engine.knob(kernels::edges_collect, "list_threads")),
        refine_threads_(engine.knob(kernels::edges_collect, "refine_threads")),
        refine_blocks_(engine.knob(kernels::edges_collect, "refine_blocks_per_multiprocessor") *
                       engine.gpu().multiprocessors()),
        band_bytes_(std::int64_t{engine.knob(kernels::edges_collect, "band_megabytes")} << 20),
        totals_(engine.allocate<std::int64_t>({2})),
        count_(engine.allocate_host(DType::i64, {1})) {}

  Collector<Real>::Division divide(int height, std::int64_t row_bytes,
                                   std::int64_t fixed_bytes) const override {
    const std::int64_t most =
        std::max<std::int64_t>((std::min(band_bytes_, scratch_budget) - fixed_bytes) / row_bytes,
                               layout::least_height(true));
    return {static_cast<int>(equal_band_rows(height, most, 1)), 1};
  }

  std::int64_t collect(int bands, Collector<Real>::Producer produce) override {
    auto* const totals = totals_.pointer<std::int64_t>();
    auto* const count = count_.pointer<std::int64_t>();
    for (int band = 0; band < bands; ++band) {
      const BandJob<Real> job = produce(band, 0);
      const ListRange range{band > 0 ? totals + (band - 1) % 2 : nullptr, totals + band % 2, count};
      const KernelClock::Span span(engine_.clock(), kernels::edges_collect.name, {});
      if (list_threads_ == 128) list<128>(job, range);
      if (list_threads_ == 256) list<256>(job, range);
      if (list_threads_ == 512) list<512>(job, range);
      with_refinement(job.rules, [&]<Field Kind, bool Compact>() {
        refine_nodes<Real, Kind, Compact>
            <<<refine_blocks_, refine_threads_, 0, engine_.gpu().stream()>>>(job, range);
      });
      check_launch("edges_collect");
    }
    engine_.synchronize();
    return *count;
  }

 private:
  template <int Threads>
  void list(const BandJob<Real>& job, const ListRange& range) {
    const int per_row = (job.end_u + warp_size - 1) / warp_size;
    const int count = per_row * (job.end_v - job.first_v);
    const int blocks = count / Threads + 1;
    const Array bits = engine_.allocate<std::uint32_t>({blocks * Threads});
    const Array counts = engine_.allocate<int>({blocks});
    const Words words{bits.pointer<std::uint32_t>(), counts.pointer<int>(), per_row, count};
    cudaStream_t stream = engine_.gpu().stream();
    mark_nodes<Real, Threads><<<blocks, Threads, 0, stream>>>(job, words);
    list_nodes<Real, Threads><<<blocks, Threads, 0, stream>>>(job, words, range);
  }

  Engine& engine_;
  int list_threads_;
  int refine_threads_;
  int refine_blocks_;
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
