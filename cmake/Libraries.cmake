# What the project's own sources compile against, and apps never see.
add_library(calotype_internal INTERFACE)
target_include_directories(calotype_internal INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/host/include ${PROJECT_BINARY_DIR}/include)
target_link_libraries(calotype_internal INTERFACE Halide::Runtime)
# runtime/formatting.cpp compiles fmt 9 once, in a namespace that no app's own fmt has.
if(fmt_VERSION VERSION_LESS 10)
  target_include_directories(calotype_internal SYSTEM INTERFACE
    $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(calotype_internal INTERFACE v9=calotype_v9)
else()
  target_link_libraries(calotype_internal INTERFACE fmt::fmt-header-only)
endif()
target_compile_definitions(calotype_internal INTERFACE
  CALOTYPE_HAS_CUDA=$<BOOL:${CALOTYPE_HAS_CUDA}>)

find_path(CALOTYPE_HIGHWAY_INCLUDE hwy/highway.h REQUIRED)

# calotype_add_library(<name> SOURCES ... [TWINS ...] [CUDA ...] [KERNELS ...] [LINKS ...]
#                      [USES ...])
#
# Makes the static library calotype_<name>, also known as Calotype::<name>.
#   TWINS    sources compiled once per CPU profile (see runtime/profile.hpp)
#   CUDA     sources left out of a build without CUDA
#   KERNELS  files under generators/, without ".cpp" (see Kernels.cmake)
#   LINKS    libraries that its users link too
#   USES     header-only libraries that it needs to compile
function(calotype_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TWINS;CUDA;KERNELS;LINKS;USES")
  set(library calotype_${name})
  add_library(${library} STATIC ${arg_SOURCES})
  add_library(Calotype::${name} ALIAS ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${library} PUBLIC ${arg_LINKS})
  foreach(used IN ITEMS calotype_internal ${arg_USES})
    target_link_libraries(${library} PRIVATE $<BUILD_LOCAL_INTERFACE:${used}>)
  endforeach()

  if(CALOTYPE_HAS_CUDA)
    target_sources(${library} PRIVATE ${arg_CUDA})
  endif()

  if(arg_TWINS)
    foreach(profile IN LISTS CALOTYPE_CPU_PROFILES)
      set(twins ${library}_twins_${profile})
      add_library(${twins} OBJECT ${arg_TWINS})
      target_link_libraries(${twins} PRIVATE calotype_internal)
      target_include_directories(${twins} SYSTEM PRIVATE ${CALOTYPE_HIGHWAY_INCLUDE})
      target_compile_definitions(${twins} PRIVATE CALOTYPE_TWIN_PROFILE=${profile}
        HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES)
      # Optimised in every build type: a helper left out of line could be linked in place of a
      # narrower profile's. tests/twin_symbols.cmake checks that there is none.
      target_compile_options(${twins} PRIVATE -O3 -ffp-contract=fast ${CALOTYPE_FLAGS_${profile}})
      target_sources(${library} PRIVATE $<TARGET_OBJECTS:${twins}>)
      set_property(GLOBAL APPEND PROPERTY CALOTYPE_TWINS_${profile} $<TARGET_OBJECTS:${twins}>)
    endforeach()
  endif()

  if(arg_KERNELS)
    foreach(path IN LISTS arg_KERNELS)
      calotype_add_kernel(${library} ${path})
    endforeach()
    calotype_add_kernel_table(${library} ${name} ${arg_KERNELS})
  endif()
endfunction()
