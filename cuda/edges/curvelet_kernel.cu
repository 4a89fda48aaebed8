#include <algorithm>

#include "cuda/edges/curvelet_kernel.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::edges {
namespace {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFFU;
/// What a block may use on every card without asking.
constexpr std::size_t max_shared_bytes = 48 << 10;

/// The default tolerances give this many cells. Knowing it turns the loops into straight code.
constexpr int usual_cell_count = 64;

template <class Real, bool Usual>
struct WarpTeam {
  using Value = Real;
  static constexpr int width = warp_size;

  const CurveletSearch<Real>& search;

  __device__ int cell_count() const { return Usual ? usual_cell_count : search.cells.count; }
  __device__ Real load(const Real* source) const { return source[threadIdx.x]; }
  __device__ void store(Real value, Real* target) const { target[threadIdx.x] = value; }
  __device__ std::uint32_t vote(bool condition) const {
    return __ballot_sync(whole_warp, condition);
  }

  template <class Action>
  __device__ void alone(Action action) const {
    __syncwarp();
    if (threadIdx.x == 0) action();
    __syncwarp();
  }

  __device__ void emit(const CurveletDraft<Real>& draft) const {
    const auto index = atomicAdd(reinterpret_cast<unsigned long long*>(search.draft_count), 1);
    if (index < search.draft_capacity) search.drafts[index] = draft;
  }
};

template <class Real, bool Usual>
__global__ void search_kernel(const __grid_constant__ CurveletSearch<Real> search) {
  extern __shared__ __align__(64) std::byte spaces[];
  const std::int32_t slot = blockIdx.x * blockDim.y + threadIdx.y;
  if (slot >= search.grid.cells.count) return;
  WarpTeam<Real, Usual> team{search};
  AnchorSearch(search, team, spaces + threadIdx.y * search.space_bytes(), slot).run();
}

}  // namespace

template <class Real>
void launch_curvelet_search(Gpu& device, int warps, const CurveletSearch<Real>& search) {
  const std::int32_t anchors = search.grid.cells.count;
  if (anchors == 0) return;
  warps = std::min<int>(warps, max_shared_bytes / search.space_bytes());
  const auto kernel = search.cells.count == usual_cell_count ? search_kernel<Real, true>
                                                             : search_kernel<Real, false>;
  kernel<<<(anchors + warps - 1) / warps, dim3(warp_size, warps), warps * search.space_bytes(),
           device.stream()>>>(search);
  check_launch("the search for curvelets");
}

template void launch_curvelet_search(Gpu&, int, const CurveletSearch<float>&);
template void launch_curvelet_search(Gpu&, int, const CurveletSearch<double>&);

}  // namespace calotype::edges
