#pragma once

#include "runtime/host_device.hpp"

#ifdef __CUDACC__
#define CALOTYPE_UNROLL_ALL CALOTYPE_UNROLL
#else
#define CALOTYPE_UNROLL_ALL _Pragma("GCC unroll 128")
#endif

/// A loop of fixed length that is unrolled, so that the arrays it indexes can be registers.
#define CALOTYPE_FOR(index, begin, end) \
  CALOTYPE_UNROLL_ALL for (int index = (begin), index##_end = (end); index < index##_end; ++index)
