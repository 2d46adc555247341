// What a CUDA process keeps in shared memory, where `status` and `run` read it without ptrace.
//
// It starts as zeros, and costs only the pages that are written. A reader follows no pointer in it,
// and bounds every index: the process may be changing it, or may have written over it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "analysis/live/allocations.h"
#include "analysis/live/call_table.h"
#include "analysis/live/communicators.h"
#include "analysis/live/graphs.h"
#include "analysis/live/handles.h"
#include "analysis/live/launch_history.h"
#include "analysis/live/python_lines.h"
#include "analysis/system/identity.h"

namespace cudatrace {

// The clock of the tables' times. It makes no system call.
std::uint64_t monotonic_ms();

// One reading of that clock. Ages that are compared must come from the same, to keep their order.
class Moment {
 public:
  std::uint64_t ms_since(std::uint64_t then_ms) const { return ms_ - std::min(ms_, then_ms); }

 private:
  std::uint64_t ms_ = monotonic_ms();
};

struct LiveState {
  // Change the number with the layout: a command reads only what its own version wrote.
  static constexpr std::string_view own_mark = "cudatrace 2";

  FixedText<16> mark;
  int pid;
  int rank;  // -1 if it has none
  int world_size;
  Identity identity;
  FixedText<256> program;  // Its file name
  std::atomic<bool> has_ptx_compiler;
  PythonInterpreter python;
  std::atomic<std::uintptr_t> main_thread_state;  // Python's. Set once `python` is whole
  CallTable calls;
  Communicators communicators;
  Allocations allocations;
  LaunchHistory launches;
  Graphs graphs;
  PythonLines python_lines;
  Handles handles;
};

// A System V segment that is already marked for removal. It needs no file and no descriptor, and
// the kernel frees it with its last user. Null, with -1 for `id`, if there is none to be had.
LiveState* make_live_state(int& id);
// Read-only. Null unless that segment is a LiveState of this version that the user may read.
const LiveState* attach_live_state(int id);
void detach_live_state(const LiveState* state);
// How many processes have it attached.
std::uint64_t users_of_live_state(int id);

}  // namespace cudatrace
