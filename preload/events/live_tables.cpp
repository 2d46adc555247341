#include "preload/events/live_tables.h"

#include <unistd.h>

#include "preload/output/run_socket.h"
#include "preload/state/process_state.h"

namespace cudatrace {
namespace {

[[gnu::noinline]] bool find_python(LiveState& live) {
  with_diagnosis_scope([&](const DiagnosisScope& scope) {
    const AddressSpace space(scope);
    if (auto python = PythonStack::find(space); python && python->is_safe_to_read(space)) {
      live.python = python->interpreter();
      live.main_thread_state = python->thread_state();
      state.python = python;
    }
  });
  return state.python.has_value();
}

}  // namespace

LiveState* live_tables() {
  if (state.live.get() == nullptr && state.make_live_state() && state.live.segment() >= 0) {
    offer_live_state(state.live.get()->identity, state.live.segment());
  }
  return state.live.get();
}

std::uint16_t current_python_line(LiveState& live) {
  using enum ThreadState::Python;
  auto& python = this_thread().python;
  if (python == undecided) {
    python = thread_id() == getpid() && find_python(live) ? read : unread;
  }
  return python == read && state.python ? state.python->read_directly(live.python_lines) : 0;
}

}  // namespace cudatrace
