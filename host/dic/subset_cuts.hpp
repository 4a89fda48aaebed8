// A slot or a crack in the mask can part a subset's pixels, and the parts need not move together.
#pragma once

#include "host/dic/images.hpp"

namespace calotype::dic {

/// Finds the subsets that a mask parts, and confines each to the part that holds its centre.
class SubsetCuts {
 public:
  SubsetCuts() = default;
  /// Waits for the stream.
  SubsetCuts(Engine& engine, const Bordered& mask, const Sites& sites);

  /// The same sites, with their cuts.
  Sites applied_to(Sites sites) const;

 private:
  Array cut_of_site_;
  Array rows_;
};

}  // namespace calotype::dic
