#pragma once

#include <cstdint>
#include <vector>

#include "host/convolve/kernel_field.hpp"
#include "runtime/generated_kernel.hpp"

namespace calotype::convolve {

/// The OR of a mask over a kernel's support.
class MaskSpread {
 public:
  MaskSpread(Engine& engine, const KernelField& field, DType type);

  /// `source` starts at the first tap of the first pixel. The bits in `copied` come from `labels`,
  /// which has the target's size.
  void operator()(const View& source, const View& labels, std::uint32_t copied,
                  const View& target) const;

 private:
  struct Pass {
    GeneratedKernel kernel;
    Array offsets;
  };

  Engine* engine_;
  int reach_x_;
  int reach_y_;
  /// Along the rows and then down, if the support is a large rectangle; else one over every tap.
  std::vector<Pass> passes_;
};

}  // namespace calotype::convolve
