find_package(GTest REQUIRED)
find_path(CALOTYPE_RAPIDCHECK_INCLUDE rapidcheck.h REQUIRED)
find_library(CALOTYPE_RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

# One program, so that a single file carries every test to a machine with a GPU.
file(GLOB test_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER test_sources EXCLUDE REGEX "/package/[^/]*$")
add_executable(calotype_tests ${test_sources})
if(CALOTYPE_HAS_CUDA)
  target_include_directories(calotype_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
target_include_directories(calotype_tests SYSTEM PRIVATE ${CALOTYPE_RAPIDCHECK_INCLUDE})
target_link_libraries(calotype_tests PRIVATE
  calotype calotype_cli calotype_internal calotype_kernels Eigen3::Eigen nlohmann_json::nlohmann_json
  GTest::gmock GTest::gtest_main ${CALOTYPE_RAPIDCHECK_LIBRARY})
add_dependencies(calotype_tests calotype_program)  # tests/cli runs it.
target_link_options(calotype_tests PRIVATE -static-libstdc++ -static-libgcc)
# The library does the heavy work; the tests' own code only needs to compile quickly.
target_compile_options(calotype_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
target_precompile_headers(calotype_tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:<gmock/gmock.h$<ANGLE-R>>"
  "$<$<COMPILE_LANGUAGE:CXX>:<fmt/format.h$<ANGLE-R>>")

gtest_discover_tests(calotype_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_subdirectory(python)

foreach(profile IN LISTS CALOTYPE_CPU_PROFILES)
  get_property(twins GLOBAL PROPERTY CALOTYPE_TWINS_${profile})
  add_test(NAME Twins.ShareNoFunctionWithOtherProfiles/${profile}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${twins}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/twin_symbols.cmake)
endforeach()

add_subdirectory(docs)

# Apps that link Calotype. A sanitized library would need the apps sanitized too.
if(CALOTYPE_INSTALL AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)
  set(tools "PATH=path_list_prepend:${cmake_folder};CALOTYPE_CACHE=set:${CALOTYPE_CACHE}")
  set(cases unpack opencv_edges c_kernel pkg_config every_pipeline)
  if(CALOTYPE_HAS_CUDA)
    list(APPEND cases cuda_stream)
  endif()
  foreach(case IN LISTS cases)
    add_test(NAME Package.${case}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/installed.sh ${case} ${PROJECT_SOURCE_DIR}
              ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/package ${opencv} ${CMAKE_CUDA_COMPILER})
    set(role FIXTURES_REQUIRED)
    if(case STREQUAL unpack)
      set(role FIXTURES_SETUP)
    endif()
    set_tests_properties(Package.${case} PROPERTIES ${role} package ENVIRONMENT_MODIFICATION "${tools}")
  endforeach()
  add_test(NAME Package.subproject
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/subproject.sh ${PROJECT_SOURCE_DIR}
            ${CMAKE_CURRENT_BINARY_DIR}/subproject)
  set_tests_properties(Package.subproject PROPERTIES ENVIRONMENT_MODIFICATION "${tools}")
endif()
