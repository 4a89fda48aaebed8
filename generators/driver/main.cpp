// The program around each kernel's definition. It is named after its kernel.
#include <Halide.h>

#include <filesystem>
#include <iostream>

#include "generators/driver/c_interface.hpp"
#include "generators/driver/compiler.hpp"
#include "generators/driver/target.hpp"
#include "generators/schedule/generator_protocol.hpp"

namespace calotype {
namespace {

constexpr const char* usage = R"(usage: KERNEL build PROFILE STEM SCHEDULE...
       KERNEL show PROFILE FOLDER SCHEDULE...
       KERNEL candidate PROFILE FOLDER VARIANT,... SCHEDULE [AUTOSCHEDULER]
       KERNEL interface HEADER SOURCE)";

void run(const std::vector<std::string>& words) {
  const std::string name = std::filesystem::path(words[0]).filename();
  const std::string mode = words.size() > 1 ? words[1] : "";
  if (mode == "interface" && words.size() == 4) {
    write_c_interface(name, define_kernel(), words[2], words[3]);
  } else if (mode == "candidate" && (words.size() == 6 || words.size() == 7)) {
    KernelCompiler(name, parse_profile(words[2]), {words[5]}, words.size() == 7 ? words[6] : "")
        .write_candidate(words[3], Halide::Internal::split_string(words[4], ","));
  } else if ((mode == "build" || mode == "show") && words.size() >= 5) {
    const KernelCompiler compiler(name, parse_profile(words[2]), {words.begin() + 4, words.end()});
    mode == "build" ? compiler.write_library_part(words[3]) : compiler.write_statements(words[3]);
  } else {
    throw std::runtime_error(usage);
  }
}

}  // namespace
}  // namespace calotype

int main(int argc, char** argv) try {
  calotype::run({argv, argv + argc});
  return 0;
} catch (const calotype::ScheduleError& error) {
  // The last word is the schedule file that has the last say.
  std::cerr << argv[argc - 1] << ": error: " << error.what() << '\n';
  return calotype::protocol::invalid_schedule;
} catch (const Halide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
