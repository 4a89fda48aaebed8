# The build-time side: schedule files, and the driver that every kernel's generator links.

calotype_add_library(schedule
  SOURCES schedule/process.cpp schedule/schedule.cpp schedule/schedule_file.cpp
          ${PROJECT_SOURCE_DIR}/runtime/formatting.cpp
  USES nlohmann_json::nlohmann_json)

get_target_property(halide_library Halide::Halide LOCATION)
cmake_path(GET halide_library PARENT_PATH halide_libraries)
list(JOIN CALOTYPE_CUDA_MACHINE_CODE "," machine_code)
configure_file(driver/tools.hpp.in ${PROJECT_BINARY_DIR}/include/generators/driver/tools.hpp)

# Generators only build expression trees, so compile time matters and run time does not.
add_library(calotype_generator_tools STATIC driver/object_code.cpp driver/target.cpp)
target_link_libraries(calotype_generator_tools
  PUBLIC calotype_internal calotype_schedule Halide::Halide)
target_compile_options(calotype_generator_tools PUBLIC -O0)
target_precompile_headers(calotype_generator_tools PRIVATE <Halide.h> <fmt/format.h>)

add_library(calotype_generator_driver STATIC
  driver/c_interface.cpp driver/compiler.cpp driver/main.cpp driver/table_entry.cpp)
target_link_libraries(calotype_generator_driver PUBLIC calotype_generator_tools)

add_executable(calotype_generate_runtime driver/runtime_main.cpp)
target_link_libraries(calotype_generate_runtime PRIVATE calotype_generator_tools)

foreach(target IN ITEMS calotype_generator_driver calotype_generate_runtime)
  calotype_share_generator_header(${target})
endforeach()
