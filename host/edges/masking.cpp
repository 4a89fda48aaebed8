#include "host/edges/masking.hpp"

#include "cuda/edges/mask_step.hpp"
#include "host/edges/edgel_list.hpp"
#include "kernels/edges.hpp"

namespace calotype::edges {
namespace {

MaskImage as_mask_image(const View& mask) {
  if (mask.rank() < 2 || mask.rank() > 3 || mask.empty()) {
    fail(Error::Kind::invalid_input, "a mask must be an image, not of shape {}",
         mask.shape().text());
  }
  const auto bytes = static_cast<int>(size_of(mask.type()));
  const bool is_real = mask.type() == DType::f32 || mask.type() == DType::f64;
  const bool has_alpha = mask.channels() == 2 || mask.channels() == 4;
  return {mask.data(),
          bytes,
          ~(is_real ? std::uint64_t{1} << (8 * bytes - 1) : 0),
          mask.rows(),
          mask.columns(),
          mask.channels() - (has_alpha ? 1 : 0),
          {mask.strides()[0], mask.strides()[1], mask.rank() == 3 ? mask.strides()[2] : 0}};
}

}  // namespace

// Its loops are like the linker's, and too short to be worth knobs of their own.
EdgelMasker::EdgelMasker(Engine& engine) : executor_(engine, kernels::edges_contours) {}

MaskedEdgels EdgelMasker::run(const Array& edgels, const Array& curvature_shifts,
                              const View& mask) {
  const std::int64_t count = edgels.rows();
  const auto offsets = executor_.buffer<std::uint64_t>(count + 1);
  visit_edgels(edgels, [&]<class Real>(const BasicEdgel<Real>* rows) {
    executor_.for_each(count, TallyMaskedEdgels<Real>{rows, as_mask_image(mask), offsets.data()});
  });
  executor_.prefix_sum(offsets.data(), count);
  const auto kept = static_cast<std::int64_t>(executor_.read(offsets.data() + count));
  return {executor_.compact(edgels, offsets.data(), kept),
          curvature_shifts.empty() ? curvature_shifts
                                   : executor_.compact(curvature_shifts, offsets.data(), kept)};
}

}  // namespace calotype::edges
