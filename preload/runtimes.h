// The CUDA runtimes in this process.
#pragma once

#include <string_view>

#include "analysis/facts/versions.h"
#include "hooks/observer.h"

namespace cudatrace {

void note_possible_runtime(const hooks::LoadedObject& object);
// By the soname of the libcudart that holds the address: a lower bound. Unknown for other code.
CudaVersion shared_runtime_at(const void* address);

void note_driver_lookup(std::string_view name);
// Runtimes up to 11.8 load device code through the driver's private tables, out of our sight.
bool runtime_loads_code_unseen();

}  // namespace cudatrace
