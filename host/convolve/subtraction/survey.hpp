// A first look at both frames: their sky, their noise, and sources to fit the kernel on.
#pragma once

#include <vector>

#include "calotype/subtract.hpp"

#include "host/convolve/subtraction/pair.hpp"

namespace calotype::convolve {

/// The sources that can serve one part of the frame, best first.
using Cell = std::vector<Pixel>;

/// Sets each exposure's sky and noise. Returns the cells that have a source, or one for each of
/// `given` if there are any. Throws, with the reason, if that leaves none.
std::vector<Cell> survey(Engine& engine, Pair& pair, const SubtractOptions& options,
                         const std::vector<Point2>& given);

/// The first `most` sources of each cell that lie at least `margin` inside the overlap.
std::vector<Cell> clear_of_edges(const std::vector<Cell>& cells, const Region& overlap, int margin,
                                 int most);

}  // namespace calotype::convolve
