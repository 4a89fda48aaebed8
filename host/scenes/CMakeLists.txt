calotype_add_library(scenes
  SOURCES kernels.cpp shapes.cpp star_field.cpp texture.cpp
  LINKS calotype_convolve)
