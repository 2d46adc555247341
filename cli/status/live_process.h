// Another process's LiveState. Reading it neither stops nor signals that process.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "analysis/facts/activity.h"
#include "analysis/facts/process.h"
#include "analysis/live/live_state.h"
#include "analysis/live/pending_launches.h"

namespace cudatrace {

// The ids of the System V segments that a process has attached. Nothing if its maps are not for us.
std::optional<std::vector<int>> segments_of(int pid);

class LiveProcess {
 public:
  // Nothing unless the segment is that very process's. Without `pid`, the process is looked for
  // under the one that it has for itself.
  static std::optional<LiveProcess> attach(int segment, Identity identity, int pid = 0);

  Process process() const;

  // The state outlives the process, and shows its last moment.
  bool is_running() const;
  // After this, only the next three may be called.
  void detach() { state_.reset(); }
  int own_pid() const { return own_pid_; }
  const Allocations* allocations() const { return state_ ? &state_->allocations : nullptr; }
  PendingLaunches launches_of(const std::string& kernel) const;

  // A launch has no start time, so it counts as waiting from the first of these that saw it.
  // Returns whether a thread is in one.
  bool watch_launches();
  // Of its longest call, and since its latest collective. These two cost next to nothing.
  std::uint64_t longest_wait_ms() const;
  std::optional<std::uint64_t> ms_since_collective() const;

  // Where its main thread is. Only where ptrace would be allowed.
  std::optional<PythonFrame> python_line() const;
  Activity activity() const;

 private:
  struct SeenLaunch {
    std::uint64_t count;
    std::uint64_t since_ms;
  };

  LiveProcess(int segment, int pid, const LiveState* state)
      : segment_(segment), pid_(pid), own_pid_(state->pid), state_(state, detach_live_state) {}

  std::vector<CallInProgress> calls(Moment now) const;
  KernelNames kernel_names() const;

  int segment_;
  int pid_;  // 0 if it has another in our namespace, and that is not known
  int own_pid_;
  std::shared_ptr<const LiveState> state_;
  std::map<const LaunchRing*, SeenLaunch> launches_;
};

}  // namespace cudatrace
