calotype_add_library(scenes
  SOURCES kernels.cpp radio_field.cpp shapes.cpp speckles.cpp star_field.cpp texture.cpp
  LINKS calotype_convolve)
