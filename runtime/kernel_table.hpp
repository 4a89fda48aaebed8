// The kernel table: every tunable kernel, generated or hand-written, with its knob values and its
// entry points for each profile. The build writes the entries from the schedule files.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/profile.hpp"

struct halide_filter_metadata_t;  // NOLINT(readability-identifier-naming): Halide's name

namespace calotype {

struct KnobValue {
  std::string_view name;
  int value;  ///< For a knob with named choices, the index of the choice.
};

/// One compilation of a generator: for one number type, say.
struct KernelVariant {
  std::string_view name;
  int (*call)(void** arguments);
  const halide_filter_metadata_t* (*metadata)();
  const void* fatbin;  ///< Null on the CPU.
};

/// A kernel under one schedule.
struct KernelBuild {
  std::span<const KnobValue> knobs;
  std::span<const KernelVariant> variants;  ///< None for a hand-written kernel.
  /// JSON, for the tuner: {"knob": {"value": ..., "allowed": [...]}, ...}.
  std::string_view knob_space;
  /// Changes with the generator, so that the tuner does not trust measurements of older code.
  std::uint64_t generator_hash;
};

struct Kernel {
  std::string_view name;
  /// Indexed by Profile; null where the kernel is not built.
  std::array<const KernelBuild*, profile_names.size()> builds;
};

}  // namespace calotype
