calotype_add_library(edges
  SOURCES options.cpp
  LINKS calotype_runtime)
