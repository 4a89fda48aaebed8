#pragma once

#include <cstdint>

#include "cuda/edges/edgel_grid.hpp"
#include "host/common/executor.hpp"

namespace calotype::edges {

/// A list of edgels on an engine's device, and the size of the image that they come from.
template <class Real>
struct EdgelList {
  const BasicEdgel<Real>* edgels;
  std::int32_t count;
  std::int64_t width;
  std::int64_t height;
};

/// Builds and owns an EdgelGrid whose neighbourhoods hold all edgels within `reach`.
///
/// An edgel takes no part if it is not finite, if it lies over 8192 pixels outside the image, or if
/// earlier ones fill its cell at 32 to the square pixel: twice what the finest grid can give. That
/// bound keeps every search linear.
template <class Real>
class SortedEdgels {
 public:
  SortedEdgels(const Executor& executor, const EdgelList<Real>& list, double reach);

  const EdgelGrid<Real>& grid() const { return grid_; }
  /// The slots, with the padding.
  std::int64_t padded_count() const { return padded_count_; }

 private:
  std::int64_t padded_count_;
  Buffer<std::uint32_t> keys_;
  Buffer<std::int32_t> ids_;
  Buffer<Real> fields_;
  EdgelGrid<Real> grid_;
};

}  // namespace calotype::edges
