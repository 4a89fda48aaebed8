#include "host/edges/masking.hpp"

#include "cuda/edges/mask_step.hpp"
#include "host/common/planes.hpp"
#include "host/edges/edgel_list.hpp"
#include "kernels/edges.hpp"

namespace calotype::edges {

// Its loops are like the linker's, and too short to be worth knobs of their own.
EdgelMasker::EdgelMasker(Engine& engine, double origin)
    : executor_(engine, kernels::edges_contours), origin_(origin) {}

MaskedEdgels EdgelMasker::run(const Array& edgels, const Array& curvature_shifts,
                              const View& mask) {
  require_image(mask, "the mask");
  const std::int64_t count = edgels.rows();
  const auto offsets = executor_.buffer<std::uint64_t>(count + 1);
  visit_edgels(edgels, [&]<class Real>(const BasicEdgel<Real>* rows) {
    executor_.for_each(count,
                       TallyMaskedEdgels<Real>{rows, ImageSamples(mask), origin_, offsets.data()});
  });
  executor_.prefix_sum(offsets.data(), count);
  const auto kept = static_cast<std::int64_t>(executor_.read(offsets.data() + count));
  return {executor_.compact(edgels, offsets.data(), kept),
          curvature_shifts.empty() ? curvature_shifts
                                   : executor_.compact(curvature_shifts, offsets.data(), kept)};
}

}  // namespace calotype::edges
