set(cuda ${PROJECT_SOURCE_DIR}/cuda/edges)

calotype_add_library(edges
  SOURCES adaptive_finder.cpp contours.cpp cpu_collector.cpp curvelets.cpp dense_stages.cpp
          detector.cpp edgel_finder.cpp filters.cpp masking.cpp options.cpp sorted_edgels.cpp
  TWINS collector_twin.cpp curvelet_twin.cpp edgel_grid_twin.cpp linking_twin.cpp
  CUDA ${cuda}/collector.cu ${cuda}/curvelet_kernel.cu ${cuda}/grouping_steps.cu
  KERNELS edges/collect edges/contours edges/curvelets edges/maps edges/suppress
  LINKS calotype_common
  USES Eigen3::Eigen)

# Every device rounds each product, so that all make the same links even where two nearly tie.
# Without traps to keep, the compiler can vectorise a choice between numbers.
set_source_files_properties(contours.cpp edgel_grid_twin.cpp linking_twin.cpp
  PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math")
set_source_files_properties(${cuda}/grouping_steps.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
# Exact divisions would be much of the search, and an error in the last place does it no harm.
set_source_files_properties(${cuda}/curvelet_kernel.cu PROPERTIES COMPILE_OPTIONS --use_fast_math)
