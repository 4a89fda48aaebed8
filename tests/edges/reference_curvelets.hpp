#pragma once

#include <cstdint>
#include <vector>

#include "tests/edges/synthetic_edgels.hpp"

namespace calotype::test {

struct Curvelet {
  std::vector<std::int32_t> ids;  ///< A row of Curvelets::members.
  BasicCurveletFit<double> fit;
};

/// The method as its formulas state it, tried on every pair of edgels.
std::vector<Curvelet> reference_curvelets(const Edgels& edgels, const EdgeOptions& options);

}  // namespace calotype::test
