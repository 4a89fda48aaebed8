#include "host/cli/edges/frames.hpp"

#include "host/cli/common/benchmark.hpp"
#include "host/cli/edges/measures.hpp"
#include "host/io/image.hpp"
#include "host/scenes/texture.hpp"

namespace calotype::cli {

Array frame(FrameSize size) {
  const auto path = find_test_data(photograph_file);
  const Array tile =
      path ? io::read_image(*path) : scenes::dead_leaves(photograph_side, photograph_side);
  return scenes::tile_by_mirroring(tile, size.width, size.height);
}

std::function<Compute(const Context&)> resident_detection(FrameSize size,
                                                          const EdgeOptions& options) {
  return [=](const Context& context) {
    return detection(context, context.copy_to_device(frame(size)), options);
  };
}

}  // namespace calotype::cli
