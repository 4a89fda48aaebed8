#include "host/convolve/repair_twin.hpp"

#include "runtime/lanes.hpp"

namespace calotype::convolve {
namespace {

/// Within a stretch of NaN, or of infinite variance, one pixel in each kernel's width spoils all.
bool adds_nothing(const Repair& repair, int x, int y, int columns) {
  if (!repair.full_support || x % repair.kernel_width == 0 || x + 1 == columns) return false;
  const auto spoils_alike = [&](int other) {
    const float value = repair.plane(x, y);
    return __builtin_isnan(value)
               ? __builtin_isnan(repair.plane(other, y))
               : repair.squared && __builtin_isinf(value) && repair.plane(other, y) == value;
  };
  return spoils_alike(x - 1) && spoils_alike(x + 1);
}

LiftedPixel* list_lifted(const Repair& repair, LiftedPixel* next) {
  using Floats = Lanes<float>;
  const int columns = repair.width + repair.kernel_width - 1;
  for (int y = 0; y < repair.height + repair.kernel_height - 1; ++y) {
    for (int left = 0; left < columns; left += Floats::count) {
      const auto kept = Floats::load(&repair.plane(left, y)) == Floats::load(&repair.rest(left, y));
      for (std::uint32_t votes = ballot(!kept); votes != 0; votes &= votes - 1) {
        const int x = left + lowest_bit(votes);
        if (x < columns && !adds_nothing(repair, x, y, columns)) {
          *next++ = {x, y, repair.plane(x, y)};
        }
      }
    }
  }
  return next;
}

}  // namespace

template <Profile profile>
void repair_tile(const Repair& repair, LiftedPixel* list, double* sums) {
  using Doubles = Lanes<double>;
  const LiftedPixel* const end = list_lifted(repair, list);
  if (list == end) return;
  const int lead = repair.kernel_width - 1;  // sums[lead] belongs to the result's first column.
  for (int x = 0; x < repair.width + 2 * lead + Repair::padding; ++x) sums[x] = 0;

  for (int y = 0; y < repair.height; ++y) {
    while (list != end && list->y < y) ++list;
    int first = repair.width + lead;
    int last = -1;
    for (const LiftedPixel* pixel = list; pixel != end && pixel->y < y + repair.kernel_height;
         ++pixel) {
      for (int back = 0; back <= lead; back += Doubles::count) {
        double* const sum = sums + pixel->x + back;
        const Doubles share = repair.share(
            pixel->value, back, pixel->y - y, Doubles::iota() + (pixel->x + back - lead), y,
            [](const double* term) __attribute__((always_inline)) { return Doubles::load(term); });
        (Doubles::load(sum) + share).store(sum);
      }
      first = min(first, pixel->x);
      last = max(last, pixel->x + lead);
    }
    for (int x = max(first, lead); x <= min(last, lead + repair.width - 1); ++x) {
      repair.add(x - lead, y, sums[x]);
      sums[x] = 0;
    }
  }
}

template void repair_tile<twin_profile>(const Repair&, LiftedPixel*, double*);

}  // namespace calotype::convolve
