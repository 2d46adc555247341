// The latest launches, and which of them a wait has shown to be finished.
//
// Each thread writes a ring of its own, so launches do not contend. Their times are readings of a
// count that only a wait advances.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

namespace cudatrace {

struct LaunchRecord {
  static constexpr std::uintptr_t unknown_stream = UINTPTR_MAX;

  std::uintptr_t handle = 0;  // A kernel's, or an executable graph's
  std::uintptr_t stub = 0;    // What the runtime was given for it, if its call was seen too
  std::uintptr_t stream = unknown_stream;
  std::uint64_t time = 0;
  std::uint16_t python_line = 0;  // A number from PythonLines
  bool is_graph = false;
};

// Nothing in these two classes takes a lock or allocates.
class alignas(128) LaunchRing {
 public:
  static constexpr std::size_t depth = 2048;
  static constexpr std::uint64_t launches_per_clock_reading = 64;

  static LaunchRing& marked_at(std::atomic<bool>& in_launch) {
    return reinterpret_cast<LaunchRing&>(in_launch);
  }

  // Returns how many there have been.
  std::uint64_t add(const LaunchRecord& launch) {
    constexpr auto relaxed = std::memory_order_relaxed;
    const auto count = count_.load(relaxed);
    auto& slot = slots_[count % depth];
    slot.handle.store(launch.handle, relaxed);
    slot.stub.store(launch.stub, relaxed);
    slot.stream.store(launch.stream, relaxed);
    slot.flags.store((launch.time << time_shift) |
                         (std::uint64_t{launch.python_line} << python_line_shift) |
                         (launch.is_graph ? graph_flag : 0),
                     relaxed);
    count_.store(count + 1, std::memory_order_release);
    // It was last written a whole ring ago, and the driver's next lock would wait for its fetch.
    __builtin_prefetch(&slots_[(count + 2) % depth], 1);
    return count + 1;
  }
  void name_latest(std::uintptr_t stub) {
    slots_[(count_.load(std::memory_order_relaxed) - 1) % depth].stub.store(
        stub, std::memory_order_relaxed);
  }
  void finish_default_stream(std::uint64_t time) { default_finished_ = time; }
  std::uint64_t count() const { return count_; }
  LaunchRecord latest() const { return slots_[(count_ - 1) % depth].record(); }

  // A launch waits once the GPU's queue is full. It is too frequent to be in the CallTable.
  std::atomic<bool> in_launch;  // It must stay the first member
  std::atomic<int> thread;
  std::atomic<std::uint64_t> clock_read_ms;  // At most launches_per_clock_reading ago
  // Only the writer uses these two. They lie here because a launch touches this cache line anyway.
  std::atomic<bool> names_python_lines;
  std::atomic<const void*> latest_outer;  // The CUDA call inside which the latest launch was made

 private:
  friend class LaunchHistory;
  static constexpr std::uint64_t graph_flag = 1;
  static constexpr std::uint64_t captured_flag = 2;
  static constexpr unsigned python_line_shift = 2;
  static constexpr unsigned time_shift = 18;

  struct Slot {
    std::atomic<std::uintptr_t> handle;
    std::atomic<std::uintptr_t> stub;
    std::atomic<std::uintptr_t> stream;
    std::atomic<std::uint64_t> flags;  // Above the two flags lie the Python line and the time

    LaunchRecord record() const;
  };

  // From the latest on, until `visit` gives false. False if it would have gone on past the oldest.
  static bool each(auto& ring, const auto& visit) {
    const std::uint64_t end = ring.count_;
    for (std::uint64_t age = 1; age <= end && age <= depth; ++age) {
      if (auto& slot = ring.slots_[(end - age) % depth]; !visit(slot, slot.record())) {
        return true;
      }
    }
    return end <= depth;
  }

  std::atomic<std::uint64_t> count_;
  std::atomic<std::uint64_t> default_finished_;
  alignas(sizeof(Slot)) std::array<Slot, depth> slots_;
};

class LaunchHistory {
 public:
  static constexpr std::uintptr_t per_thread_stream = 2;  // CU_STREAM_PER_THREAD
  static bool is_default_stream(std::uintptr_t stream) { return stream <= per_thread_stream; }

  LaunchRing& ring_for(int thread);
  std::span<const LaunchRing> rings() const { return {rings_.data(), rings_in_use()}; }

  // All that were launched before that time have finished.
  void finish_all(std::uint64_t time);
  void finish_stream(std::uintptr_t stream, std::uint64_t time);

  bool has_finished(std::uintptr_t stream, std::uint64_t time) const;

  // Visits those that a capture of that stream, by the thread that owns the ring, may have taken
  // since it began. The ones on that very stream did not run. False if some were no longer kept.
  bool take_captured(const LaunchRing* own, std::uintptr_t stream, std::uint64_t since,
                     const auto& visit) {
    bool is_whole = true;
    for (auto& ring : std::span(rings_).first(rings_in_use())) {
      const bool reaches_back = LaunchRing::each(ring, [&](auto& slot, const LaunchRecord& launch) {
        if (launch.time >= since && (launch.stream == stream || &ring == own)) {
          visit(launch);
          slot.flags |= launch.stream == stream ? LaunchRing::captured_flag : 0;
        }
        return launch.time >= since;
      });
      is_whole &= reaches_back;
    }
    return is_whole;
  }

  // `visit(launch, is_pending)` gets those of `first` first, and each ring's from the latest on.
  // False if pending ones may be older than those kept.
  bool each(const LaunchRing* first, const auto& visit) const {
    bool is_whole = true;
    for (const bool is_first : {true, false}) {
      for (const auto& ring : rings()) {
        bool oldest_is_pending = false;
        const auto visit_slot = [&](const auto& slot, const LaunchRecord& launch) {
          oldest_is_pending =
              (slot.flags & LaunchRing::captured_flag) == 0 && !has_finished(ring, launch);
          visit(launch, oldest_is_pending);
          return true;
        };
        if ((&ring == first) == is_first && !LaunchRing::each(ring, visit_slot) &&
            oldest_is_pending) {
          is_whole = false;
        }
      }
    }
    return is_whole;
  }

 private:
  std::size_t rings_in_use() const { return std::min(rings_.size(), threads_.load()); }
  bool has_finished(const LaunchRing& ring, const LaunchRecord& launch) const;

  std::atomic<std::size_t> threads_;
  std::atomic<std::uint64_t> all_finished_;
  std::array<std::atomic<std::uint64_t>, 256> streams_finished_;  // A time, and whose it is
  std::array<LaunchRing, 64>
      rings_;  // Further threads share all but the first, and may lose some launches
};

}  // namespace cudatrace
