// The clean pipeline's part of the program.
#pragma once

#include <filesystem>
#include <memory>

#include "calotype/clean.hpp"

#include "host/cli/common/benchmark.hpp"
#include "host/cli/common/command.hpp"
#include "host/cli/common/demonstration.hpp"
#include "host/cli/common/tuning.hpp"

namespace calotype::cli {

std::unique_ptr<Command> make_clean_command();
Benchmark clean_benchmark();
Tuning clean_tuning();
Demonstration demonstrate_clean(const Context& context, const std::filesystem::path& folder);

/// The rms of restored - sky * beam, for a result in host memory.
double restoration_error(const Context& context, const Cleaned& result, const View& sky,
                         const View& psf);

inline Outcome outcome_of(const Cleaned& result) {
  return {result.report, {result.model, result.residual, result.restored}};
}

}  // namespace calotype::cli
