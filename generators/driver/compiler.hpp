#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "generators/driver/definition.hpp"
#include "runtime/profile.hpp"

namespace calotype {

/// One kernel under one schedule, for one profile.
class KernelCompiler {
 public:
  using Variant = KernelDefinition::Variant;

  /// Each schedule file overrides those before it. With an autoscheduler, of all the knobs only
  /// max_registers has an effect.
  KernelCompiler(std::string name, Profile profile, const std::vector<std::string>& schedule_files,
                 std::string autoscheduler = {});

  /// For the build: <stem>.o, and <stem>.cpp with the entry of the kernel table.
  void write_library_part(const std::string& stem) const;
  /// For the tuner: the files that generators/schedule/generator_protocol.hpp names.
  void write_candidate(const std::filesystem::path& folder,
                       const std::vector<std::string>& variants) const;
  /// For people: <variant>.html, Halide's view of the loops and the code that the schedule gave.
  void write_statements(const std::filesystem::path& folder) const;

 private:
  Halide::Module lower(const Variant& variant) const;
  /// Returns the object's path. A CUDA kernel's fatbin lies beside it.
  std::string compile(const Variant& variant, const std::filesystem::path& folder) const;

  std::string name_;
  Profile profile_;
  std::string autoscheduler_;
  KernelDefinition kernel_ = define_kernel();
  Schedule schedule_;
};

}  // namespace calotype
