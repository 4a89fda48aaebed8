set(kernels ${PROJECT_SOURCE_DIR}/cuda)

calotype_add_library(parallel
  SOURCES ../common/chain_walking.cpp ../common/chains.cpp ../common/executor.cpp
          ../common/scan_and_sort.cpp
  CUDA ${kernels}/common/scan_and_sort.cu ${kernels}/common/steps.cu
  LINKS calotype_runtime)

calotype_add_library(edges
  SOURCES contours.cpp curvelets.cpp masking.cpp options.cpp sorted_edgels.cpp
  TWINS curvelet_twin.cpp edgel_grid_twin.cpp linking_twin.cpp
  CUDA ${kernels}/edges/curvelet_kernel.cu ${kernels}/edges/grouping_steps.cu
  KERNELS edges/contours edges/curvelets
  LINKS calotype_parallel calotype_runtime)

# Every device rounds each product, so that all make the same links even where two nearly tie.
set_source_files_properties(contours.cpp edgel_grid_twin.cpp linking_twin.cpp
  PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math")
set_source_files_properties(${kernels}/edges/grouping_steps.cu
  PROPERTIES COMPILE_OPTIONS --fmad=false)
# Divisions are most of the search, and an error of two units in the last place does it no harm.
set_source_files_properties(${kernels}/edges/curvelet_kernel.cu
  PROPERTIES COMPILE_OPTIONS --use_fast_math)
