#include "runtime/c_context.hpp"

#include <array>

#include "runtime/fail.hpp"
#include "runtime/generated_kernel.hpp"

struct calotype_context {  // NOLINT(readability-identifier-naming): a C name
  calotype::Context context;
};

namespace calotype {
namespace {

/// Of fixed size, so that keeping a message cannot fail.
thread_local std::array<char, 1024> last_error{};

/// Runs `body`, and says whether it succeeded.
template <class Body>
bool keeping_errors(const Body& body) noexcept {
  try {
    body();
    return true;
  } catch (const std::exception& error) {
    last_error[std::string_view(error.what()).copy(last_error.data(), last_error.size() - 1)] =
        '\0';
    return false;
  }
}

calotype_context* open(const Device& device) {
  calotype_context* opened = nullptr;
  keeping_errors([&] { opened = new calotype_context{Context(device)}; });
  return opened;
}

}  // namespace

int call_from_c(calotype_context* context, const Kernel& kernel, std::string_view variant,
                std::span<void*> addresses) noexcept {
  const bool succeeded = keeping_errors([&] {
    if (context == nullptr) fail(Error::Kind::invalid_input, "the context is null");
    Engine& engine = context->context.engine();
    const Engine::Scope scope(engine);
    GeneratedKernel(engine, kernel, variant).call_unchecked(addresses);
  });
  return succeeded ? 0 : 1;
}

}  // namespace calotype

calotype_context* calotype_open_cpu(int threads) {
  return calotype::open(calotype::Device::cpu(threads));
}

calotype_context* calotype_open_cuda(int device, void* stream) {
  return calotype::open(calotype::Device::cuda(device, static_cast<CUstream_st*>(stream)));
}

void calotype_close(calotype_context* context) { delete context; }

const char* calotype_last_error() { return calotype::last_error.data(); }
