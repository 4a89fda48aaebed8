# Pinned downloads through pip, kept in a cache that every build tree shares.

if(DEFINED ENV{CALOTYPE_CACHE})
  set(default_cache $ENV{CALOTYPE_CACHE})
elseif(DEFINED ENV{XDG_CACHE_HOME})
  set(default_cache $ENV{XDG_CACHE_HOME}/calotype)
elseif(DEFINED ENV{HOME})
  set(default_cache $ENV{HOME}/.cache/calotype)
else()
  set(default_cache ${PROJECT_BINARY_DIR}/cache)
endif()
set(CALOTYPE_CACHE ${default_cache} CACHE PATH "Where downloaded and built dependencies are kept")

# calotype_unpack_package(<folder> REQUIREMENT <name==version> [SHA256 <hash>] [PIP_ARGS ...]
#                         [CONSTRAINTS ...])
# Unpacks a wheel or a source package into <folder>, unless that is there already. The folder
# appears only when it is whole.
function(calotype_unpack_package folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "REQUIREMENT;SHA256" "PIP_ARGS;CONSTRAINTS")
  file(LOCK ${folder}.lock GUARD FUNCTION)
  if(EXISTS ${folder})
    return()
  endif()
  message(STATUS "Downloading ${arg_REQUIREMENT}")
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set(scratch ${folder}.partial)
  file(REMOVE_RECURSE ${scratch})
  list(JOIN arg_CONSTRAINTS "\n" constraints)
  file(WRITE ${scratch}/constraints.txt "${constraints}\n")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env PIP_CONSTRAINT=${scratch}/constraints.txt
            PIP_BUILD_CONSTRAINT=${scratch}/constraints.txt
            ${Python3_EXECUTABLE} -m pip download --quiet --no-deps --dest ${scratch}/download
            ${arg_PIP_ARGS} ${arg_REQUIREMENT}
    COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB archive ${scratch}/download/*)
  file(SHA256 ${archive} hash)
  if(arg_SHA256 AND NOT hash STREQUAL arg_SHA256)
    message(FATAL_ERROR "${archive} has the SHA-256 ${hash}, not ${arg_SHA256}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch}/unpacked)
  file(RENAME ${scratch}/unpacked ${folder})
  file(REMOVE_RECURSE ${scratch})
endfunction()

# calotype_build_dependency(<name> <source> <scratch> [SETTINGS ...])
# Builds a CMake project in <scratch>/build, and installs it into <scratch>/install.
function(calotype_build_dependency name source scratch)
  message(STATUS "Building ${name}, once; the log is ${scratch}/build.log")
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -S ${source} -B ${scratch}/build -G ${CMAKE_GENERATOR}
            -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
            -DCMAKE_INSTALL_PREFIX=${scratch}/install ${ARGN}
    OUTPUT_FILE ${scratch}/configure.log ERROR_FILE ${scratch}/configure.log
    COMMAND_ERROR_IS_FATAL ANY)
  execute_process(
    COMMAND ${CMAKE_COMMAND} --build ${scratch}/build --target install --parallel ${cores}
    OUTPUT_FILE ${scratch}/build.log ERROR_FILE ${scratch}/build.log COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# calotype_cached_build(<variable> <name> <recipe> <builder>)
# Sets <variable> to the cache's folder for this name and recipe. If it is not there yet,
# <builder>(<scratch>) must fill <scratch>/install; the folder appears only when it is whole.
function(calotype_cached_build variable name recipe builder)
  string(MD5 digest "${recipe}")
  string(SUBSTRING ${digest} 0 8 digest)
  set(prefix ${CALOTYPE_CACHE}/${name}-${digest})
  set(${variable} ${prefix} PARENT_SCOPE)
  file(LOCK ${prefix}.lock GUARD FUNCTION)
  if(NOT EXISTS ${prefix})
    file(REMOVE_RECURSE ${prefix}.partial)
    cmake_language(CALL ${builder} ${prefix}.partial)
    file(RENAME ${prefix}.partial/install ${prefix})
    file(REMOVE_RECURSE ${prefix}.partial)
  endif()
endfunction()
