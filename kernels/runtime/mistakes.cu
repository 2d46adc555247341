// Makes one common run-time mistake, chosen by name: `mistakes block 2048`.
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string_view>

__global__ void scale(float* values) {
  if (values) {
    values[threadIdx.x] *= 2;
  }
}

__global__ void scatter(float* values) { values[threadIdx.x] = 1; }

__global__ void check_label(int label) { assert(label >= 0); }

__global__ void __launch_bounds__(128) bounded() {}

// Keeps about a hundred values in registers.
__global__ void smooth(float* values, int rounds) {
  constexpr int size = 96;
  if (!values) {
    return;
  }
  float window[size];
#pragma unroll
  for (int i = 0; i < size; ++i) {
    window[i] = values[i];
  }
  while (rounds-- > 0) {
#pragma unroll
    for (int i = 0; i < size; ++i) {
      window[i] += window[(i + 1) % size];
    }
  }
#pragma unroll
  for (int i = 0; i < size; ++i) {
    values[i] = window[i];
  }
}

static void require(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

static void finish() {
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
  std::puts("done on the GPU");
}

static void work(dim3 grid = 1, dim3 block = 32, size_t shared_bytes = 0) {
  scale<<<grid, block, shared_bytes>>>(nullptr);
  finish();
}

static int count_gpus() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

static void ask_device() {
  int device = 0;
  require(cudaGetDevice(&device));
}

static void work_in_child() {
  if (fork() == 0) {
    ask_device();
    work();
    std::exit(0);
  }
  int status = 0;
  wait(&status);
  std::exit(WEXITSTATUS(status));
}

static void fault_and_carry_on(long calls) {
  scale<<<1, 32>>>(nullptr);
  scatter<<<1, 32>>>(reinterpret_cast<float*>(8));
  for (long call = 1; call < calls; ++call) {
    cudaDeviceSynchronize();
  }
  require(cudaDeviceSynchronize());
}

static void allocate(long gibibytes) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, size_t(gibibytes) << 30));
}

int main(int count, char** words) {
  const std::string_view mistake = count > 1 ? words[1] : "none";
  const long n = count > 2 ? std::atol(words[2]) : 0;
  if (mistake == "none") {
    require(cudaFree(nullptr));
    work();
  } else if (mistake == "fall-back") {
    count_gpus() > 0 ? work() : void(std::puts("done on the CPU"));
  } else if (mistake == "hide-gpus") {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    require(cudaFree(nullptr));
  } else if (mistake == "device") {
    require(cudaSetDevice(int(n)));
    work();
  } else if (mistake == "block") {
    work(1, n);
  } else if (mistake == "block-depth") {
    work(1, dim3(1, 1, n));
  } else if (mistake == "grid-height") {
    work(dim3(1, n));
  } else if (mistake == "shared") {
    work(1, 32, n);
  } else if (mistake == "shared-opted-in") {
    require(cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize, int(n)));
    work(1, 32, n);
  } else if (mistake == "registers") {
    smooth<<<1, n>>>(nullptr, 1);
    finish();
  } else if (mistake == "bounds") {
    bounded<<<1, n>>>();
    finish();
  } else if (mistake == "allocate") {
    allocate(n);
    work();
  } else if (mistake == "leak") {
    while (true) {
      allocate(n);
    }
  } else if (mistake == "fork") {
    ask_device();
    work();
    ask_device();
    work_in_child();
  } else if (mistake == "fork-first") {
    work_in_child();
  } else if (mistake == "fault") {
    fault_and_carry_on(n);
  } else if (mistake == "assert") {
    check_label<<<1, 1>>>(-1);
    finish();
  } else if (mistake == "clear-null") {
    require(cudaMemset(nullptr, 0, 4));
  } else {
    std::fprintf(stderr, "no such mistake: see main in mistakes.cu\n");
    return 2;
  }
}
