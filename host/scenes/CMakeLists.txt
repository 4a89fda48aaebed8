calotype_add_library(scenes
  SOURCES block_scene.cpp block_score.cpp kernels.cpp radio_field.cpp shapes.cpp speckles.cpp
          star_field.cpp texture.cpp
  LINKS calotype_convolve)
