calotype_add_library(scenes
  SOURCES shapes.cpp texture.cpp
  LINKS calotype_runtime)
