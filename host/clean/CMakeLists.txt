calotype_add_library(clean
  SOURCES beam.cpp certificate.cpp cleaner.cpp component_list.cpp cpu_loop.cpp deconvolution.cpp
          local_rms.cpp noise.cpp options.cpp psf.cpp responses.cpp scales.cpp search.cpp stages.cpp
  TWINS loop_twin.cpp
  CUDA ${PROJECT_SOURCE_DIR}/cuda/clean/component_loop.cu
  KERNELS clean/add clean/loop clean/maxima clean/pad clean/product clean/render clean/weights
  LINKS calotype_common
  USES Eigen3::Eigen)
