cmake_minimum_required(VERSION 3.25)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75)
endif()
project(cuda_stream LANGUAGES CXX CUDA)

find_package(Calotype REQUIRED COMPONENTS edges)

add_executable(cuda_stream main.cu)
target_compile_features(cuda_stream PRIVATE cuda_std_20)
target_link_libraries(cuda_stream PRIVATE Calotype::edges)
