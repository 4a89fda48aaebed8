# cmake -DNM=... -DOBJECTS=... -P twin_symbols.cmake
#
# The linker keeps one copy of each inline function. If a twin built for AVX-512 left one out of
# line, that copy could serve the whole program, and crash it on a narrower processor.
execute_process(COMMAND ${NM} --demangle --defined-only ${OBJECTS}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " W [^\n]*" weak "${symbols}")
list(FILTER weak EXCLUDE REGEX "\\(calotype::Profile\\)[0-9]")
if(weak)
  list(JOIN weak "\n" weak)
  message(FATAL_ERROR "Twins share these functions with other profiles:\n${weak}")
endif()
