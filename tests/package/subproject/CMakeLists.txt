# An app that builds Calotype as a part of itself: from a folder, or with -DREPOSITORY= from git.
cmake_minimum_required(VERSION 3.28)
project(app LANGUAGES C CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Calotype GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(Calotype)
else()
  add_subdirectory(../../.. calotype)
endif()

add_executable(app ../own_halide.cpp)
target_link_libraries(app PRIVATE Calotype::calotype)
add_executable(c_kernel ../../../examples/c_kernel/main.c)
target_link_libraries(c_kernel PRIVATE Calotype::kernels)
