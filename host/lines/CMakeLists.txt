set(cuda ${PROJECT_SOURCE_DIR}/cuda/lines)

calotype_add_library(lines
  SOURCES clustering.cpp extraction.cpp graph.cpp lens.cpp matching.cpp neighbours.cpp options.cpp
          piece_joining.cpp reconstructor.cpp segment_detector.cpp track.cpp verification.cpp
          views.cpp
  TWINS match_twin.cpp piece_twin.cpp score_twin.cpp
  CUDA ${cuda}/match_kernel.cu ${cuda}/steps.cu ${cuda}/warp_kernels.cu
  KERNELS lines/edgels lines/matching lines/pieces lines/shrink
  LINKS calotype_common)
