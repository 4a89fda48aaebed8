#pragma once

#include <vector>

#include "cuda/convolve/stamp_products.hpp"
#include "host/convolve/subtraction/basis.hpp"
#include "host/convolve/subtraction/design.hpp"
#include "host/convolve/subtraction/pair.hpp"

namespace calotype::convolve {

/// Runs StampProducts on the engine's device, for one pair and one basis.
class StampMeasurer {
 public:
  StampMeasurer(Engine& engine, const Pair& pair, const Design& design,
                const SeparableBasis& basis);

  /// StampJob::products, on the host.
  Array measure(const std::vector<Pixel>& centres) const;

 private:
  void run(const StampJob& job) const;

  Engine& engine_;
  Array filters_;
  Array reaches_;
  Array pairs_;
  StampJob job_;
};

}  // namespace calotype::convolve
