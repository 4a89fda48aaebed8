#include "host/cli/common/benchmark.hpp"

#include <cstdlib>

#include "runtime/profile.hpp"

namespace calotype::cli {

std::optional<std::filesystem::path> find_test_data(const std::string& relative_path) {
  const char* folder = std::getenv("CALOTYPE_TEST_DATA");
  if (folder == nullptr || *folder == '\0') return {};
  std::filesystem::path path = std::filesystem::path(folder) / relative_path;
  if (std::error_code ignored; !exists(path, ignored)) return {};
  return path;
}

double peak_pool_bytes(const Context& context) {
  const MemoryUse use = context.memory_use();
  return context.device().location.is_host() ? use.peak_host_bytes : use.peak_device_bytes;
}

Machine Machine::here() {
  Machine machine{.has_avx512 = chosen_cpu_profile() == Profile::avx512};
#ifdef __x86_64__
  machine.is_zen3 = __builtin_cpu_is("znver3") && best_cpu_profile() != Profile::avx512;
#endif
  return machine;
}

Limits limits_on(const Machine& machine, const Speedups& speedups, std::optional<double> peer_ms) {
  constexpr double zen3_slowdown = 1.3;
  const double peer = peer_ms.value_or(speedups.peer_ms * (machine.is_zen3 ? zen3_slowdown : 1));
  const double share = speedups.scalar_peer && !machine.has_avx512 ? 0.5 : 1;
  return {peer, peer / (share * speedups.must), peer / (share * speedups.goal)};
}

std::string_view verdict(double figure, const Limits& limits) {
  const auto meets = [&](double limit) {
    return limits.more_is_better ? figure >= limit : figure <= limit;
  };
  if (limits.goal && meets(*limits.goal)) return "goal";
  return meets(limits.must) ? "must" : "missed";
}

}  // namespace calotype::cli
