#include "tests/support/devices.hpp"

#include <cstdlib>

namespace calotype::test {

const std::vector<std::string>& backends() {
  static const std::vector<std::string> names = [] {
    const Capabilities machine = capabilities();
    std::vector<std::string> found = machine.cpu_profiles;
    if (!machine.gpus.empty()) found.emplace_back("cuda");
    return found;
  }();
  return names;
}

Context make_context(const std::string& backend, int threads) {
  if (backend == "cuda") return Context({Location::cuda(), threads});
  setenv("CALOTYPE_CPU_PROFILE", backend.c_str(), 1);
  Context context(Device::cpu(threads));
  unsetenv("CALOTYPE_CPU_PROFILE");
  return context;
}

}  // namespace calotype::test
