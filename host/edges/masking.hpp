#pragma once

#include "calotype/array.hpp"

#include "host/common/executor.hpp"

namespace calotype::edges {

struct MaskedEdgels {
  Array edgels;
  Array curvature_shifts;
};

/// Keeps, in their order, the edgels whose nearest pixel of a mask is not zero.
class EdgelMasker {
 public:
  /// `origin` is the position that the edgels give to the centre of the first pixel.
  explicit EdgelMasker(Engine& engine, double origin = 0);

  /// All is on the engine's device. `curvature_shifts` may be empty. `mask` has any type and
  /// strides; of its channels any but alpha counts. Waits for the number of edgels kept.
  MaskedEdgels run(const Array& edgels, const Array& curvature_shifts, const View& mask);

 private:
  Executor executor_;
  double origin_;
};

}  // namespace calotype::edges
