// CUDA functions that do nothing, so that all the time of a call is the cost of making it.
int cudaSetDevice(int device) { return device; }

int cudaGetDeviceCount(int* count) {
  *count = 1;
  return 0;
}

// Their thunks copy 4 and 10 words of stack arguments. No function of the runtime has more.
int cudaMemcpy2D(void) { return 0; }
int cudaMemset3D(void) { return 0; }
