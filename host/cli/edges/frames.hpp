// The frames that `bench` and `tune` time.
#pragma once

#include <cstdint>
#include <functional>

#include "calotype/edges.hpp"

#include "host/cli/common/steps.hpp"

namespace calotype::cli {

inline constexpr const char* photograph_file = "edges/camera.pgm";
inline constexpr std::int64_t photograph_side = 512;

struct FrameSize {
  std::int64_t width;
  std::int64_t height;
};
inline constexpr FrameSize full_hd{1920, 1080};
inline constexpr FrameSize ultra_hd{3840, 2160};

/// The test data's photograph, or else a synthetic one, tiled by mirroring.
Array frame(FrameSize size);

/// Prepares detection in such a frame, with the frame and the result on the context's device.
std::function<Compute(const Context&)> resident_detection(FrameSize size,
                                                          const EdgeOptions& options = {});

}  // namespace calotype::cli
