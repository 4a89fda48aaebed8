#include "cuda/common/compaction_steps.hpp"
#include "cuda/common/launch.cuh"
#include "cuda/convolve/repair.hpp"

namespace calotype::convolve {
namespace {

constexpr int warp = 32;
constexpr int block_rows = 32;

/// A block takes 32 x 32 pixels of the result. Its warps vote on a row of their input at a time, so
/// each thread meets the lifted pixels in raster order, and a block without any only reads.
__global__ void repair_kernel(const __grid_constant__ Repair repair) {
  extern __shared__ unsigned lifted[];
  const int left = static_cast<int>(blockIdx.x) * warp;
  const int top = static_cast<int>(blockIdx.y) * block_rows;
  const int lane = static_cast<int>(threadIdx.x);
  const int columns = min(warp, repair.width - left) + repair.kernel_width - 1;
  const int rows = min(block_rows, repair.height - top);
  const int words = (columns + warp - 1) / warp;

  unsigned seen = 0;
  for (int n = threadIdx.y; n < words * (rows + repair.kernel_height - 1); n += blockDim.y) {
    const int column = n % words * warp + lane;
    const unsigned votes =
        __ballot_sync(~0U, column < columns && repair.is_lifted(left + column, top + n / words));
    if (lane == 0) lifted[n] = votes;
    seen |= votes;
  }
  if (__syncthreads_or(seen != 0) == 0 || left + lane >= repair.width) return;

  for (int row = threadIdx.y; row < rows; row += blockDim.y) {
    double shares = 0;
    for (int j = 0; j < repair.kernel_height && !isnan(shares); ++j) {
      for (int word = 0; word < words; ++word) {
        for (unsigned votes = lifted[(row + j) * words + word]; votes != 0; votes &= votes - 1) {
          const int column = word * warp + lowest_bit(votes);
          const int back = repair.kernel_width - 1 - (column - lane);
          if (back < 0 || back >= repair.kernel_width) continue;
          shares += repair.share(repair.plane(left + column, top + row + j), back, j,
                                 static_cast<double>(left + lane), top + row,
                                 [](const double* term) { return *term; });
        }
      }
    }
    repair.add(left + lane, top + row, shares);
  }
}

}  // namespace

void launch_repair(Gpu& device, int block_size, const Repair& repair) {
  const dim3 blocks((repair.width + warp - 1) / warp,
                    (repair.height + block_rows - 1) / block_rows);
  const int words = (repair.kernel_width + 2 * warp - 2) / warp;
  const std::size_t shared = sizeof(unsigned) * words * (block_rows + repair.kernel_height - 1);
  repair_kernel<<<blocks, dim3(warp, block_size / warp), shared, device.stream()>>>(repair);
  check_launch("starting the repair of lifted pixels");
}

}  // namespace calotype::convolve

namespace calotype {

CALOTYPE_LAUNCH_EACH(convolve::Collapse);
CALOTYPE_LAUNCH_EACH(convolve::CopyWindow<float>);
CALOTYPE_LAUNCH_EACH(convolve::CopyWindow<std::uint16_t>);
CALOTYPE_LAUNCH_EACH(convolve::CopyWindow<std::uint32_t>);
CALOTYPE_LAUNCH_EACH(convolve::FillBorder<std::uint16_t>);
CALOTYPE_LAUNCH_EACH(convolve::FillBorder<std::uint32_t>);
CALOTYPE_LAUNCH_EACH(Clear<std::uint16_t>);
CALOTYPE_LAUNCH_EACH(Clear<std::uint32_t>);

}  // namespace calotype
