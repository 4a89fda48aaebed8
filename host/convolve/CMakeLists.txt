set(cuda ${PROJECT_SOURCE_DIR}/cuda/convolve)

calotype_add_library(convolve
  SOURCES kernel_model.cpp mask_planes.cpp
  LINKS calotype_common
  USES Eigen3::Eigen)
