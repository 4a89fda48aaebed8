#pragma once

namespace calotype::clean {

/// A model is stored in whole squares of this side.
inline constexpr int model_tile = 32;

}  // namespace calotype::clean
