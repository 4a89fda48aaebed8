cmake_minimum_required(VERSION 3.20)
project(opencv_edges LANGUAGES CXX)

find_package(Calotype REQUIRED COMPONENTS edges)
find_package(OpenCV REQUIRED COMPONENTS core imgcodecs)

add_executable(opencv_edges main.cpp)
target_link_libraries(opencv_edges PRIVATE Calotype::edges ${OpenCV_LIBS})
