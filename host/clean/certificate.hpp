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
  static constexpr int tile_shift = 4;
  static constexpr std::int64_t tile = 1 << tile_shift;

  Certificate(Stages& stages, const Psf& psf);

  struct Verdict {
    std::int64_t proved;  ///< The end of the iterations that are proved.
    /// Where an unlisted pixel may have won, in the order of the iterations: corners, in pixels.
    std::vector<Point> doubtful_tiles;
  };

  /// Of the iterations from `begin` on. `maxima` are the segments' scores before the batch, of
  /// which those from `listed` up were in it.
  Verdict check(const View& maxima, float listed, const ComponentList& list,
                std::int64_t begin) const;

 private:
  Point centre_;
  Size size_;
  /// The PSF's largest size in two by two tiles, from one tile before its first.
  std::vector<float> reach_;
};

}  // namespace calotype::clean
