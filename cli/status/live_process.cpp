#include "cli/status/live_process.h"

#include <algorithm>
#include <tuple>

#include "analysis/system/files.h"
#include "analysis/system/launcher.h"
#include "analysis/system/this_process.h"
#include "analysis/text/strings.h"

namespace cudatrace {
namespace {

constexpr std::uint64_t shortest_waiting_launch_ms = 30;

Communicator communicator_facts(const LiveCommunicator& live, const LiveState& state, Moment now) {
  Communicator communicator{live.id, live.rank, live.size};
  live.each_latest(LiveCommunicator::kept_collectives, [&](auto number, const auto& entered) {
    communicator.latest.push_back(
        {number, std::string(entered.name.view()), entered.elements, now.ms_since(entered.at_ms),
         state.python_lines.frame(entered.python_line),
         state.launches.has_finished(entered.stream, entered.launch_time)});
  });
  communicator.was_aborted = live.was_aborted;
  if (live.ended_at_ms != 0) {
    communicator.ended_ms_ago = now.ms_since(live.ended_at_ms);
  }
  return communicator;
}

}  // namespace

// A line is "start-end perms offset device inode path", and a segment's inode is its id.
std::optional<std::vector<int>> segments_of(int pid) {
  const auto maps = read_file(cat("/proc/", pid, "/maps"), 64 << 20);
  if (!maps) {
    return std::nullopt;
  }
  std::vector<int> segments;
  for (const auto line : split(*maps, '\n')) {
    const auto fields =
        contains(line, "SYSV00000000") ? split(line, ' ') : std::vector<std::string_view>();
    if (const auto id = fields.size() > 4 ? parse_int(fields[4]) : std::nullopt) {
      segments.push_back(*id);
    }
  }
  return segments;
}

std::optional<LiveProcess> LiveProcess::attach(int segment, Identity identity, int pid) {
  const auto* state = attach_live_state(segment);
  if (state == nullptr) {
    return std::nullopt;
  }
  const bool shares_our_pids = identity_of(cat(state->pid)).start == identity.start;
  LiveProcess process(segment, pid == 0 && shares_our_pids ? state->pid : pid, state);
  return state->identity.start == identity.start ? std::optional(std::move(process)) : std::nullopt;
}

Process LiveProcess::process() const {
  return {.pid = pid_ != 0 ? pid_ : state_->pid,
          .host = host_name().data(),
          .rank = state_->rank >= 0 ? std::optional(state_->rank) : std::nullopt,
          .time = time_now().data(),
          .program = std::string(state_->program.view()),
          .command = command_of(pid_)};
}

bool LiveProcess::is_running() const { return users_of_live_state(segment_) > 1; }

bool LiveProcess::watch_launches() {
  for (const auto& ring : state_->launches.rings()) {
    if (!ring.in_launch) {
      launches_.erase(&ring);
    } else if (auto& seen = launches_[&ring]; seen.since_ms == 0 || seen.count != ring.count()) {
      seen = {ring.count(), monotonic_ms()};
    }
  }
  return !launches_.empty();
}

std::vector<CallInProgress> LiveProcess::calls(Moment now) const {
  std::vector<std::pair<std::uintptr_t, TimedCall>> timed;
  state_->calls.each([&](const TimedCall& call, auto frame) { timed.emplace_back(frame, call); });
  std::ranges::sort(timed, std::greater(), [](const auto& each) { return each.first; });
  std::map<int, CallInProgress> by_thread;
  for (const auto& [frame, call] : timed) {  // The outermost first
    const std::string name(call.name.view());
    auto& known = by_thread[call.thread];
    if (known.name.empty()) {
      known = {.thread = call.thread,
               .name = name,
               .ms = now.ms_since(call.began_ms),
               .python = state_->python_lines.frame(call.python_line)};
    } else {
      known.inner = name;
    }
    // One slow load among much else does not explain the outer call.
    known.loads_code = call.loads_code && now.ms_since(call.began_ms) >= known.ms / 2;
  }
  for (const auto& [ring, seen] : launches_) {
    if (const auto ms = now.ms_since(seen.since_ms);
        ring->in_launch && ring->count() == seen.count && ms >= shortest_waiting_launch_ms) {
      by_thread.try_emplace(
          ring->thread, CallInProgress{.thread = ring->thread,
                                       .name = "a kernel launch",
                                       .ms = ms,
                                       .most_ms = std::max(ms, now.ms_since(ring->clock_read_ms))});
    }
  }
  // A thread that was cancelled inside a call has left its entry. Threads may share a ring.
  const bool sees_threads =
      !by_thread.empty() && pid_ == state_->pid && exists(cat("/proc/", pid_)) && is_running();
  std::vector<CallInProgress> calls;
  for (auto& [thread, call] : by_thread) {
    if (!sees_threads || thread == pid_ || call.most_ms ||
        exists(cat("/proc/", pid_, "/task/", thread))) {
      calls.push_back(std::move(call));
    }
  }
  std::ranges::stable_sort(calls, std::greater(), &CallInProgress::ms);
  return calls;
}

std::uint64_t LiveProcess::longest_wait_ms() const {
  const auto all = calls(Moment());
  return all.empty() ? 0 : all.front().ms;
}

std::optional<std::uint64_t> LiveProcess::ms_since_collective() const {
  const Moment now;
  std::optional<std::uint64_t> least;
  for (const auto& communicator : state_->communicators.all()) {
    communicator.each_latest(1, [&](auto, const EnteredCollective& entered) {
      least = std::min(least.value_or(UINT64_MAX), now.ms_since(entered.at_ms));
    });
  }
  return least;
}

std::optional<PythonFrame> LiveProcess::python_line() const {
  const std::uintptr_t thread_state = state_->main_thread_state;
  if (pid_ == 0 || thread_state == 0 || !is_running()) {
    return std::nullopt;
  }
  const ProcessMemory memory(cat(pid_));
  PythonFrames frames(state_->python);
  PythonLine line{};
  return frames.describe(&memory, frames.users_frame(&memory, thread_state), line)
             ? std::optional(line.frame())
             : std::nullopt;
}

KernelNames LiveProcess::kernel_names() const {
  return [this](std::uintptr_t handle) { return state_->handles.origin_of(handle).kernel; };
}

PendingLaunches LiveProcess::launches_of(const std::string& kernel) const {
  return state_ ? kept_launches_of(kernel, *state_, kernel_names()) : PendingLaunches{};
}

Activity LiveProcess::activity() const {
  Event launches;
  list_pending_launches(launches, *state_, kernel_names());
  const Moment now;
  Activity activity{.time = time_now().data(),
                    .world_size = state_->world_size,
                    .calls = calls(now),
                    .pending = launches.pending.value_or(PendingLaunches{}),
                    .python = python_line(),
                    .has_ptx_compiler = state_->has_ptx_compiler};
  for (const auto& communicator : state_->communicators.all()) {
    activity.communicators.push_back(communicator_facts(communicator, *state_, now));
  }
  return activity;
}

}  // namespace cudatrace
