set(cuda ${PROJECT_SOURCE_DIR}/cuda/convolve)

calotype_add_library(convolve
  SOURCES combine.cpp convolution.cpp convolver.cpp frames.cpp kernel_field.cpp kernel_model.cpp
          mask_planes.cpp mask_spread.cpp per_pixel.cpp separation.cpp sky_sample.cpp tables.cpp
          subtraction/basis.cpp subtraction/design.cpp subtraction/differencer.cpp
          subtraction/global_fit.cpp subtraction/kernel_fitter.cpp subtraction/linear_algebra.cpp
          subtraction/options.cpp subtraction/outliers.cpp subtraction/padding.cpp subtraction/pair.cpp
          subtraction/plane_stages.cpp subtraction/seeing.cpp subtraction/stamp_equations.cpp
          subtraction/stamp_measurer.cpp subtraction/subtractor.cpp subtraction/surfaces.cpp
          subtraction/survey.cpp subtraction/whitening.cpp
  TWINS repair_twin.cpp
        subtraction/stamp_twin.cpp
  CUDA ${cuda}/repair.cu
       ${cuda}/stamp_kernel.cu
  KERNELS convolve/combine convolve/lift convolve/per_pixel convolve/repair convolve/spread
          convolve/choose convolve/difference convolve/flag convolve/peaks convolve/stamps
          convolve/square
  LINKS calotype_common
  USES Eigen3::Eigen)
