#include "generators/driver/c_interface.hpp"

#include <fmt/format.h>

#include <sstream>

#include "generators/driver/object_code.hpp"
#include "generators/driver/target.hpp"

namespace calotype {

void write_c_interface(const std::string& name, const KernelDefinition& kernel,
                       const std::string& header, const std::string& source) {
  using Halide::Internal::ArgInfoDirection;
  using Halide::Internal::ArgInfoKind;
  std::string declarations;
  std::string definitions;
  for (const KernelDefinition::Variant& variant : kernel.variants) {
    const auto generator =
        kernel.generator(Halide::GeneratorContext(target_of(Profile::generic)), {});
    generator->set_generatorparam_values(variant.parameters);
    std::string parameters = "calotype_context* context";
    std::string addresses = "nullptr";
    std::string comment;
    for (const auto& argument : generator->arginfos()) {
      if (argument.kind == ArgInfoKind::Scalar) {
        parameters +=
            fmt::format(", {} {}", Halide::Internal::halide_type_to_c_type(argument.types.at(0)),
                        argument.name);
        addresses += ", &" + argument.name;
        continue;
      }
      for (int index = 0; const Halide::Type& element : argument.types) {
        // A tuple has a buffer for each element.
        const std::string buffer = argument.types.size() > 1
                                       ? fmt::format("{}_{}", argument.name, index++)
                                       : argument.name;
        parameters += ", halide_buffer_t* " + buffer;
        addresses += ", " + buffer;
        std::ostringstream type;
        type << element;
        comment += fmt::format("/* {}: {}, {}D {} */\n", buffer,
                               argument.dir == ArgInfoDirection::Input ? "input" : "output",
                               argument.dimensions, type.str());
      }
    }
    const std::string signature =
        fmt::format("int calotype_{}_{}({})", name, variant.name, parameters);
    declarations += fmt::format("\n{}{};\n", comment, signature);
    definitions += fmt::format(
        "{} {{\n  void* arguments[] = {{{}}};\n"
        "  return calotype::call_from_c(context, calotype::kernels::{}, \"{}\", arguments);\n}}\n",
        signature, addresses, name, variant.name);
  }
  write_text(
      header,
      fmt::format(
          R"text(/* Generated: the variants of the kernel {}. context.h says how to call them. */
#pragma once

#include "calotype/kernels/context.h"

#ifdef __cplusplus
extern "C" {{
#endif
{}
#ifdef __cplusplus
}}
#endif
)text",
          name, declarations));
  write_text(source, fmt::format(R"text(// Generated.
#include "calotype/kernels/{0}.h"
#include "runtime/c_context.hpp"
namespace calotype::kernels {{
extern const Kernel {0};
}}
{1})text",
                                 name, definitions));
}

}  // namespace calotype
