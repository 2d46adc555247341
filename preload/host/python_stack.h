// Finds this process's Python. A thread's frames cannot change while it is inside a CUDA call.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "analysis/live/python_frames.h"
#include "analysis/live/python_lines.h"
#include "preload/host/address_space.h"

namespace cudatrace {

class PythonStack {
 public:
  // Nothing unless the process has a CPython whose layout is known.
  static std::optional<PythonStack> find(const AddressSpace& space);

  // The innermost frame that is not a library's. A wrong pointer only costs the answer.
  std::optional<PythonFrame> users_frame(const AddressSpace& space);
  // Whether `read_directly` may be used: the layout has just proved right, and this Python is one
  // that cannot be unloaded.
  bool is_safe_to_read(const AddressSpace& space);
  // The same frame's number in `lines`, or 0, with no system call. Only for the main thread: the
  // frames of any other are freed under it when Python shuts down.
  std::uint16_t read_directly(PythonLines& lines);

  const PythonInterpreter& interpreter() const { return frames_.interpreter(); }
  std::uintptr_t thread_state() const;  // This thread's, or 0

 private:
  explicit PythonStack(PythonInterpreter python) : frames_(python) {}

  std::uint16_t number_of(std::uintptr_t frame, PythonLines& lines) const;

  PythonFrames frames_;
  std::array<std::uint64_t, 256> recent_lines_{};  // Fingerprints, with numbers in their low bits
  int (*is_running_)() = nullptr;
  void* (*thread_state_)() = nullptr;
  bool stays_loaded_ = false;
};

}  // namespace cudatrace
