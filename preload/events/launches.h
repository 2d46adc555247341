// Follows launches, the waits that show them finished, and the graphs that capture them.
#pragma once

#include <cstdint>

#include "analysis/catalog/roles.h"
#include "analysis/live/live_state.h"
#include "hooks/observer.h"

namespace cudatrace {

// Before a thread's first launch.
void begin_launching(LiveState& live);

void note_wait(const hooks::Call& call, Role role);
void note_graph_call(const hooks::Call& call, Role role);
// A capture ends also when the call to end it fails.
void note_failed_capture_end();
bool this_thread_is_capturing();

}  // namespace cudatrace
