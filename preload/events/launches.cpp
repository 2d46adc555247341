#include "preload/events/launches.h"

#include "analysis/system/driver_api.h"
#include "preload/events/live_tables.h"
#include "preload/host/settings.h"
#include "preload/state/process_state.h"

namespace cudatrace {
namespace {

using hooks::pointer_at;
constexpr auto relaxed = std::memory_order_relaxed;

struct ThreadLaunches {
  std::uintptr_t capture_stream;
  std::uint64_t capture_began;  // 0 outside a capture
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadLaunches thread_launches{};

[[gnu::noinline]] void read_clock(LaunchRing& ring) noexcept {
  ring.clock_read_ms.store(monotonic_ms(), relaxed);
}

// Without the line it saves no register, and makes no call and no indirect jump.
template <bool WithPythonLine>
[[gnu::always_inline]] inline void keep_launch(const hooks::ThunkFrame& call, LaunchRing& ring,
                                               std::uint64_t time, Role role) {
  const auto argument = call.arguments();
  LaunchRecord launch{.handle = argument(0), .time = time};
  if (role == Role::driver_launch) [[likely]] {
    constexpr int stream_argument = 8;
    launch.stream = argument(stream_argument);
  } else if (role == Role::config_launch) {
    constexpr int stream_word = 4;
    launch.handle = argument(1);
    launch.stream = pointer_at<const std::uintptr_t>(argument(0))[stream_word];
  } else if (role == Role::graph_launch) {
    launch.stream = argument(1);
    launch.is_graph = true;
  } else if (role != Role::other_launch) {  // The runtime's, which has one of these inside
    launch.handle = role == Role::runtime_config_launch ? argument(1) : argument(0);
    if (ring.latest_outer.load(relaxed) == &call) {
      ring.latest_outer.store(nullptr, relaxed);
      return ring.name_latest(launch.handle);
    }
  }
  if constexpr (WithPythonLine) {
    launch.python_line = current_python_line(*state.live.get());
  }
  ring.latest_outer.store(call.outer, relaxed);
  if (ring.add(launch) % LaunchRing::launches_per_clock_reading == 0) [[unlikely]] {
    read_clock(ring);
  }
}

[[gnu::noinline]] void keep_launch_with_line(const hooks::ThunkFrame& call, LaunchRing& ring,
                                             std::uint64_t time, Role role) noexcept {
  keep_launch<true>(call, ring, time, role);
}

void end_capture(LiveState& live, std::uintptr_t stream, std::uintptr_t graph) {
  const auto began = std::exchange(thread_launches.capture_began, 0);
  if (began == 0 || thread_launches.capture_stream != stream) {
    return live.graphs.assign(graph, 0);
  }
  const auto contents = live.graphs.new_contents();
  std::array<std::uint32_t, 128> added{};  // Most launches repeat one that is already in
  const bool is_whole =
      live.launches.take_captured(this_thread().ring, stream, began, [&](auto launch) {
        launch.handle = launch.is_graph ? 0 : launch.handle;
        const auto hash = hooks::hash_of(launch.handle + launch.python_line) | (1U << 31U);
        if (std::exchange(added[hash % added.size()], hash) != hash) {
          live.graphs.add_kernel(contents, launch);
        }
      });
  if (!is_whole) {
    live.graphs.add_kernel(contents, {});
  }
  live.graphs.assign(graph, contents);
}

// The driver has accepted them, and only their second version allows a null function.
std::uintptr_t kernel_of_node(std::uintptr_t parameters) {
  const auto* node = hooks::pointer_at<const CUDA_KERNEL_NODE_PARAMS_v2>(parameters);
  return hooks::address_of(node->func != nullptr ? node->func : node->kern);
}

// A kernel of 0 stands for those that are not known.
void add_node(Graphs& graphs, std::uintptr_t graph, std::uintptr_t kernel) {
  auto contents = graphs.contents_of(graph);
  if (contents == 0) {
    contents = graphs.new_contents();
    graphs.assign(graph, contents);
  }
  graphs.add_kernel(contents, {.handle = kernel});
}

}  // namespace

void begin_launching(LiveState& live) {
  auto& thread = this_thread();
  thread.ring = &live.launches.ring_for(thread_id());
  // Reading Python's frames at each launch costs too much for the bare preload.
  thread.ring->names_python_lines = !settings().run.name.empty();
  read_clock(*thread.ring);
  thread.ring->in_launch = true;
  hooks::mark_launches_at(&thread.ring->in_launch);
}

void observer::launched(const hooks::ThunkFrame& call, std::atomic<bool>* mark, std::uint64_t time,
                        std::uint8_t kind) noexcept {
  if (mark == nullptr) [[unlikely]] {
    return;
  }
  mark->store(false, relaxed);
  auto& ring = LaunchRing::marked_at(*mark);
  if (ring.names_python_lines.load(relaxed)) [[unlikely]] {
    return keep_launch_with_line(call, ring, time, Role{kind});
  }
  keep_launch<false>(call, ring, time, Role{kind});
}

void note_wait(const hooks::Call& call, Role role) {
  if (state.broken_capture != nullptr) {
    state.waited_since_capture = true;
  }
  if (state.live.get() == nullptr) {
    return;
  }
  auto& history = state.live.get()->launches;
  const auto began = this_thread().start_of_wait;
  const auto stream = role == Role::wait_for_stream ? call.argument(0) : 0;
  if (!LaunchHistory::is_default_stream(stream)) {
    return history.finish_stream(stream, began);
  }
  // A launch does not show its context. A copy of nothing does not wait.
  if (state.has_several_contexts() || (role == Role::copy_and_wait && call.argument(2) == 0)) {
    return;
  }
  if (role == Role::wait_for_context) {
    history.finish_all(began);
  } else if (stream == LaunchHistory::per_thread_stream ||
             (stream == 0 && call.per_thread_stream)) {
    if (auto* ring = this_thread().ring) {
      ring->finish_default_stream(began);
    }
  } else {
    history.finish_stream(stream, began);
  }
}

void note_graph_call(const hooks::Call& call, Role role) {
  auto* live = state.live.get();
  if (live == nullptr) {
    return;
  }
  auto& graphs = live->graphs;
  switch (role) {
    case Role::begin_capture:
      state.broken_capture = nullptr;
      thread_launches.capture_stream = call.argument(0);
      thread_launches.capture_began = hooks::advance_time();
      return;
    case Role::end_capture:
      return end_capture(*live, call.argument(0), call.output(1));
    case Role::add_kernel_node:
      return add_node(graphs, call.argument(1), kernel_of_node(call.argument(4)));
    case Role::add_other_node:
      return add_node(graphs, call.argument(1), 0);
    case Role::copy_graph:
      return graphs.assign(call.output(0), graphs.contents_of(call.argument(1)));
    case Role::update_graph:
      return graphs.assign(call.argument(0), graphs.contents_of(call.argument(1)));
    default:
      return graphs.assign(call.argument(0), 0);
  }
}

void note_failed_capture_end() {
  if (auto* live = state.live.get(); live != nullptr && thread_launches.capture_began != 0) {
    end_capture(*live, thread_launches.capture_stream, 0);
  }
}

bool this_thread_is_capturing() { return thread_launches.capture_began != 0; }

}  // namespace cudatrace
