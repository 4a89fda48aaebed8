calotype_add_library(edges
  SOURCES cpu_collector.cpp dense_stages.cpp detector.cpp edgel_finder.cpp filters.cpp options.cpp
  TWINS collector_twin.cpp
  CUDA ${PROJECT_SOURCE_DIR}/cuda/edges/collector.cu
  KERNELS edges/collect edges/maps edges/suppress
  LINKS calotype_common
  USES Eigen3::Eigen)
