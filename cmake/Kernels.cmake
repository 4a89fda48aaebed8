# From a generator and its schedule files to object code for every profile.

# Halide.h takes longer to compile than any generator, so all share one precompiled copy.
function(calotype_share_generator_header target)
  target_precompile_headers(${target} REUSE_FROM calotype_generator_tools)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/calotype)
  target_compile_options(${target} PRIVATE -fPIC)  # As the header was; executables get -fPIE.
endfunction()

# calotype_add_kernel(<library> <folder>/<name>)
#
# Builds generators/<folder>/<name>.cpp into a program, runs it once per profile on
# schedules/<profile>/<folder>_<name>.json, and adds the results to <library>. One program per
# kernel and one run per profile keep a rebuild down to what an edit touched. A hand-written kernel
# goes the same way: its file declares only knobs, and its object is empty.
function(calotype_add_kernel library path)
  string(REPLACE "/" "_" kernel ${path})
  set(generator calotype_generate_${kernel})
  set(source ${PROJECT_SOURCE_DIR}/generators/${path}.cpp)
  add_executable(${generator} ${source})
  target_link_libraries(${generator} PRIVATE calotype_generator_driver)
  calotype_share_generator_header(${generator})
  set_target_properties(${generator} PROPERTIES OUTPUT_NAME ${kernel})

  foreach(profile IN LISTS CALOTYPE_PROFILES)
    set(schedules ${PROJECT_SOURCE_DIR}/schedules/${profile}/${kernel}.json)
    if(CALOTYPE_SCHEDULES)
      # A glob, so that adding or removing the file reconfigures.
      file(GLOB overlay CONFIGURE_DEPENDS ${CALOTYPE_SCHEDULES}/${profile}/${kernel}.json)
      list(APPEND schedules ${overlay})
    endif()
    set(stem ${PROJECT_BINARY_DIR}/kernels/${profile}/${kernel})
    add_custom_command(
      OUTPUT ${stem}.o ${stem}.cpp
      COMMAND ${generator} build ${profile} ${stem} ${schedules}
      DEPENDS ${generator} ${schedules}
      COMMENT "Generating ${kernel} for ${profile}"
      VERBATIM)
    target_sources(${library} PRIVATE ${stem}.o ${stem}.cpp)
    add_custom_target(calotype_show_${kernel}_${profile}
      COMMAND ${generator} show ${profile} ${PROJECT_BINARY_DIR}/statements/${profile}/${kernel}
              ${schedules}
      VERBATIM)
  endforeach()

  set(header ${PROJECT_BINARY_DIR}/include/calotype/kernels/${kernel}.h)
  set(functions ${PROJECT_BINARY_DIR}/kernels/c/${kernel}.cpp)
  add_custom_command(
    OUTPUT ${header} ${functions}
    COMMAND ${generator} interface ${header} ${functions}
    DEPENDS ${generator}
    COMMENT "Generating the C interface of ${kernel}"
    VERBATIM)
  target_sources(${library} PRIVATE ${functions})
  set_property(GLOBAL APPEND PROPERTY CALOTYPE_KERNELS ${kernel})
endfunction()

# A file that nothing reads is as much a mistake as a misspelt knob.
function(calotype_check_schedule_overlay)
  if(NOT CALOTYPE_SCHEDULES)
    return()
  endif()
  get_property(kernels GLOBAL PROPERTY CALOTYPE_KERNELS)
  list(JOIN kernels "|" names)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CALOTYPE_SCHEDULES}
    ${CALOTYPE_SCHEDULES}/*.json ${CALOTYPE_SCHEDULES}/*/*.json)
  if(NOT IS_DIRECTORY ${CALOTYPE_SCHEDULES})
    message(FATAL_ERROR "CALOTYPE_SCHEDULES is ${CALOTYPE_SCHEDULES}, which is not a folder")
  endif()
  foreach(file IN LISTS files)
    if(NOT file MATCHES "^(generic|avx2|avx512|cuda)/(${names})\\.json$")
      list(JOIN kernels ", " names)
      message(FATAL_ERROR "${CALOTYPE_SCHEDULES}/${file} is not <profile>/<kernel>.json. The profiles "
        "are generic, avx2, avx512 and cuda, and the kernels are ${names}.")
    endif()
  endforeach()
endfunction()

# calotype_add_kernel_table(<library> <name> <kernel path>...)
#
# Writes "kernels/<name>.hpp", which declares each kernel in calotype::kernels, and the list of them
# all as calotype::kernels::<name>.
function(calotype_add_kernel_table library name)
  foreach(path IN LISTS ARGN)
    string(REPLACE "/" "_" kernel ${path})
    set(builds "")
    foreach(profile IN ITEMS generic avx2 avx512 cuda)
      if(profile IN_LIST CALOTYPE_PROFILES)
        string(APPEND definitions "extern \"C\" const KernelBuild calotype_${kernel}_${profile};\n")
        string(APPEND builds "&calotype_${kernel}_${profile}, ")
      else()
        string(APPEND builds "nullptr, ")
      endif()
    endforeach()
    string(APPEND declarations "extern const Kernel ${kernel};\n")
    string(APPEND definitions "const Kernel ${kernel}{\"${kernel}\", {${builds}}};\n")
    string(APPEND addresses "&${kernel}, ")
  endforeach()
  set(stem ${PROJECT_BINARY_DIR}/include/kernels/${name})
  file(CONFIGURE OUTPUT ${stem}.hpp CONTENT [[
#pragma once
#include "runtime/kernel_table.hpp"
namespace calotype::kernels {
${declarations}extern const std::span<const Kernel* const> ${name};
}
]])
  file(CONFIGURE OUTPUT ${stem}.cpp CONTENT [[
#include "kernels/${name}.hpp"
namespace calotype::kernels {
${definitions}constexpr std::array list{${addresses}};
const std::span<const Kernel* const> ${name} = list;
}
]])
  target_sources(${library} PRIVATE ${stem}.cpp)
endfunction()
