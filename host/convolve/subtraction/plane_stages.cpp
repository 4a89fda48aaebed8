#include "host/convolve/subtraction/plane_stages.hpp"

#include "host/convolve/frames.hpp"
#include "kernels/convolve.hpp"

namespace calotype::convolve {

void choose(Engine& engine, const View& mask, std::uint32_t bits, const View& where_set,
            const View& elsewhere, const View& chosen) {
  const GeneratedKernel kernel(engine, kernels::convolve_choose, name_of(mask.type()));
  kernel(KernelBuffer(mask), bits, KernelBuffer(where_set), KernelBuffer(elsewhere),
         KernelBuffer(chosen));
}

Region grown(const Region& region, std::int64_t margin) {
  return {region.x - margin, region.y - margin, region.width + 2 * margin,
          region.height + 2 * margin};
}

void fill_round(Engine& engine, const Plane& plane, const Region& inner, float value) {
  const Region& whole = plane.region;
  const Plane pixel = Plane::constant(engine, {0, 0, 1, 1}, value);
  for (const Region& strip :
       {Region{whole.x, whole.y, whole.width, inner.y - whole.y},
        Region{whole.x, inner.y, inner.x - whole.x, inner.height},
        Region{inner.right(), inner.y, whole.right() - inner.right(), inner.height},
        Region{whole.x, inner.bottom(), whole.width, whole.bottom() - inner.bottom()}}) {
    if (!strip.empty()) copy_nearest(engine, pixel.frame(), plane.frame().window(strip));
  }
}

}  // namespace calotype::convolve
