// What arithmetic shared by a CUDA kernel and its CPU twin may call. Each function here has an
// overload for Lanes (runtime/lanes.hpp), so one template serves scalars and vectors.
#pragma once

#include <cmath>
#include <concepts>

// Always inlined: a twin's out-of-line copy, built for AVX-512, could otherwise serve every caller.
#ifdef __CUDACC__
#define CALOTYPE_SHARED __host__ __device__ __forceinline__
#else
#define CALOTYPE_SHARED [[gnu::always_inline]] inline
#endif

#ifdef __CUDA_ARCH__
#define CALOTYPE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CALOTYPE_UNROLL
#else
#define CALOTYPE_UNROLL _Pragma("GCC unroll 16")
#endif

namespace calotype {

template <class T>
CALOTYPE_SHARED T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

template <class T>
  requires std::floating_point<T> || std::integral<T>
CALOTYPE_SHARED T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
  requires std::floating_point<T> || std::integral<T>
CALOTYPE_SHARED T max(T a, T b) {
  return a < b ? b : a;
}

CALOTYPE_SHARED bool any(bool condition) { return condition; }

CALOTYPE_SHARED float abs(float x) { return ::fabsf(x); }
CALOTYPE_SHARED double abs(double x) { return ::fabs(x); }
CALOTYPE_SHARED float sqrt(float x) { return ::sqrtf(x); }
CALOTYPE_SHARED double sqrt(double x) { return ::sqrt(x); }
CALOTYPE_SHARED double atan2(double y, double x) { return ::atan2(y, x); }

/// The position of the lowest bit that is set. There must be one.
CALOTYPE_SHARED int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

}  // namespace calotype
