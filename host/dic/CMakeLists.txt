set(cuda ${PROJECT_SOURCE_DIR}/cuda/dic)

calotype_add_library(dic
  SOURCES anchor_finder.cpp anchors.cpp correlator.cpp course.cpp gauges.cpp images.cpp layout.cpp
          leg.cpp matcher.cpp neighbours.cpp options.cpp sector_fitter.cpp sectors.cpp
          seed_search.cpp shared_engine.cpp strain.cpp subset_cuts.cpp tracker.cpp window_moments.cpp
  TWINS sector_twin.cpp shared_twin.cpp subset_twin.cpp
  CUDA ${cuda}/sector_kernel.cu ${cuda}/steps.cu ${cuda}/subset_kernel.cu
  KERNELS dic/gradients dic/moments dic/reduce dic/search dic/sectors dic/subsets dic/warp
  LINKS calotype_common)
