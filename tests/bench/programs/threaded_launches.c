// A worker whose operation is a launch in each of 16 threads, of its own kernel in its own stream.
#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

enum { thread_count = 16 };

static const char ptx[] = ".version 7.0\n.target sm_50\n.address_size 64\n.entry empty() { ret; }";
static CUcontext context;
static pthread_barrier_t turn;
static int count;

static void check(CUresult status) {
  if (status != CUDA_SUCCESS) {
    fprintf(stderr, "CUDA error %d\n", status);
    _Exit(1);
  }
}

static void* launch_in_turns(void* unused) {
  CUmodule module;
  CUfunction kernel;
  CUstream stream;
  check(cuCtxSetCurrent(context));
  check(cuModuleLoadData(&module, ptx));
  check(cuModuleGetFunction(&kernel, module, "empty"));
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  for (;;) {
    pthread_barrier_wait(&turn);
    for (int launch = 0; launch < count; ++launch) {
      check(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
    }
    pthread_barrier_wait(&turn);
  }
  return unused;
}

int main(void) {
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  pthread_barrier_init(&turn, NULL, thread_count + 1);
  for (int index = 0; index < thread_count; ++index) {
    pthread_t thread;
    pthread_create(&thread, NULL, launch_in_turns, NULL);
  }
  while (scanf("%d", &count) == 1) {
    const double start = now();
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    const double taken = now() - start;
    check(cuCtxSynchronize());
    printf("%g\n", taken / count);
    fflush(stdout);
  }
}
