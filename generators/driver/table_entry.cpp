#include "generators/driver/table_entry.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "generators/schedule/schedule_file.hpp"

namespace calotype {
namespace {

std::size_t hash_of_this_program() {
  std::ostringstream bytes;
  bytes << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
  return std::hash<std::string>{}(bytes.str());
}

}  // namespace

std::string table_entry(const std::string& symbol, const Schedule& schedule,
                        const std::vector<CompiledVariant>& variants) {
  std::string declarations;
  std::string variant_rows;
  for (const auto& [name, function, fatbin] : variants) {
    declarations += fmt::format(
        "int {0}_argv(void**);\nconst halide_filter_metadata_t* {0}_metadata();\n", function);
    if (!fatbin.empty()) {
      declarations +=
          fmt::format(R"text([[gnu::visibility("hidden")]] extern const char {0}_fatbin[];
asm(R"(.pushsection .rodata; .balign 64; {0}_fatbin: .incbin "{1}"; .popsection)");
)text",
                      function, fatbin);
    }
    variant_rows += fmt::format("    {{\"{0}\", {1}_argv, {1}_metadata, {2}}},\n", name, function,
                                fatbin.empty() ? "nullptr" : function + "_fatbin");
  }
  std::string knob_rows;
  for (const Knob& knob : schedule.knobs()) {
    knob_rows += fmt::format("    {{\"{}\", {}}},\n", knob.name, schedule[knob.name]);
  }
  return fmt::format(R"text(// Generated from a schedule file.
#include "runtime/kernel_table.hpp"
extern "C" {{
{}}}
constexpr std::array<calotype::KernelVariant, {}> variants{{{{
{}}}}};
constexpr std::array<calotype::KnobValue, {}> knobs{{{{
{}}}}};
extern "C" const calotype::KernelBuild {}{{knobs, variants, R"json({})json", {}U}};
)text",
                     declarations, variants.size(), variant_rows, schedule.knobs().size(),
                     knob_rows, symbol, knob_space_json(schedule), hash_of_this_program());
}

}  // namespace calotype
