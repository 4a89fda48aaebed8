#pragma once

#include <cstdint>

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
  Engine* engine_;
  GeneratedKernel kernel_;
  int reach_x_;
  int reach_y_;
  Array
      across_;  ///< A first pass along the rows, if the support is made of whole columns and rows.
  Array offsets_;
};

}  // namespace calotype::convolve
