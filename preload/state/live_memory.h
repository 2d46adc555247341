// This process's LiveState, and each thread's places in it.
#pragma once

#include <atomic>

#include "analysis/live/live_state.h"

namespace cudatrace {

struct ThreadState {
  enum class Python : std::uint8_t { undecided, unread, read };

  LaunchRing* ring;
  CallTable::Slot* call;        // The innermost
  std::uint64_t start_of_wait;  // Of the latest, in the time of launches
  int id;
  Python python;
};

[[gnu::always_inline]] inline ThreadState& this_thread() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local ThreadState thread{};
  return thread;
}

int thread_id();

class LiveMemory {
 public:
  // Null until `make` has succeeded.
  LiveState* get() const { return state_.load(std::memory_order_acquire); }
  // True for the one caller that made it. Where it cannot be shared, it is private.
  bool make();
  int segment() const { return segment_; }  // -1 if it is private
  // In a forked child, which must not write to its parent's.
  void leave();

 private:
  std::atomic<LiveState*> state_ = nullptr;
  std::atomic<int> segment_ = 0;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace cudatrace
