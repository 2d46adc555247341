// What happens when a call comes back through its thunk. observer.h declares most of it.
#pragma once

#include <cstdint>

namespace cudatrace::hooks {

// From any thread's pointer to its ThreadCalls.
std::intptr_t thread_calls_offset();

}  // namespace cudatrace::hooks
