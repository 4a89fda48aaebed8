#include "generators/driver/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <iostream>

#include "generators/driver/object_code.hpp"
#include "generators/driver/table_entry.hpp"
#include "generators/driver/target.hpp"
#include "generators/driver/tools.hpp"
#include "generators/schedule/generator_protocol.hpp"
#include "generators/schedule/schedule_file.hpp"

namespace calotype {
namespace {

namespace fs = std::filesystem;
using Halide::OutputFileType;

Halide::AutoschedulerParams load_autoscheduler(const std::string& name, Profile profile) {
  if (name.empty()) return {};
  std::string plugin = name;
  plugin.front() = static_cast<char>(std::tolower(plugin.front()));
  Halide::load_plugin(fmt::format("{}/libautoschedule_{}.so", tools::halide_libraries, plugin));
  // On the CPU the host gives each thread a band of its own, so a kernel has one thread.
  constexpr int h100_multiprocessors = 132;
  return {name,
          {{"parallelism", std::to_string(profile == Profile::cuda ? h100_multiprocessors : 1)}}};
}

}  // namespace

KernelCompiler::KernelCompiler(std::string name, Profile profile,
                               const std::vector<std::string>& schedule_files,
                               std::string autoscheduler)
    : name_(std::move(name)), profile_(profile), autoscheduler_(std::move(autoscheduler)) {
  std::vector<Knob> knobs = profile == Profile::cuda ? kernel_.cuda_knobs : kernel_.cpu_knobs;
  if (profile == Profile::cuda && kernel_.generator) {
    knobs.push_back({"max_registers", {32, 40, 48, 56, 64, 80, 96, 128, 168, 255}});
  }
  schedule_ = Schedule(knobs);
  for (const std::string& path : schedule_files) {
    try {
      schedule_.apply(ScheduleFile::read(path).knobs);
      schedule_.require_complete();
    } catch (const ScheduleError& error) {
      throw std::runtime_error(fmt::format("{}: error: {}", path, error.what()));
    }
  }
}

void KernelCompiler::write_library_part(const std::string& stem) const {
  std::vector<CompiledVariant> variants;
  std::vector<std::string> objects;
  fs::create_directories(stem);
  for (const Variant& variant : kernel_.variants) {
    objects.push_back(compile(variant, stem));
    variants.push_back(
        {variant.name, protocol::function_name(name_, variant.name, profile_),
         profile_ == Profile::cuda ? fs::path(stem) / protocol::fatbin_file(variant.name) : ""});
  }
  merge_objects(objects, stem + ".o");
  isolate_halide_symbols(stem + ".o");
  write_text(stem + ".cpp", table_entry(fmt::format("calotype_{}_{}", name_, name_of(profile_)),
                                        schedule_, variants));
}

void KernelCompiler::write_candidate(const fs::path& folder,
                                     const std::vector<std::string>& variants) const {
  std::vector<std::string> objects;
  for (const std::string& name : variants) {
    const auto variant = std::ranges::find(kernel_.variants, name, &Variant::name);
    if (variant == kernel_.variants.end()) throw std::runtime_error("there is no variant " + name);
    objects.push_back(compile(*variant, folder));
    isolate_halide_symbols(objects.back());
    fs::remove(folder / (name + ".ptx"));  // Bundles travel, so they are kept small.
  }
  link_shared_library(objects, folder / protocol::library_file);
  for (const std::string& object : objects) fs::remove(object);
}

void KernelCompiler::write_statements(const fs::path& folder) const {
  if (kernel_.variants.empty()) std::cout << name_ << " is hand-written, and has no statement\n";
  for (const Variant& variant : kernel_.variants) {
    fs::create_directories(folder);
    const fs::path page = folder / (variant.name + ".html");
    const fs::path assembly = folder / (variant.name + ".s");  // The page quotes it.
    lower(variant).compile(
        {{OutputFileType::conceptual_stmt_html, page}, {OutputFileType::assembly, assembly}});
    fs::remove(assembly);
    std::cout << page.string() << '\n';
  }
}

Halide::Module KernelCompiler::lower(const Variant& variant) const {
  Halide::Target target = target_of(profile_);
  target.set_features({Halide::Target::NoRuntime, Halide::Target::NoBoundsQuery});
  target.set_feature(Halide::Target::LargeBuffers, kernel_.large_buffers);
  const auto generator = kernel_.generator(
      Halide::GeneratorContext(target, load_autoscheduler(autoscheduler_, profile_)), schedule_);
  generator->set_generatorparam_values(variant.parameters);
  return generator->build_module(protocol::function_name(name_, variant.name, profile_));
}

std::string KernelCompiler::compile(const Variant& variant, const fs::path& folder) const {
  const std::string object = folder / (variant.name + ".o");
  const std::string ptx = folder / (variant.name + ".ptx");
  std::map<OutputFileType, std::string> outputs{{OutputFileType::object, object}};
  if (profile_ == Profile::cuda) outputs[OutputFileType::device_code] = ptx;
  lower(variant).compile(outputs);
  if (profile_ == Profile::cuda) {
    assemble_fatbin(ptx, folder / protocol::fatbin_file(variant.name), schedule_["max_registers"]);
  }
  return object;
}

}  // namespace calotype
