# The manual's links, commands and snippets.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(check ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py)
set(program $<TARGET_FILE:calotype_program>)

set(archives scenes ${CALOTYPE_PIPELINES} common runtime)  # Each before those that it needs.
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:calotype_\\0>")
if(CALOTYPE_HAS_CUDA)
  get_target_property(cudart CUDA::cudart_static IMPORTED_LOCATION)
  list(APPEND archives ${cudart})
endif()
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")

add_test(NAME Docs.pages COMMAND ${check} pages ${program})
add_test(NAME Docs.commands COMMAND ${check} commands ${program})
# Open MPI leaks.
set_tests_properties(Docs.commands PROPERTIES ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
add_test(NAME Docs.cpp
  COMMAND ${check} cpp ${program} ${CMAKE_CXX_COMPILER} ${flags} ${archives} -pthread -ldl -lrt)
