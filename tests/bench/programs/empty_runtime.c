// CUDA functions that do nothing, so that all the time of a call is the cost of making it.
int cudaSetDevice(int device) { return device; }

int cudaGetDeviceCount(int* count) {
  *count = 1;
  return 0;
}
