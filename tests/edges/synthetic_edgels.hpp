// Lists of edgels made without an image.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "calotype/edges.hpp"

namespace calotype::test {

using Edgels = std::vector<BasicEdgel<double>>;

/// `count` edgels, `spacing` apart, from `start` on along an arc. Only their strength is constant.
Edgels edgels_on_arc(const BasicEdgel<double>& start, double curvature, double spacing, int count);

/// Evenly round a circle, about `spacing` apart, in the order of their tangents.
Edgels edgels_on_circle(double x, double y, double radius, double spacing);

/// Noisy arcs that cross, and stray edgels, in random order on a square of this side. All values
/// are exact in float.
Edgels tangled_edgels(std::uint64_t seed, int arcs, double side);

/// From a table of the test data.
Edgels read_test_edgels(const std::string& relative_path);

Edgels joined(Edgels first, const Edgels& second);
std::vector<Edgel> in_float(const Edgels& edgels);

}  // namespace calotype::test
