#pragma once

#include <vector>

#include "host/clean/component_list.hpp"
#include "host/clean/psf.hpp"

namespace calotype::clean {

/// Proves that a batch of Hogbom took the steps that a search of every pixel would have taken. For
/// each tile it bounds the pixels that were not listed: by their highest score at the start, and
/// by the most that each component's PSF can have added there.
class Certificate {
 public:
  Certificate(Stages& stages, const Psf& psf);

  /// The end of the iterations from `begin` on that are proved. `maxima` are the segments' scores
  /// before the batch, of which those from `listed` up were in it.
  std::int64_t proved_until(const View& maxima, float listed, const ComponentList& list,
                            std::int64_t begin) const;

 private:
  Point centre_;
  Size size_;
  /// The PSF's largest size in two by two tiles, from one tile before its first.
  std::vector<float> reach_;
};

}  // namespace calotype::clean
