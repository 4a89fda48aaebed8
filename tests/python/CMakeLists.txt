# pytest, on the package in the build tree. `./run test` installs the tools that it needs.
if(NOT TARGET calotype_python)
  return()
endif()
add_test(NAME Python.pytest COMMAND ${Python_EXECUTABLE} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Python.pytest PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;CALOTYPE_PROGRAM=${PROJECT_BINARY_DIR}/bin/calotype"
  SKIP_REGULAR_EXPRESSION "No module named pytest")
