// CUDA functions that do nothing, so that all the time of a call is the cost of making it.
#define EMPTY(name) \
  int name(void) { return 0; }
#define ANSWERING(name)  \
  int name(void** out) { \
    *out = out;          \
    return 0;            \
  }

EMPTY(cudaSetDevice)
EMPTY(cudaMemcpy2D)
EMPTY(cuCtxSetCurrent)
EMPTY(cuLaunchKernel)
EMPTY(cublasSgemm_v2)
EMPTY(cublasGemmEx)
ANSWERING(cudaGetDeviceCount)
ANSWERING(cuCtxGetCurrent)
ANSWERING(cuMemAlloc_v2)
ANSWERING(cuModuleGetFunction)
ANSWERING(cublasCreate_v2)
