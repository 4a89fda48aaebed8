set(cuda ${PROJECT_SOURCE_DIR}/cuda/common)

calotype_add_library(common
  SOURCES bordered.cpp chain_walking.cpp chains.cpp executor.cpp planes.cpp scan_and_sort.cpp text_lists.cpp
          transfers.cpp
  CUDA ${cuda}/scan_and_sort.cu ${cuda}/steps.cu
  KERNELS common/convert common/smooth
  LINKS calotype_runtime)
