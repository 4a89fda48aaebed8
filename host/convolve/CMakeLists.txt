set(cuda ${PROJECT_SOURCE_DIR}/cuda/convolve)

calotype_add_library(convolve
  SOURCES combine.cpp convolution.cpp convolver.cpp frames.cpp kernel_field.cpp kernel_model.cpp
          mask_planes.cpp mask_spread.cpp per_pixel.cpp separation.cpp tables.cpp
  TWINS repair_twin.cpp
  CUDA ${cuda}/repair.cu
  KERNELS convolve/combine convolve/lift convolve/per_pixel convolve/repair convolve/spread
  LINKS calotype_common
  USES Eigen3::Eigen)
