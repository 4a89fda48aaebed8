#include "cuda/clean/component_loop.hpp"
#include "cuda/common/launch.cuh"

namespace calotype::clean {
namespace {

constexpr int warp = 32;
using Key = unsigned long long;

/// Scores from 0 up order as their bits do. The lower entry wins a tie.
__device__ Key key_of(Pick pick) {
  return Key{__float_as_uint(pick.score)} << 32 | static_cast<unsigned>(~pick.entry);
}

__device__ Pick pick_of(Key key) { return {~static_cast<int>(key), __uint_as_float(key >> 32)}; }

__device__ Key warp_max(Key key) {
#if __CUDA_ARCH__ >= 800
  const unsigned high = __reduce_max_sync(~0U, static_cast<unsigned>(key >> 32));
  return Key{high} << 32 |
         __reduce_max_sync(~0U, key >> 32 == high ? static_cast<unsigned>(key) : 0);
#else
  for (int step = warp / 2; step > 0; step /= 2) key = ::max(key, __shfl_xor_sync(~0U, key, step));
  return key;
#endif
}

/// The point of an entry, as a segment that starts there.
__device__ Segment point_of(const ComponentLoop& loop, int entry) {
  Segment point = loop.segments[entry / Segment::points];
  point.x += entry % Segment::points << point.shift;
  return point;
}

__device__ float response(const ComponentLoop& loop, int channel, const Segment& source,
                          const Segment& point) {
  const CrossTerm term =
      loop.terms[(channel * loop.scales + source.scale) * loop.scales + point.scale];
  return term.at(point.x - source.x, point.y - source.y);
}

/// For any list, in one block, with the values in memory. An iteration has two barriers: one before
/// the best entry is read, and one before it is changed.
__global__ void __launch_bounds__(1024) general_loop(const __grid_constant__ ComponentLoop loop) {
  __shared__ Key warp_keys[warp];
  const int lane = static_cast<int>(threadIdx.x) % warp;
  const int threads = static_cast<int>(blockDim.x);
  float* fluxes = nullptr;
  Segment source{};
  float lowest = INFINITY;

  for (int iteration = 0;; ++iteration) {
    Pick own{0, 0};
    for (int entry = threadIdx.x; entry < loop.entries; entry += threads) {
      const Segment point = point_of(loop, entry);
      for (int channel = 0; channel < loop.channels && iteration > 0; ++channel) {
        loop.values[std::int64_t{channel} * loop.entries + entry] -=
            fluxes[channel] * response(loop, channel, source, point);
      }
      const float score = loop.score(loop.sum_at(entry), loop.weights[entry]);
      if (score > own.score) own = {entry, score};
    }
    const Key key = warp_max(key_of(own));
    if (lane == 0) warp_keys[threadIdx.x / warp] = key;
    __syncthreads();
    const Pick best = pick_of(warp_max(lane < threads / warp ? warp_keys[lane] : 0));
    lowest = min(lowest, best.score);
    if (LoopEnd end{}; loop.ends(iteration, best, loop.sum_at(best.entry), lowest, end)) {
      if (threadIdx.x == 0) *loop.end = end;
      return;
    }
    source = point_of(loop, best.entry);
    fluxes = loop.fluxes + std::int64_t{iteration} * loop.channels;
    for (int channel = threadIdx.x; channel < loop.channels; channel += threads) {
      fluxes[channel] = loop.flux(channel, best.entry, source.scale);
    }
    if (threadIdx.x == 0) loop.picks[iteration] = best;
    __syncthreads();
  }
}

/// A key and the value of its entry.
struct Offer {
  Key key;
  float value;
};

__device__ Offer best_in_warp(Offer own) {
  const Key key = warp_max(own.key);
  return {key, __shfl_sync(~0U, own.value, lowest_bit(__ballot_sync(~0U, own.key == key)))};
}

constexpr int entries_per_thread = 4;
constexpr int most_blocks = 128;
/// An offer is three words, each beside its iteration's number, so that a reader needs no fence.
constexpr int offer_words = 3;

/// The blocks' only meeting: each posts its offer, and reads all. None can be two iterations ahead
/// of another, so two sets of posts suffice.
__device__ Offer exchange(Offer own, unsigned number, volatile Key* board) {
  volatile Key* const posts = board + number % 2 * offer_words * most_blocks;
  if (threadIdx.x < offer_words) {
    const unsigned word = threadIdx.x == 2 ? __float_as_uint(own.value)
                                           : static_cast<unsigned>(own.key >> 32 * threadIdx.x);
    posts[threadIdx.x * most_blocks + blockIdx.x] = Key{number} << 32 | word;
  }
  for (unsigned block = threadIdx.x; block < gridDim.x; block += warp) {
    Key low = 0;
    Key high = 0;
    Key value = 0;
    while (low >> 32 != number || high >> 32 != number || value >> 32 != number) {
      low = posts[block];
      high = posts[most_blocks + block];
      value = posts[2 * most_blocks + block];
    }
    const Key key = high << 32 | static_cast<unsigned>(low);
    if (key > own.key) own = {key, __uint_as_float(static_cast<unsigned>(value))};
  }
  return best_in_warp(own);
}

/// For one channel: the list stays in the registers of blocks that all run at once.
__global__ void __launch_bounds__(1024)
    resident_loop(const __grid_constant__ ComponentLoop loop, Key* board) {
  __shared__ Offer offers[warp];
  __shared__ Offer winner;
  const int first = static_cast<int>(blockIdx.x * blockDim.x * entries_per_thread + threadIdx.x);
  const auto entry_of = [&](int n) {
    return min(first + n * static_cast<int>(blockDim.x), loop.entries - 1);
  };
  Segment points[entries_per_thread];
  float values[entries_per_thread];
  float weights[entries_per_thread];
#pragma unroll
  for (int n = 0; n < entries_per_thread; ++n) {
    points[n] = point_of(loop, entry_of(n));
    values[n] = loop.values[entry_of(n)];
    weights[n] = loop.weights[entry_of(n)];
  }

  float lowest = INFINITY;
  for (int iteration = 0;; ++iteration) {
    Offer own{0, 0};
#pragma unroll
    for (int n = 0; n < entries_per_thread; ++n) {
      const float score = loop.score(values[n], weights[n]);
      const Key key = key_of({entry_of(n), score > 0 ? score : 0});
      if (key > own.key) own = {key, values[n]};
    }
    own = best_in_warp(own);
    if (threadIdx.x % warp == 0) offers[threadIdx.x / warp] = own;
    __syncthreads();
    if (threadIdx.x < warp) {
      own = best_in_warp(threadIdx.x < blockDim.x / warp ? offers[threadIdx.x] : Offer{0, 0});
      if (gridDim.x > 1) own = exchange(own, iteration + 1, board);
      if (threadIdx.x == 0) winner = own;
    }
    __syncthreads();

    const Pick best = pick_of(winner.key);
    lowest = min(lowest, best.score);
    if (LoopEnd end{}; loop.ends(iteration, best, winner.value, lowest, end)) {
      if (first == 0) *loop.end = end;
      return;
    }
    const Segment source = point_of(loop, best.entry);
    const float flux = loop.gains[source.scale] * winner.value;
#pragma unroll
    for (int n = 0; n < entries_per_thread; ++n)
      values[n] -= flux * response(loop, 0, source, points[n]);
    if (first == 0) {
      loop.picks[iteration] = best;
      loop.fluxes[iteration] = flux;
    }
  }
}

}  // namespace

void launch_loop(Gpu& device, int threads, const ComponentLoop& loop) {
  const int blocks = (loop.entries - 1) / (threads * entries_per_thread) + 1;
  if (loop.channels > 1 || blocks > min(most_blocks, device.multiprocessors())) {
    general_loop<<<1, 1024, 0, device.stream()>>>(loop);
    return check_launch("starting the component loop");
  }
  constexpr std::size_t board_bytes = sizeof(Key) * 2 * offer_words * most_blocks;
  const std::shared_ptr<void> memory = device.device_pool().share(board_bytes);
  void* board = memory.get();
  check_cuda(cudaMemsetAsync(board, 0, board_bytes, device.stream()), "clearing the loop's board");
  void* arguments[] = {const_cast<ComponentLoop*>(&loop), static_cast<void*>(&board)};
  check_cuda(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(resident_loop), blocks, threads,
                                         arguments, 0, device.stream()),
             "starting the component loop");
}

}  // namespace calotype::clean

namespace calotype {

CALOTYPE_LAUNCH_EACH(clean::FillList);
CALOTYPE_LAUNCH_EACH(clean::KeepWeights);
CALOTYPE_LAUNCH_EACH(clean::SamplePixels);

}  // namespace calotype
