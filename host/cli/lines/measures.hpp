// What `bench lines` measures besides the time of a whole run.
#pragma once

#include <string_view>

#include "host/cli/lines/workloads.hpp"
#include "host/scenes/block_score.hpp"

namespace calotype::cli {

/// From the full block scene's images, with the default options. The one bound is 5 mm.
scenes::BlockScore score_on_block(const Context& context);

/// The median time of one of the report's stages, over warm runs on south-segments with
/// collinearity and diffusion.
double stage_milliseconds(const Context& context, std::string_view stage);

/// Of the reconstruction of 1,040 views, against that of 104.
struct Growth {
  double time_per_view;
  double memory_per_view;
  double peak_bytes;  ///< In the pools of the context's device.
};

/// On copies of south-images' segments. The context must not have been used.
Growth growth_with_views(const Context& context);

}  // namespace calotype::cli
