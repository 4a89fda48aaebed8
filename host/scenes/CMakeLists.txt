calotype_add_library(scenes
  SOURCES shapes.cpp star_field.cpp texture.cpp
  LINKS calotype_runtime)
