#include "host/convolve/mask_spread.hpp"

#include <set>

#include "host/common/planes.hpp"
#include "host/convolve/tables.hpp"
#include "kernels/convolve.hpp"

namespace calotype::convolve {

MaskSpread::MaskSpread(Engine& engine, const KernelField& field, DType type)
    : engine_(&engine),
      kernel_(engine, kernels::convolve_spread, name_of(type)),
      reach_x_(field.width - 1),
      reach_y_(field.height - 1) {
  std::set<int> columns;
  std::set<int> rows;
  std::vector<std::int32_t> offsets;
  for (const int tap : field.support) {
    columns.insert(tap % field.width);
    rows.insert(tap / field.width);
    offsets.insert(offsets.end(), {tap % field.width, tap / field.width});
  }
  const std::size_t taps = field.support.size();
  if (columns.size() * rows.size() == taps && 2 * (columns.size() + rows.size()) < taps) {
    offsets.clear();
    for (const int column : columns) offsets.insert(offsets.end(), {column, 0});
    across_ = upload_pairs(engine, offsets);
    offsets.clear();
    for (const int row : rows) offsets.insert(offsets.end(), {0, row});
  }
  offsets_ = upload_pairs(engine, offsets);
}

void MaskSpread::operator()(const View& source, const View& labels, std::uint32_t copied,
                            const View& target) const {
  if (across_.empty()) {
    kernel_(KernelBuffer(source), KernelBuffer(offsets_), reach_x_, reach_y_, KernelBuffer(labels),
            copied, KernelBuffer(target));
    return;
  }
  const PlaneShape shape{1, target.rows() + reach_y_, target.columns()};
  const Array memory = engine_->allocate(target.type(), {shape.rows, shape.pitch()});
  const KernelBuffer lines(memory.slice(1, 0, shape.columns));
  const KernelBuffer mask(source);
  kernel_(mask, KernelBuffer(across_), reach_x_, 0, mask, 0U, lines);
  kernel_(lines, KernelBuffer(offsets_), 0, reach_y_, KernelBuffer(labels), copied,
          KernelBuffer(target));
}

}  // namespace calotype::convolve
