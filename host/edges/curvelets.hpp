#pragma once

#include <cstdint>

#include "calotype/edges.hpp"

#include "cuda/edges/curvelet_search.hpp"
#include "host/common/executor.hpp"
#include "host/edges/sorted_edgels.hpp"

namespace calotype::edges {

/// Groups each edgel with those of its neighbours that lie on one circular arc.
class CurveletFinder {
 public:
  CurveletFinder(Engine& engine, const EdgeOptions& options);

  /// `edgels` and the result are packed and on the engine's device. Waits for the number of
  /// curvelets; twice, if there are more to the edgel than this finder has made room for so far.
  Curvelets run(const View& edgels, std::int64_t width, std::int64_t height);

 private:
  template <class Real>
  Curvelets find(const EdgelList<Real>& list);
  template <class Real>
  CurveletSearch<Real> plan_search();
  template <class Real>
  void search_all(const CurveletSearch<Real>& search) const;

  Executor executor_;
  EdgeOptions options_;
  int cache_bytes_;
  int warps_;
  /// The columns of BundleCells, in the type of the latest edgels.
  Array cell_table_;
  /// Photographs give a little over two with the default options.
  std::uint64_t room_per_edgel_ = 3;
};

}  // namespace calotype::edges
