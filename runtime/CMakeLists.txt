set(halide_runtime ${PROJECT_BINARY_DIR}/kernels/halide_runtime.o)
add_custom_command(
  OUTPUT ${halide_runtime}
  COMMAND calotype_generate_runtime ${halide_runtime}
  DEPENDS calotype_generate_runtime
  COMMENT "Generating Halide's runtime"
  VERBATIM)

calotype_add_library(runtime
  SOURCES array.cpp c_context.cpp context.cpp engine.cpp formatting.cpp generated_kernel.cpp
          halide_hooks.cpp kernel_clock.cpp memory_pool.cpp option.cpp pack.cpp profile.cpp thread_pool.cpp
          fft/fft.cpp
          ${halide_runtime}
  CUDA cuda/check.cpp cuda/cufft.cpp cuda/cuda_gpu.cpp cuda/driver_context.cpp cuda/launcher.cpp cuda/pack.cu
  LINKS pthread dl rt)
calotype_add_ducc(calotype_runtime fft/ducc_pass.cpp)
set_source_files_properties(context.cpp PROPERTIES
  COMPILE_DEFINITIONS CALOTYPE_VERSION="${PROJECT_VERSION}")

if(CALOTYPE_HAS_CUDA)
  # The package brings its own copy, so that an app needs no CUDA toolkit.
  target_link_libraries(calotype_runtime PRIVATE
    $<BUILD_INTERFACE:CUDA::cudart_static> $<INSTALL_INTERFACE:Calotype::cudart>)
else()
  target_sources(calotype_runtime PRIVATE no_gpu.cpp)
endif()
