// What `tune` prints, besides the report's own tables.
#pragma once

#include <string>
#include <vector>

#include "host/cli/common/json.hpp"
#include "host/tune/results.hpp"

namespace calotype::cli {

/// Each kernel's knobs, with their allowed values and this build's.
std::string knobs_text(const std::vector<const Kernel*>& kernels, Profile profile);
Json knobs_json(const std::vector<const Kernel*>& kernels, Profile profile);

Json json_of(const tune::KernelResult& result);

}  // namespace calotype::cli
