#include "host/edges/sorted_edgels.hpp"

#include <algorithm>

#include "host/edges/edgel_grid_twin.hpp"

namespace calotype::edges {
namespace {

constexpr std::int64_t margin = 8192;
/// With smaller cells the largest image and its margin would not fit the keys.
constexpr double min_cell_size = 1.5;
/// Rounding must not put two edgels within reach of each other two cells apart.
constexpr double cell_slack = 1.02;
constexpr double max_edgels_per_square_pixel = 32;
constexpr int field_count = sizeof(GridEdgel<float>) / sizeof(float);

/// A multiple of the padding, so that every field starts on a vector's boundary.
std::int64_t with_padding(std::int64_t count) {
  return (count + 2 * CellKeys::padding - 1) / CellKeys::padding * CellKeys::padding;
}

}  // namespace

template <class Real>
SortedEdgels<Real>::SortedEdgels(const Executor& executor, const EdgelList<Real>& list,
                                 double reach)
    : padded_count_(with_padding(list.count)),
      keys_(executor.engine(), padded_count_),
      ids_(executor.engine(), padded_count_),
      fields_(executor.engine(), field_count * padded_count_) {
  const auto field = [&](int index) { return fields_.data() + index * padded_count_; };
  grid_ = {
      {keys_.data(), list.count}, ids_.data(), field(0), field(1), field(2), field(3), field(4)};

  const Profile profile = executor.engine().profile();
  const double cell_size = std::max(reach, min_cell_size) * cell_slack;
  const auto limit = [](std::int64_t side) {
    return static_cast<Real>(std::min(side, max_image_side) + margin);
  };
  const auto items = executor.buffer<std::uint64_t>(list.count);
  const auto spare = executor.buffer<std::uint64_t>(list.count);
  executor.for_each(list.count,
                    KeyEdgels<Real>{list.edgels, static_cast<Real>(1 / cell_size), -margin,
                                    limit(list.width), limit(list.height), items.data()},
                    CALOTYPE_TWIN(profile, key_edgels, Real));
  const std::uint64_t* sorted = executor.sort_by_high_half(items.data(), spare.data(), list.count);
  const auto capacity = static_cast<int>(max_edgels_per_square_pixel * cell_size * cell_size);
  executor.for_each(padded_count_,
                    FillGrid<Real>{list.edgels, sorted, capacity, keys_.data(), grid_},
                    CALOTYPE_TWIN(profile, fill_grid, Real));
}

template class SortedEdgels<float>;
template class SortedEdgels<double>;

}  // namespace calotype::edges
