# Halide 21, needed at build time only: an installed one, or else the makers' wheel.

find_package(Halide 21 QUIET)
if(NOT Halide_FOUND)
  set(wheel ${CALOTYPE_CACHE}/halide-21.0.0)
  if(CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(pin SHA256 3686c2b4c9aed1e26e1e55631608b2c4a4c3fe2d4386505ba1921859adb683ab)
  endif()
  # Only the wheel's C++ side is used, so one Python version's wheel serves everyone.
  calotype_unpack_package(${wheel} REQUIREMENT halide==21.0.0 ${pin}
    PIP_ARGS --only-binary=:all: --python-version 3.11
             --platform manylinux_2_28_${CMAKE_HOST_SYSTEM_PROCESSOR})
  set(HalideHelpers_DIR ${wheel}/halide/lib64/cmake/HalideHelpers)
  find_package(Halide 21 REQUIRED PATHS ${wheel}/halide/lib64/cmake/Halide NO_DEFAULT_PATH)
endif()
