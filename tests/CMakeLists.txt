find_package(GTest REQUIRED)
find_path(CALOTYPE_RAPIDCHECK_INCLUDE rapidcheck.h REQUIRED)
find_library(CALOTYPE_RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

# One program, so that a single file carries every test to a machine with a GPU.
file(GLOB test_sources CONFIGURE_DEPENDS */*.cpp)
add_executable(calotype_tests ${test_sources})
target_include_directories(calotype_tests SYSTEM PRIVATE ${CALOTYPE_RAPIDCHECK_INCLUDE})
target_link_libraries(calotype_tests PRIVATE
  calotype calotype_cli calotype_internal calotype_scenes calotype_schedule nlohmann_json::nlohmann_json
  GTest::gmock GTest::gtest_main ${CALOTYPE_RAPIDCHECK_LIBRARY})
add_dependencies(calotype_tests calotype_program)  # tests/cli runs it.
target_link_options(calotype_tests PRIVATE -static-libstdc++ -static-libgcc)
# The library does the heavy work; the tests' own code only needs to compile quickly.
target_compile_options(calotype_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
target_precompile_headers(calotype_tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:<gmock/gmock.h$<ANGLE-R>>"
  "$<$<COMPILE_LANGUAGE:CXX>:<fmt/format.h$<ANGLE-R>>")

gtest_discover_tests(calotype_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

foreach(profile IN LISTS CALOTYPE_CPU_PROFILES)
  get_property(twins GLOBAL PROPERTY CALOTYPE_TWINS_${profile})
  add_test(NAME Twins.ShareNoFunctionWithOtherProfiles/${profile}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${twins}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/twin_symbols.cmake)
endforeach()
