// Typed access to the arrays of a result, for its writers.
#pragma once

#include <cstdint>
#include <span>

#include "calotype/edges.hpp"

namespace calotype::io {

/// Calls `use` with the rows of an f32 or f64 array, as a span of Record<float> or Record<double>.
template <template <class> class Record, class Use>
void with_records(const View& rows, const Use& use) {
  if (rows.type() == DType::f64) {
    use(rows.span<Record<double>>());
  } else {
    use(rows.span<Record<float>>());
  }
}

class ContourList {
 public:
  /// Contours for each piece of a file: they are some tens of edgels long.
  static constexpr std::int64_t grain = 256;

  explicit ContourList(const Contours& contours)
      : members_(contours.members.span<const std::int32_t>()),
        starts_(contours.starts.span<const std::int32_t>()),
        closed_(contours.closed.span<const std::uint8_t>()) {}

  /// False if the run was not asked for contours, which is not the same as finding none.
  bool were_made() const { return !starts_.empty(); }
  std::int64_t size() const { return std::ssize(closed_); }
  bool closed(std::int64_t contour) const { return closed_[contour] != 0; }
  std::span<const std::int32_t> operator[](std::int64_t contour) const {
    return members_.subspan(starts_[contour], starts_[contour + 1] - starts_[contour]);
  }

 private:
  std::span<const std::int32_t> members_;
  std::span<const std::int32_t> starts_;
  std::span<const std::uint8_t> closed_;
};

}  // namespace calotype::io
