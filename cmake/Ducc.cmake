# The BSD-licensed FFT of ducc, from its source package. Its vector width is fixed at compile time.

set(ducc_version 0.39.1)
calotype_unpack_package(${CALOTYPE_CACHE}/ducc0-${ducc_version} REQUIREMENT ducc0==${ducc_version}
  SHA256 38eda188733d43c3602726e28bc9928d3117cdc23b5c1e7d89fdc26004a1d847
  PIP_ARGS --no-binary=ducc0)

# calotype_add_ducc(<library> <source>)
# Compiles <source> with ducc once per CPU profile. All symbols but calotype_ducc_* are then made
# local, so that no template built for a wide profile can be linked in place of another's.
function(calotype_add_ducc library source)
  set(effort -O3)
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set(effort -O1 -fno-sanitize=undefined)  # Else it takes many minutes to compile.
  endif()
  foreach(profile IN LISTS CALOTYPE_CPU_PROFILES)
    set(target calotype_ducc_${profile})
    add_library(${target} OBJECT ${source})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/fft)
    target_include_directories(${target} SYSTEM PRIVATE
      ${CALOTYPE_CACHE}/ducc0-${ducc_version}/ducc0-${ducc_version}/src)
    target_compile_definitions(${target} PRIVATE
      CALOTYPE_DUCC_ENTRY=${target} DUCC0_CUSTOM_LOWLEVEL_THREADING)
    target_compile_options(${target} PRIVATE ${effort} -ffp-contract=fast ${CALOTYPE_FLAGS_${profile}}
      $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${object} $<TARGET_OBJECTS:${target}>
      COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=${target} ${object}
      DEPENDS ${target} $<TARGET_OBJECTS:${target}>
      VERBATIM)
    target_sources(${library} PRIVATE ${object})
  endforeach()
endfunction()
