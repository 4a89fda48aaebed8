# What apps link: the raw kernels' target, and the installed, relocatable package.

set(libraries ${CALOTYPE_PIPELINES} common runtime)  # Each before those that it needs.
list(TRANSFORM libraries PREPEND calotype_ OUTPUT_VARIABLE library_targets)

# The C headers use halide_buffer_t, so a copy of Halide's header goes with them.
get_target_property(halide_headers Halide::Runtime HEADER_DIRS)
set(kernel_headers ${PROJECT_BINARY_DIR}/include/calotype/kernels)
configure_file(${halide_headers}/HalideRuntime.h ${kernel_headers}/HalideRuntime.h COPYONLY)

add_library(calotype_kernels INTERFACE)
add_library(Calotype::kernels ALIAS calotype_kernels)
set_target_properties(calotype_kernels PROPERTIES EXPORT_NAME kernels)
target_include_directories(calotype_kernels INTERFACE $<INSTALL_INTERFACE:include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_include_directories(calotype_kernels SYSTEM INTERFACE $<BUILD_INTERFACE:${kernel_headers}>)
# LINK_ONLY and the C++ runtime by name, so that a project of C alone can use it.
list(TRANSFORM library_targets REPLACE ".+" "$<LINK_ONLY:\\0>" OUTPUT_VARIABLE linked_only)
target_link_libraries(calotype_kernels INTERFACE ${linked_only} "$<$<LINK_LANGUAGE:C>:stdc++;m>")

if(NOT CALOTYPE_INSTALL)
  return()
endif()

# Always lib and include, which keeps the relative paths in calotype.pc true.
install(TARGETS calotype calotype_kernels ${library_targets} EXPORT CalotypeTargets
  ARCHIVE DESTINATION lib)
install(DIRECTORY host/include/calotype ${PROJECT_BINARY_DIR}/include/calotype DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/doc/calotype)
install(FILES README.md DESTINATION share/doc/calotype)
install(EXPORT CalotypeTargets NAMESPACE Calotype:: DESTINATION lib/cmake/Calotype)

list(TRANSFORM library_targets PREPEND -l OUTPUT_VARIABLE link_flags)
if(CALOTYPE_HAS_CUDA)
  get_target_property(cudart CUDA::cudart_static IMPORTED_LOCATION)
  file(REAL_PATH ${cudart} cudart)
  install(FILES ${cudart} DESTINATION lib/calotype RENAME libcudart_static.a)
  list(APPEND link_flags "\${libdir}/calotype/libcudart_static.a")
endif()
list(JOIN link_flags " " link_flags)
configure_file(cmake/calotype.pc.in calotype.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/calotype.pc DESTINATION lib/pkgconfig)

include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/CalotypeConfig.cmake.in CalotypeConfig.cmake
  INSTALL_DESTINATION lib/cmake/Calotype)
write_basic_package_version_file(CalotypeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/CalotypeConfig.cmake ${PROJECT_BINARY_DIR}/CalotypeConfigVersion.cmake
  DESTINATION lib/cmake/Calotype)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME calotype-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  include(CPack)
endif()
