#pragma once

#include <string>
#include <vector>

#include "generators/schedule/schedule.hpp"

namespace calotype {

struct CompiledVariant {
  std::string name;
  std::string function;
  std::string fatbin;  ///< A path; empty on the CPU.
};

/// C++ source that defines `symbol` as the KernelBuild (runtime/kernel_table.hpp) of these.
std::string table_entry(const std::string& symbol, const Schedule& schedule,
                        const std::vector<CompiledVariant>& variants);

}  // namespace calotype
