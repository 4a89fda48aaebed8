#include "calotype/context.hpp"

#include <charconv>
#include <fstream>

#include "runtime/engine.hpp"
#include "runtime/fail.hpp"

namespace calotype {
namespace {

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown processor";
}

}  // namespace

Device Device::parse(std::string_view name) {
  if (name == "cpu") return cpu();
  if (name == "cuda") return cuda();
  if (constexpr std::string_view prefix = "cuda:"; name.starts_with(prefix)) {
    int index = -1;
    const char* const end = std::to_address(name.end());
    const auto parsed = std::from_chars(std::to_address(name.begin()) + prefix.size(), end, index);
    if (parsed.ptr == end && index >= 0) return cuda(index);
  }
  fail(Error::Kind::invalid_option, "device must be cpu, cuda or cuda:N, not '{}'", name);
}

std::string Device::name() const {
  return location.is_host() ? "cpu" : fmt::format("cuda:{}", location.gpu);
}

Context::Context(const Device& device) : engine_(std::make_shared<Engine>(device)) {}

const Device& Context::device() const { return engine_->device(); }

Array Context::allocate(DType type, const Dims& shape) const {
  const Engine::Scope scope(*engine_);
  return engine_->allocate(type, shape);
}

Array Context::copy_to_device(const View& source) const {
  const Engine::Scope scope(*engine_);
  return engine_->copy_to_device(source);
}

Array Context::copy_to_host(const View& source) const {
  const Engine::Scope scope(*engine_);
  Array copy = engine_->queue_copy_to_host(source);
  engine_->synchronize();
  return copy;
}

void Context::synchronize() const {
  const Engine::Scope scope(*engine_);
  engine_->synchronize();
}

MemoryUse Context::memory_use() const { return engine_->memory_use(); }

void Context::trim() const {
  const Engine::Scope scope(*engine_);
  engine_->trim();
}

Capabilities capabilities(bool with_gpus) {
  Capabilities result;
  result.version = CALOTYPE_VERSION;
  result.cpu_name = cpu_name();
  result.cpu_profile = name_of(chosen_cpu_profile());
  for (int index = 0; index <= static_cast<int>(best_cpu_profile()); ++index) {
    result.cpu_profiles.emplace_back(profile_names[index]);
  }
  result.threads = available_threads();
  describe_gpus(result, with_gpus);
  return result;
}

}  // namespace calotype
