include(${nanobind}/nanobind/cmake/nanobind-config.cmake)

# The project's warnings are not for nanobind's own sources, and -O3 only slows their build.
nanobind_build_library(nanobind-static AS_SYSINCLUDE)
target_compile_options(nanobind-static PRIVATE -w $<$<CONFIG:Release>:-O1>)

nanobind_add_module(calotype_python NB_DOMAIN calotype NB_SUPPRESS_WARNINGS NOMINSIZE
  call.cpp clean.cpp convolve.cpp dic.cpp edges.cpp gpu_stream.cpp interpreter_exit.cpp
  lines.cpp module.cpp)
target_compile_options(calotype_python PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(calotype_python PRIVATE calotype calotype_io calotype_internal)
target_include_directories(calotype_python SYSTEM PRIVATE
  ${CALOTYPE_DLPACK_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
# Other modules bring their own CUDA, OpenCV and C++ runtimes, and must not meet ours.
target_link_options(calotype_python PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# With build/python on PYTHONPATH, the package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/calotype)
set_target_properties(calotype_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS calotype/*.py calotype/*.pyi calotype/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS calotype_python LIBRARY DESTINATION calotype COMPONENT python)
  install(TARGETS calotype_program RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
