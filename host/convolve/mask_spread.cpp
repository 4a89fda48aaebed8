#include "host/convolve/mask_spread.hpp"

#include <utility>

#include "generators/convolve/variants.hpp"
#include "host/common/planes.hpp"
#include "host/convolve/tables.hpp"
#include "kernels/convolve.hpp"

namespace calotype::convolve {

MaskSpread::MaskSpread(Engine& engine, const KernelField& field, DType type)
    : engine_(&engine), reach_x_(field.width - 1), reach_y_(field.height - 1) {
  const auto add_pass = [&](int columns, int rows, const std::vector<std::int32_t>& offsets) {
    const std::string variant = fmt::format("{}_{}x{}", name_of(type), columns, rows);
    passes_.push_back({{engine, kernels::convolve_spread, variant}, upload_pairs(engine, offsets)});
  };
  std::vector<std::int32_t> offsets;
  if (!field.has_full_support() || std::min(field.width, field.height) < spread_run) {
    for (const int tap : field.support) {
      offsets.insert(offsets.end(), {tap % field.width, tap / field.width});
    }
    add_pass(1, 1, offsets);
    return;
  }
  for (int left = 0; left < field.width; left += spread_run) {
    offsets.insert(offsets.end(), {std::min(left, field.width - spread_run), 0});
  }
  add_pass(spread_run, 1, std::exchange(offsets, {}));
  for (int top = 0; top < field.height; top += spread_run) {
    offsets.insert(offsets.end(), {0, std::min(top, field.height - spread_run)});
  }
  add_pass(1, spread_run, offsets);
}

void MaskSpread::operator()(const View& source, const View& labels, std::uint32_t copied,
                            const View& target) const {
  const Pass& last = passes_.back();
  if (passes_.size() == 1) {
    last.kernel(KernelBuffer(source), KernelBuffer(last.offsets), reach_x_, reach_y_,
                KernelBuffer(labels), copied, KernelBuffer(target));
    return;
  }
  const PlaneShape shape{1, target.rows() + reach_y_, target.columns()};
  const Array memory = engine_->allocate(target.type(), {shape.rows, shape.pitch()});
  const KernelBuffer lines(memory.slice(1, 0, shape.columns));
  const KernelBuffer mask(source);
  passes_.front().kernel(mask, KernelBuffer(passes_.front().offsets), reach_x_, 0, mask, 0U, lines);
  last.kernel(lines, KernelBuffer(last.offsets), 0, reach_y_, KernelBuffer(labels), copied,
              KernelBuffer(target));
}

}  // namespace calotype::convolve
