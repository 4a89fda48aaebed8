// cuFFT is some 300 MB, so it is opened at first use, and only a transform needs it.
#include <cufft.h>
#include <dlfcn.h>

#include "runtime/fail.hpp"
#include "runtime/fft/fft.hpp"

namespace calotype {
namespace {

void* open_library() {
  const std::string name = fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_LAZY);
  if (library == nullptr) library = dlopen(("/usr/local/cuda/lib64/" + name).c_str(), RTLD_LAZY);
  if (library == nullptr) {
    fail(Error::Kind::device,
         "this pipeline needs cuFFT on a GPU, but {} is not on the library path", name);
  }
  return library;
}

template <class Function, class... Arguments>
void call(const char* name, Arguments... arguments) {
  static void* const library = open_library();
  const cufftResult status = reinterpret_cast<Function*>(dlsym(library, name))(arguments...);
  if (status == CUFFT_SUCCESS) return;
  fail(status == CUFFT_ALLOC_FAILED ? Error::Kind::out_of_memory : Error::Kind::device,
       "{} failed with status {}", name, static_cast<int>(status));
}

#define CALOTYPE_CUFFT(function, ...) call<decltype(function)>(#function, __VA_ARGS__)

/// One direction. Its work area comes from the engine's pool, for each transform.
class Plan {
 public:
  Plan(Engine& engine, int rows, int columns, cufftType type) : engine_(engine) {
    CALOTYPE_CUFFT(cufftCreate, &handle_);
    owner_ = {&handle_, [&engine](const cufftHandle* handle) {
                try {
                  const Engine::Scope scope(engine);
                  CALOTYPE_CUFFT(cufftDestroy, *handle);
                } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the device is gone
                }
              }};
    CALOTYPE_CUFFT(cufftSetAutoAllocation, handle_, 0);
    CALOTYPE_CUFFT(cufftMakePlan2d, handle_, rows, columns, type, &work_bytes_);
    CALOTYPE_CUFFT(cufftSetStream, handle_, engine.gpu().stream());
  }

  cufftHandle handle() const { return handle_; }
  [[nodiscard]] Array lend_work_area() const {
    Array area = engine_.allocate(DType::u8, {static_cast<std::int64_t>(work_bytes_) + 1});
    CALOTYPE_CUFFT(cufftSetWorkArea, handle_, area.data());
    return area;
  }

 private:
  Engine& engine_;
  cufftHandle handle_ = 0;
  std::size_t work_bytes_ = 0;
  std::shared_ptr<cufftHandle> owner_;
};

class GpuFft final : public Fft {
 public:
  GpuFft(Engine& engine, int rows, int columns) : engine_(engine), rows_(rows), columns_(columns) {}

  void forward(const View& plane, std::int64_t /*filled_rows*/, const View& spectrum) override {
    if (!forward_) forward_ = std::make_unique<Plan>(engine_, rows_, columns_, CUFFT_R2C);
    const Array area = forward_->lend_work_area();
    CALOTYPE_CUFFT(cufftExecR2C, forward_->handle(), plane.pointer<float>(),
                   static_cast<cufftComplex*>(spectrum.data()));
  }

  void inverse(const View& spectrum, std::int64_t /*begin*/, std::int64_t /*end*/,
               const View& plane) override {
    if (!inverse_) inverse_ = std::make_unique<Plan>(engine_, rows_, columns_, CUFFT_C2R);
    const Array area = inverse_->lend_work_area();
    CALOTYPE_CUFFT(cufftExecC2R, inverse_->handle(), static_cast<cufftComplex*>(spectrum.data()),
                   plane.pointer<float>());
  }

 private:
  Engine& engine_;
  int rows_;
  int columns_;
  std::unique_ptr<Plan> forward_;
  std::unique_ptr<Plan> inverse_;
};

}  // namespace

std::unique_ptr<Fft> make_gpu_fft(Engine& engine, std::int64_t rows, std::int64_t columns) {
  return std::make_unique<GpuFft>(engine, static_cast<int>(rows), static_cast<int>(columns));
}

}  // namespace calotype
