// call_cost RUNTIME DRIVER CUBLAS FUNCTION...: times calls that succeed with nothing to do, in 1
// and 16 threads.
#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <string_view>

namespace {

constexpr int most_threads = 16;

struct Libraries {
  void* runtime;
  void* driver;
  void* cublas;

  void* find(const std::string& name) const {
    void* library = name.starts_with("cuda") ? runtime : driver;
    return dlsym(name.starts_with("cublas") ? cublas : library, name.c_str());
  }

  template <typename... Arguments>
  int call(const std::string& name, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(find(name))(arguments...);
  }
};

// What one thread's calls need.
struct alignas(128) Thread {
  void* context = nullptr;
  void* cublas = nullptr;
  float one = 1;
  std::uintptr_t answer = 0;
};

struct Timer {
  benchmark::State& state;
  void* function;

  // The arguments are really passed, as a thunk's copying must wait for the caller's pushes.
  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    auto* typed = reinterpret_cast<int (*)(Arguments...)>(function);
    if (typed(arguments...) != 0) {
      state.SkipWithError("the call fails");
    }
    for ([[maybe_unused]] auto iteration : state) {
      benchmark::DoNotOptimize(typed(arguments...));
    }
  }
};

using Caller = void (*)(Timer, Thread&);

std::map<std::string_view, Caller> callers() {
  const Caller answer = [](Timer time, Thread& own) { time(&own.answer); };
  return {
      {"cudaGetDeviceCount", answer},
      {"cuDeviceGetCount", answer},
      {"cuCtxSetCurrent", [](Timer time, Thread& own) { time(own.context); }},
      {"cudaMemcpy2D",
       [](Timer time, Thread& own) { time(&own.answer, 8L, &own.one, 8L, 0L, 0L, 0); }},
      {"cublasSgemm_v2",
       [](Timer time, Thread& own) {
         float* one = &own.one;
         time(own.cublas, 0, 0, 0, 0, 0, one, one, 1, one, 1, one, one, 1);
       }},
      {"cublasGemmEx",
       [](Timer time, Thread& own) {
         constexpr int compute_32f = 68;
         float* one = &own.one;
         time(own.cublas, 0, 0, 0, 0, 0, one, one, 0, 1, one, 0, 1, one, one, 0, 1, compute_32f,
              -1);
       }},
      // A real driver would have work to do in these.
      {"cuLaunchKernel",
       [](Timer time, Thread& own) { time(&own, 1, 1, 1, 1, 1, 1, 0, 0L, 0L, 0L); }},
      {"cuMemAlloc_v2", [](Timer time, Thread& own) { time(&own.answer, 256L); }},
      {"cuModuleGetFunction", [](Timer time, Thread& own) { time(&own.answer, &own, "kernel"); }},
  };
}

void run(benchmark::State& state, const Libraries& libraries, const std::string& name) {
  static std::array<Thread, most_threads> threads;
  auto& own = threads.at(state.thread_index());
  if (libraries.call("cudaSetDevice", 0) != 0 ||
      libraries.call("cuCtxGetCurrent", &own.context) != 0 ||
      (own.cublas == nullptr && libraries.call("cublasCreate_v2", &own.cublas) != 0)) {
    state.SkipWithError("CUDA does not start");
  }
  callers().at(name)({state, libraries.find(name)}, own);
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const auto open = [&](int index) { return argc > 4 ? dlopen(argv[index], RTLD_NOW) : nullptr; };
  const Libraries libraries{open(1), open(2), open(3)};
  if (libraries.runtime == nullptr || libraries.driver == nullptr || libraries.cublas == nullptr) {
    std::fputs("usage: call_cost RUNTIME DRIVER CUBLAS FUNCTION...\n", stderr);
    return 2;
  }
  for (int index = 4; index < argc; ++index) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
    benchmark::RegisterBenchmark(argv[index], run, libraries, std::string(argv[index]))
        ->Threads(1)
        ->Threads(most_threads);
  }
  benchmark::RunSpecifiedBenchmarks();
}
