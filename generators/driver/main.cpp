// The program around each kernel's definition. It is named after its kernel.
#include <Halide.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "generators/driver/definition.hpp"
#include "generators/driver/object_code.hpp"
#include "generators/driver/table_entry.hpp"
#include "generators/driver/target.hpp"
#include "generators/schedule/schedule_file.hpp"

namespace calotype {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage = "usage: KERNEL build PROFILE STEM SCHEDULE...";

Schedule read_schedule(const KernelDefinition& kernel, Profile profile,
                       const std::vector<std::string>& paths) {
  std::vector<Knob> knobs = profile == Profile::cuda ? kernel.cuda_knobs : kernel.cpu_knobs;
  if (profile == Profile::cuda && kernel.generator) {
    knobs.push_back({"max_registers", {32, 40, 48, 56, 64, 80, 96, 128, 168, 255}});
  }
  Schedule schedule(knobs);
  for (const std::string& path : paths) {
    try {
      schedule.apply(ScheduleFile::read(path).knobs);
      schedule.require_complete();
    } catch (const ScheduleError& error) {
      throw std::runtime_error(fmt::format("{}: error: {}", path, error.what()));
    }
  }
  return schedule;
}

void build(const std::string& name, Profile profile, const std::string& stem,
           const std::vector<std::string>& schedules) {
  const KernelDefinition kernel = define_kernel();
  const Schedule schedule = read_schedule(kernel, profile, schedules);
  Halide::Target target = target_of(profile);
  target.set_features({Halide::Target::NoRuntime, Halide::Target::NoBoundsQuery});
  target.set_feature(Halide::Target::LargeBuffers, kernel.large_buffers);

  fs::create_directories(stem);
  std::vector<CompiledVariant> variants;
  std::vector<std::string> objects;
  for (const KernelDefinition::Variant& variant : kernel.variants) {
    const auto generator = kernel.generator(Halide::GeneratorContext(target), schedule);
    generator->set_generatorparam_values(variant.parameters);
    const std::string function =
        fmt::format("calotype_{}_{}_{}", name, variant.name, name_of(profile));
    const std::string part = stem + "/" + variant.name;
    std::map<Halide::OutputFileType, std::string> outputs{
        {Halide::OutputFileType::object, part + ".o"}};
    if (profile == Profile::cuda) outputs[Halide::OutputFileType::device_code] = part + ".ptx";
    generator->build_module(function).compile(outputs);
    if (profile == Profile::cuda) {
      assemble_fatbin(part + ".ptx", part + ".fatbin", schedule["max_registers"]);
    }
    objects.push_back(part + ".o");
    variants.push_back({variant.name, function, profile == Profile::cuda ? part + ".fatbin" : ""});
  }
  merge_objects(objects, stem + ".o");
  isolate_halide_symbols(stem + ".o");
  std::ofstream(stem + ".cpp") << table_entry(fmt::format("calotype_{}_{}", name, name_of(profile)),
                                              schedule, variants);
}

}  // namespace
}  // namespace calotype

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  if (argc < 5 || words[1] != "build") throw std::runtime_error(calotype::usage);
  try {
    calotype::build(std::filesystem::path(words[0]).filename(), calotype::parse_profile(words[2]),
                    words[3], {words.begin() + 4, words.end()});
  } catch (const calotype::ScheduleError& error) {
    throw std::runtime_error(fmt::format("{}: error: {}", words.back(), error.what()));
  }
  return 0;
} catch (const Halide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
