#pragma once

#include <string>

#include "generators/driver/definition.hpp"

namespace calotype {

/// Writes a C header with a function for each variant of the kernel, and the source that sends
/// those functions through the kernel table.
void write_c_interface(const std::string& name, const KernelDefinition& kernel,
                       const std::string& header, const std::string& source);

}  // namespace calotype
