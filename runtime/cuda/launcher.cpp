#include "runtime/cuda/launcher.hpp"

#include <mutex>

#include "runtime/cuda/check.hpp"

namespace calotype {
namespace {

/// A library serves every device and context, so each is loaded once and kept until the exit.
cudaLibrary_t library_of(const void* fatbin) {
  static std::mutex mutex;
  static std::map<const void*, cudaLibrary_t> libraries;
  const std::scoped_lock lock(mutex);
  cudaLibrary_t& library = libraries[fatbin];
  if (library == nullptr) {
    check_cuda(cudaLibraryLoadData(&library, fatbin, nullptr, nullptr, 0, nullptr, nullptr, 0),
               "loading a generated kernel");
  }
  return library;
}

dim3 to_dim3(const std::array<int, 3>& extents) { return dim3(extents[0], extents[1], extents[2]); }

}  // namespace

void Launcher::launch(const Gpu::Launch& launch, cudaStream_t stream) {
  cudaKernel_t& kernel = kernels_[{launch.fatbin, launch.entry}];
  if (kernel == nullptr) kernel = load(launch);
  check_cuda(cudaLaunchKernel(kernel, to_dim3(launch.blocks), to_dim3(launch.threads),
                              launch.arguments, launch.shared_bytes, stream),
             launch.entry);
}

cudaKernel_t Launcher::load(const Gpu::Launch& launch) const {
  cudaKernel_t kernel = nullptr;
  check_cuda(cudaLibraryGetKernel(&kernel, library_of(launch.fatbin), launch.entry), launch.entry);
  int most_shared = 0;
  check_cuda(cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device_),
             "reading the shared memory limit");
  check_cuda(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                             most_shared, device_),
             launch.entry);
  return kernel;
}

}  // namespace calotype
