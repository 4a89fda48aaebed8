# Compilers, flags and the profiles that this build has.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-fno-math-errno;-fno-semantic-interposition>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${CALOTYPE_WERROR}>>:-Werror>")

# These flags and the generators' targets (generators/driver/target.cpp) must ask for no more than
# best_cpu_profile() checks (runtime/profile.cpp).
set(CALOTYPE_CPU_PROFILES generic)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND CALOTYPE_CPU_PROFILES avx2 avx512)
  set(CALOTYPE_FLAGS_generic -march=x86-64-v2)
  set(CALOTYPE_FLAGS_avx2 -march=x86-64-v3)
  set(CALOTYPE_FLAGS_avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()
set(CALOTYPE_PROFILES ${CALOTYPE_CPU_PROFILES})

set(CALOTYPE_HAS_CUDA OFF)
if(CALOTYPE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
    if(nvcc_banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.8)
      set(CALOTYPE_HAS_CUDA ON)
    else()
      message(WARNING "${CMAKE_CUDA_COMPILER} is not nvcc 12.8 or later: building for the CPU alone")
    endif()
  endif()
endif()

if(CALOTYPE_HAS_CUDA)
  # Machine code for the H100, and PTX that the driver compiles for any other card from Turing on.
  set(CALOTYPE_CUDA_MACHINE_CODE 90 CACHE STRING "Compute capabilities to embed machine code for")
  list(TRANSFORM CALOTYPE_CUDA_MACHINE_CODE APPEND -real OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 75-virtual)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # The runtime library names it, so that apps inherit it.
  enable_language(CUDA)
  find_package(CUDAToolkit 12.8 REQUIRED)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
  list(APPEND CALOTYPE_PROFILES cuda)
endif()
message(STATUS "Calotype profiles: ${CALOTYPE_PROFILES}")
