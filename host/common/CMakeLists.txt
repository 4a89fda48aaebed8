calotype_add_library(common
  SOURCES planes.cpp
  KERNELS common/convert common/smooth
  LINKS calotype_runtime)
