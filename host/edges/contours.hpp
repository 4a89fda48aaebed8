#pragma once

#include <cstdint>
#include <functional>

#include "calotype/edges.hpp"

#include "host/common/chains.hpp"
#include "host/common/executor.hpp"
#include "host/edges/sorted_edgels.hpp"

namespace calotype::edges {

struct LinkedEdgels {
  Array edgels;
  Contours contours;
};

/// Links edgels into contours, which come in the order of their lowest edgels. Each runs along the
/// tangent of that edgel, and a loop starts there. Every device gives the same contours.
class ContourLinker {
 public:
  ContourLinker(Engine& engine, const EdgeOptions& options);

  /// All arrays are packed and on the engine's device.
  ///
  /// With `high` or `min_length` the result holds only the edgels of the contours that pass; else
  /// it shares `edgels`. `curvature_shifts` is empty, or says how far each edgel has been moved
  /// along its normal: those on contours are then moved, in place, to their neighbours' mean.
  /// Unless `directed`, theta and theta + pi mean the same.
  ///
  /// Waits for the number of contours, and again for the number that pass.
  LinkedEdgels run(const Array& edgels, const View& curvature_shifts, std::int64_t width,
                   std::int64_t height, bool directed);

 private:
  template <class Real>
  Chains link(const EdgelList<Real>& list, bool directed) const;

  Executor executor_;
  EdgeOptions options_;
  std::function<Chains(const ChainLinks&)> trace_;
};

}  // namespace calotype::edges
