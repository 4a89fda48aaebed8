set(cuda ${PROJECT_SOURCE_DIR}/cuda)

calotype_add_library(parallel
  SOURCES ../common/chain_walking.cpp ../common/chains.cpp ../common/executor.cpp
          ../common/scan_and_sort.cpp
  CUDA ${cuda}/common/scan_and_sort.cu ${cuda}/common/steps.cu
  LINKS calotype_runtime)

calotype_add_library(edges
  SOURCES contours.cpp curvelets.cpp masking.cpp options.cpp sorted_edgels.cpp
  TWINS curvelet_twin.cpp edgel_grid_twin.cpp linking_twin.cpp
  CUDA ${cuda}/edges/curvelet_kernel.cu ${cuda}/edges/grouping_steps.cu
  KERNELS edges/contours edges/curvelets
  LINKS calotype_parallel calotype_runtime)

# Every device rounds each product, so that all make the same links even where two nearly tie.
# Without traps to keep, the compiler can vectorise a choice between numbers.
set_source_files_properties(contours.cpp edgel_grid_twin.cpp linking_twin.cpp
  PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math")
set_source_files_properties(${cuda}/edges/grouping_steps.cu
  PROPERTIES COMPILE_OPTIONS --fmad=false)
# Exact divisions would be much of the search, and an error in the last place does it no harm.
set_source_files_properties(${cuda}/edges/curvelet_kernel.cu
  PROPERTIES COMPILE_OPTIONS --use_fast_math)
