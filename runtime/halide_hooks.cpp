#include "runtime/halide_hooks.hpp"

#include <HalideRuntime.h>

#include <atomic>
#include <vector>

#include "runtime/fail.hpp"

namespace calotype {

void KernelCall::record(std::exception_ptr failure) noexcept {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
}

void KernelCall::raise(std::string_view kernel, int status) const {
  if (failure_) std::rethrow_exception(failure_);
  fail(Error::Kind::internal, "kernel {} failed with Halide error {}", kernel, status);
}

const halide_device_interface_t* device_interface() {
  static const halide_device_interface_t marker{};
  return &marker;
}

namespace {

KernelCall& call_of(void* user_context) { return *static_cast<KernelCall*>(user_context); }

/// Runs `body` for generated code: an exception becomes a status, and is kept for the caller.
template <class Body>
int guarded(void* user_context, Body body) noexcept {
  try {
    body(call_of(user_context));
    return halide_error_code_success;
  } catch (...) {
    call_of(user_context).record(std::current_exception());
    return halide_error_code_generic_error;
  }
}

void* device_pointer(const halide_buffer_t* buffer) {
  return reinterpret_cast<void*>(buffer->device);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

// The build gives every symbol of Halide's runtime the prefix "calotype_", in the runtime and in
// each kernel, so none meets those of an app's own Halide. Halide's definitions are weak.
#pragma GCC visibility push(default)
extern "C" {

void calotype_halide_error(void* user_context, const char* message) {
  guarded(user_context, [&](KernelCall&) { fail(Error::Kind::internal, "{}", message); });
}

void calotype_halide_print(void* /*user_context*/, const char* /*message*/) {}

void* calotype_halide_malloc(void* user_context, std::size_t bytes) {
  // Halide may read up to a vector beyond what it asked for.
  constexpr std::size_t overread = 128;
  void* block = nullptr;
  guarded(user_context,
          [&](KernelCall& call) { block = call.engine().host_pool().take(bytes + overread); });
  return block;
}

void calotype_halide_free(void* user_context, void* block) {
  call_of(user_context).engine().host_pool().give_back(block);
}

int calotype_halide_do_par_for(void* user_context, halide_task_t task, int first, int count,
                               std::uint8_t* closure) {
  std::atomic<int> status = halide_error_code_success;
  const int pool_status = guarded(user_context, [&](KernelCall& call) {
    call.engine().threads().parallel_for(count, [&](std::int64_t index, int) {
      const int result = task(user_context, first + static_cast<int>(index), closure);
      if (result != halide_error_code_success) status = result;
    });
  });
  return pool_status != halide_error_code_success ? pool_status : status.load();
}

const halide_device_interface_t* calotype_halide_cuda_device_interface() {
  return device_interface();
}

// Inputs and outputs are on the device already. Only a stage that a schedule computes at the root
// comes here without memory.
int calotype_halide_device_malloc(void* user_context, halide_buffer_t* buffer,
                                  const halide_device_interface_t* interface) {
  if (buffer->device != 0) return halide_error_code_success;
  return guarded(user_context, [&](KernelCall& call) {
    void* block = call.engine().gpu().device_pool().take(buffer->size_in_bytes());
    buffer->device = reinterpret_cast<std::uintptr_t>(block);
    buffer->device_interface = interface;
  });
}

int calotype_halide_device_free(void* user_context, halide_buffer_t* buffer) {
  call_of(user_context).engine().gpu().device_pool().give_back(device_pointer(buffer));
  buffer->device = 0;
  buffer->device_interface = nullptr;
  return halide_error_code_success;
}

void calotype_halide_device_free_as_destructor(void* user_context, void* buffer) {
  calotype_halide_device_free(user_context, static_cast<halide_buffer_t*>(buffer));
}

int calotype_halide_copy_to_device(void* user_context, halide_buffer_t* buffer,
                                   const halide_device_interface_t* interface) {
  if (buffer->host == nullptr)
    return calotype_halide_device_malloc(user_context, buffer, interface);
  calotype_halide_error(user_context, "a CUDA kernel was given host memory");
  return halide_error_code_copy_to_device_failed;
}

int calotype_halide_copy_to_host(void* user_context, halide_buffer_t* buffer) {
  if (buffer->device == 0) return halide_error_code_success;
  calotype_halide_error(user_context, "a stage on the CPU was given device memory");
  return halide_error_code_copy_to_host_failed;
}

// The module comes from the kernel table, already assembled, so the PTX passed here is not needed.
int calotype_halide_cuda_initialize_kernels(void* /*user_context*/, void** /*state*/,
                                            const char* /*ptx*/, int /*size*/) {
  return halide_error_code_success;
}

void calotype_halide_cuda_finalize_kernels(void* /*user_context*/, void* /*state*/) {}

int calotype_halide_cuda_run(void* user_context, void* /*state*/, const char* entry, int blocks_x,
                             int blocks_y, int blocks_z, int threads_x, int threads_y,
                             int threads_z, int shared_bytes, const std::size_t* sizes,
                             void** arguments, const std::int8_t* is_buffer) {
  return guarded(user_context, [&](KernelCall& call) {
    thread_local std::vector<void*> addresses;
    addresses.clear();
    for (int i = 0; sizes[i] != 0; ++i) {
      addresses.push_back(is_buffer[i] != 0 ? &static_cast<halide_buffer_t*>(arguments[i])->device
                                            : arguments[i]);
    }
    call.engine().gpu().launch({call.fatbin(),
                                entry,
                                {blocks_x, blocks_y, blocks_z},
                                {threads_x, threads_y, threads_z},
                                shared_bytes,
                                addresses.data()});
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace calotype
