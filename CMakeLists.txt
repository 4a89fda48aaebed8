cmake_minimum_required(VERSION 3.28)
project(Calotype VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Scientific imaging pipelines for CPUs and CUDA")

set(CALOTYPE_PIPELINES edges convolve)

option(CALOTYPE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(CALOTYPE_PROGRAM "Build the calotype program and its file formats" ${PROJECT_IS_TOP_LEVEL})
option(CALOTYPE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CALOTYPE_INSTALL "Add install rules and the CPack archive" ${PROJECT_IS_TOP_LEVEL})
option(CALOTYPE_WERROR "Treat compiler warnings as errors" OFF)
set(CALOTYPE_SCHEDULES "" CACHE PATH "A folder of <profile>/<kernel>.json files laid over schedules/")

include(cmake/Toolchain.cmake)
include(cmake/Downloads.cmake)
include(cmake/Halide.cmake)
include(cmake/Kernels.cmake)
include(cmake/Libraries.cmake)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
add_subdirectory(generators)
add_subdirectory(runtime)
add_subdirectory(host/common)

add_library(calotype INTERFACE)
add_library(Calotype::calotype ALIAS calotype)
foreach(pipeline IN LISTS CALOTYPE_PIPELINES)
  add_subdirectory(host/${pipeline})
  target_link_libraries(calotype INTERFACE calotype_${pipeline})
endforeach()

calotype_check_schedule_overlay()
include(cmake/Package.cmake)

if(CALOTYPE_PROGRAM OR CALOTYPE_TESTS)
  include(cmake/OpenCV.cmake)
  include(cmake/Cfitsio.cmake)
  add_subdirectory(host/scenes)
  add_subdirectory(host/io)
  add_subdirectory(host/tune)
  add_subdirectory(host/cli)
endif()

if(CALOTYPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
