# The Python module, where it can be built: Python's headers, and nanobind from its wheel.

option(CALOTYPE_PYTHON "Build the Python module if Python's headers are found" ${PROJECT_IS_TOP_LEVEL})
# A sanitized module would need a sanitized interpreter.
if(NOT CALOTYPE_PYTHON OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
find_path(CALOTYPE_DLPACK_INCLUDE dlpack/dlpack.h)
if(NOT Python_FOUND OR NOT CALOTYPE_DLPACK_INCLUDE)
  set(needs "needs the headers of Python 3.11 or later and of DLPack (python3-dev, libdlpack-dev)")
  if(SKBUILD)
    message(FATAL_ERROR "The Python module ${needs}")
  endif()
  message(STATUS "Skipping the Python module, which ${needs}")
  return()
endif()

set(nanobind ${CALOTYPE_CACHE}/nanobind-3.1.0)
calotype_unpack_package(${nanobind} REQUIREMENT nanobind==3.1.0
  SHA256 96984dbe8154ffb86e653b1b60aaeed6985c710c5e75ad0279eb87943c66292d
  PIP_ARGS --only-binary=:all:)
add_subdirectory(host/python)
