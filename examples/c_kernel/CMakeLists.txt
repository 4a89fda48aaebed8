cmake_minimum_required(VERSION 3.20)
project(c_kernel LANGUAGES C)

find_package(Calotype REQUIRED COMPONENTS kernels)

add_executable(c_kernel main.c)
target_link_libraries(c_kernel PRIVATE Calotype::kernels)
