// What a file under generators/<pipeline>/ hands to the driver.
#pragma once

#include <Halide.h>

#include <functional>
#include <string>
#include <vector>

#include "generators/schedule/schedule.hpp"

namespace calotype {

struct KernelDefinition {
  /// One compilation of the generator, with these GeneratorParams.
  struct Variant {
    std::string name;
    Halide::GeneratorParamsMap parameters;
  };
  using Factory = std::function<Halide::Internal::AbstractGeneratorPtr(
      const Halide::GeneratorContext&, const Schedule&)>;

  std::vector<Knob> cpu_knobs = {};
  /// A generated kernel also gets the knob "max_registers".
  std::vector<Knob> cuda_knobs = {};
  /// Left empty by a hand-written kernel, whose host code reads the knobs with Engine::knob.
  Factory generator = {};
  std::vector<Variant> variants = {};
  /// Whether a buffer may span 2 GiB or more, at the price of 64-bit addressing.
  bool large_buffers = false;
};

/// Each kernel's file defines this. The kernel is named after the file: <folder>_<stem>.
KernelDefinition define_kernel();

/// The base of every generator. `Derived` writes the algorithm in generate(), and its schedules in
/// schedule_cpu() and schedule_cuda(), which take every tuned number from `knobs`.
template <class Derived>
class KernelGenerator : public Halide::Generator<Derived> {
 public:
  static Halide::Internal::AbstractGeneratorPtr make(const Halide::GeneratorContext& context,
                                                     const Schedule& schedule) {
    auto generator = Derived::create(context, "kernel", "kernel");
    generator->knobs = schedule;
    return generator;
  }

  void schedule() {
    if (this->using_autoscheduler()) return;
    auto& derived = static_cast<Derived&>(*this);
    this->get_target().has_gpu_feature() ? derived.schedule_cuda() : derived.schedule_cpu();
  }

  Schedule knobs;

 protected:
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): generators may share a base
  KernelGenerator() = default;
};

}  // namespace calotype
