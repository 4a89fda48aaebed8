// The convolve pipeline's part of the program.
#pragma once

#include <filesystem>
#include <memory>

#include "calotype/convolve.hpp"
#include "calotype/subtract.hpp"

#include "host/cli/common/benchmark.hpp"
#include "host/cli/common/command.hpp"
#include "host/cli/common/demonstration.hpp"
#include "host/cli/common/tuning.hpp"

namespace calotype::cli {

std::unique_ptr<Command> make_convolve_command();
std::unique_ptr<Command> make_subtract_command();
Benchmark convolve_benchmark();
Tuning convolve_tuning();
Demonstration demonstrate_convolve(const Context& context, const std::filesystem::path& folder);

inline Outcome outcome_of(const Convolved& result) {
  return {result.report, {result.image, result.variance, result.mask}};
}

inline Outcome outcome_of(const Subtraction& result) {
  const MaskedImage& difference = result.difference;
  return {result.report, {difference.image, difference.variance, difference.mask, result.matched}};
}

}  // namespace calotype::cli
