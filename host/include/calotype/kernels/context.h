/* Calling generated kernels from C.
 *
 * Each header beside this one declares a function for every variant of a kernel. It takes a
 * context, then the generator's inputs and outputs, and returns 0 on success. On a CPU context,
 * buffers have `host` set, and the code for this processor runs on the calling thread. On a CUDA
 * context they have `device` set to a device pointer and `host` to NULL, and the work is queued on
 * the stream. */
#pragma once

/* Only for halide_buffer_t. A copy is installed here, and its warnings are not the app's. */
#pragma GCC system_header
#include "HalideRuntime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct calotype_context calotype_context;

/* NULL on failure. 0 threads is all. `stream` is a cudaStream_t; NULL is the default stream. */
calotype_context* calotype_open_cpu(int threads);
calotype_context* calotype_open_cuda(int device, void* stream);
void calotype_close(calotype_context* context);

/* The message of this thread's latest failure. */
const char* calotype_last_error(void);

#ifdef __cplusplus
}
#endif
