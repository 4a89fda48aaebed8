#include "generators/driver/object_code.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "generators/driver/target.hpp"
#include "generators/driver/tools.hpp"
#include "generators/schedule/process.hpp"

namespace calotype {

void isolate_halide_symbols(const std::string& object) {
  std::string renames;
  std::istringstream symbols(output_of({tools::nm, "--extern-only", "--portability", object}));
  for (std::string line; std::getline(symbols, line);) {
    const std::string name = line.substr(0, line.find(' '));
    const bool defined = line.at(name.size() + 1) != 'U';
    const bool halides = defined ? !name.starts_with("calotype_") : name.starts_with("halide_");
    if (halides) renames += fmt::format("{0} calotype_{0}\n", name);
  }
  if (renames.empty()) return;
  const std::string list = object + ".renames";
  write_text(list, renames);
  output_of({tools::objcopy, "--redefine-syms=" + list, object});
  std::filesystem::remove(list);
}

void merge_objects(const std::vector<std::string>& parts, const std::string& merged) {
  if (parts.empty()) {
    output_of({tools::compiler, "-c", "-x", "c++", "/dev/null", "-o", merged});
    return;
  }
  std::vector<std::string> command{tools::linker, "-r", "-z", "noexecstack", "-o", merged};
  command.insert(command.end(), parts.begin(), parts.end());
  output_of(command);
}

void link_shared_library(const std::vector<std::string>& objects, const std::string& library) {
  std::vector<std::string> command{tools::linker, "-shared",     "-Bsymbolic", "-s",
                                   "-z",          "noexecstack", "-o",         library};
  command.insert(command.end(), objects.begin(), objects.end());
  output_of(command);
}

void write_text(const std::string& path, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  if (!(std::ofstream(path) << text << std::flush))
    throw std::runtime_error("cannot write " + path);
}

void assemble_fatbin(const std::string& ptx, const std::string& fatbin, int max_registers) {
  std::string code = fmt::format("compute_{}", ptx_compute_capability);
  for (const int capability : tools::cuda_machine_code) code += fmt::format(",sm_{}", capability);
  output_of({tools::nvcc, "--fatbin", ptx, "-o", fatbin,
             fmt::format("--gpu-architecture=compute_{}", ptx_compute_capability),
             "--gpu-code=" + code, fmt::format("--maxrregcount={}", max_registers)});
}

}  // namespace calotype
