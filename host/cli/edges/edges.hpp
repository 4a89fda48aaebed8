// The edges pipeline's part of the program.
#pragma once

#include <filesystem>
#include <memory>

#include "calotype/edges.hpp"

#include "host/cli/common/benchmark.hpp"
#include "host/cli/common/command.hpp"
#include "host/cli/common/demonstration.hpp"
#include "host/cli/common/tuning.hpp"

namespace calotype::cli {

std::unique_ptr<Command> make_edges_command();
Benchmark edges_benchmark();
Tuning edges_tuning();
Demonstration demonstrate_edges(const Context& context, const std::filesystem::path& folder);

inline Outcome outcome_of(const Edges& edges) {
  const auto& [width, height, edgels, contours, curvelets, maps, report] = edges;
  return {report,
          {edgels, contours.members, contours.starts, contours.closed, curvelets.members,
           curvelets.fits, maps.gradient_x, maps.gradient_y, maps.magnitude, maps.orientation,
           maps.edgel_x, maps.edgel_y}};
}

}  // namespace calotype::cli
