#include "preload/runtimes.h"

#include <atomic>

#include "analysis/catalog/libraries.h"
#include "analysis/text/strings.h"
#include "preload/recent_objects.h"

namespace cudatrace {
namespace {

struct SharedRuntime {
  std::atomic<int> major;
  std::atomic<int> minor;
};

constinit RecentObjects<SharedRuntime, 8> runtimes;
constinit std::atomic<bool> private_tables_wanted = false;
constinit std::atomic<bool> library_calls_wanted = false;

}  // namespace

void note_possible_runtime(const hooks::LoadedObject& object) {
  const std::string_view soname = object.dynamic().soname();
  if (!soname.starts_with("libcudart") || library_stem(soname) != "libcudart") {
    return;
  }
  runtimes.add(object, [suffix = library_suffix(soname)](SharedRuntime& runtime) {
    auto rest = suffix;
    runtime.major = parse_int(take_piece(rest, ".")).value_or(0);
    runtime.minor = parse_int(rest.substr(0, 1)).value_or(0);
  });
}

CudaVersion shared_runtime_at(const void* address) {
  const auto* runtime = runtimes.at(address);
  return runtime != nullptr ? CudaVersion{runtime->major, runtime->minor} : CudaVersion{};
}

// A runtime looks up every driver function that it knows when it starts.
void note_driver_lookup(std::string_view name) {
  if (name == "cuGetExportTable") {
    private_tables_wanted = true;
  } else if (name == "cuLibraryLoadData") {
    library_calls_wanted = true;
  }
}

bool runtime_loads_code_unseen() { return private_tables_wanted && !library_calls_wanted; }

}  // namespace cudatrace
