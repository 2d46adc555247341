// What a running program prints of a CUDA error: its message, or its name.
#include <set>

#include "analysis/catalog/findings.h"
#include "analysis/text/strings.h"
#include "cli/explain/signs.h"

namespace cudatrace {
namespace {

struct Message {
  std::string_view words;
  std::string_view ids;  // The commonest first
};

// Words that other software uses too count only after "CUDA error".
constexpr auto messages = std::to_array<Message>({
    {"no kernel image is available", "no-code-for-gpu"},
    {"invalid device function", "no-code-for-gpu"},
    {"is not compatible with the current PyTorch installation", "no-code-for-gpu"},
    {"device kernel image is invalid", "no-code-for-gpu driver-too-old"},
    {"driver version is insufficient for CUDA runtime", "driver-too-old driver-not-found"},
    {"NVIDIA driver on your system is too old", "driver-too-old"},
    {"API call is not supported in the installed CUDA driver", "driver-too-old"},
    {"Found no NVIDIA driver on your system", "driver-not-found"},
    {"couldn't communicate with the NVIDIA driver", "driver-not-ready driver-not-found"},
    {"Driver/library version mismatch", "driver-mismatch"},
    {"unsupported display driver / cuda driver combination", "driver-mismatch"},
    {"forward compatibility was attempted on non supported HW", "driver-mismatch"},
    {"CUDA driver is a stub library", "driver-stub"},
    {"system not yet initialized", "driver-not-ready"},
    {"CUDA unknown error", "driver-not-ready call-failed"},
    {"CUDA error: unknown error", "driver-not-ready call-failed"},
    {"no CUDA-capable device is detected", "no-visible-gpu driver-not-ready"},
    {"No CUDA GPUs are available", "no-visible-gpu driver-not-ready"},
    {"invalid device ordinal", "bad-device-index"},
    {"busy or unavailable", "gpu-busy"},
    {"invalid configuration argument", "bad-launch"},
    {"too many resources requested for launch", "bad-launch"},
    {"PTX was compiled with an unsupported toolchain", "ptx-too-new"},
    {"PTX JIT compiler library not found", "ptx-jit-unavailable"},
    {"PTX JIT compilation was disabled", "ptx-jit-unavailable"},
    {"CUDA out of memory", "out-of-memory"},
    {"CUDA error: out of memory", "out-of-memory"},
    {"CUDA failed with error out of memory", "out-of-memory"},
    {"cudaMalloc failed: out of memory", "out-of-memory"},
    {"Cannot re-initialize CUDA in forked subprocess", "fork-after-init"},
    {"CUDA error: initialization error", "fork-after-init driver-not-ready"},
    {"an illegal memory access was encountered", "kernel-fault"},
    {"an illegal instruction was encountered", "kernel-fault"},
    {"device-side assert triggered", "kernel-fault"},
    {"unspecified launch failure", "kernel-fault"},
    {"the launch timed out and was terminated", "kernel-fault"},
    {"CUDA error: misaligned address", "kernel-fault"},
    {"CUDA error: invalid argument", "call-failed bad-launch"},
});

constexpr auto status_prefixes = std::to_array<std::string_view>(
    {"cudaError", "CUDA_ERROR_", "CUBLAS_STATUS_", "CUDNN_STATUS_", "CUSOLVER_STATUS_",
     "CUSPARSE_STATUS_", "CURAND_STATUS_", "CUFFT_", "NVRTC_ERROR_", "nccl"});

void add_named_statuses(const PastedLog& log, std::vector<Sign>& signs) {
  constexpr std::size_t most_names = 4096;
  std::set<std::string> seen;
  for (const auto prefix : status_prefixes) {
    for (auto at = log.find(prefix); at != nowhere && seen.size() < most_names;
         at = log.find(prefix, at + 1)) {
      for (const auto& name : log.names_at(at)) {
        if (!seen.insert(name).second) {
          continue;
        }
        const auto known = statuses_named(name);
        if (!known.empty() && known[0].is_failure()) {
          signs.push_back(sign_of(at, ids_for(known[0]), std::string(known[0].name)));
          break;
        }
      }
    }
  }
}

}  // namespace

std::vector<Sign> run_time_signs(const PastedLog& log) {
  std::vector<Sign> signs;
  for (const auto& [words, ids] : messages) {
    if (const auto at = log.find(words); at != nowhere) {
      signs.push_back(sign_of(at, split(ids, ' '), std::string(words)));
    }
  }
  for (const auto& kind : finding_kinds()) {
    if (const auto at = log.find(cat("error[", kind.id, "]")); at != nowhere) {
      signs.push_back(sign_of(at, {kind.id}, std::string(kind.id)));
    }
  }
  add_named_statuses(log, signs);
  return signs;
}

}  // namespace cudatrace
