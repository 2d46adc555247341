// Reads a thread's CPython frames, in this process or another. It needs no GIL, and runs no Python.
#pragma once

#include <array>
#include <cstdint>

#include "analysis/facts/python_frame.h"
#include "analysis/live/table_parts.h"
#include "analysis/system/process_memory.h"

namespace cudatrace {

// A PythonFrame that needs no allocation.
struct PythonLine {
  FixedText<512> file;
  FixedText<124> function;
  int line;

  PythonFrame frame() const {
    return {std::string(file.view()), line, std::string(function.view())};
  }
};

struct PythonInterpreter {
  int minor;  // Of version 3, with the GIL
  std::uintptr_t code_type;
  std::uintptr_t text_type;

  bool is_known() const;
};

class PythonFrames {
 public:
  explicit PythonFrames(PythonInterpreter python) : python_(python) {}

  // The innermost frame that is not a library's, or 0. A wrong pointer only costs the answer.
  // Without `memory` it makes no system call, and the frames must be this thread's.
  std::uintptr_t users_frame(const ProcessMemory* memory, std::uintptr_t thread_state);
  bool describe(const ProcessMemory* memory, std::uintptr_t frame, PythonLine& found) const;
  // A hash of all that `describe` reads, for a frame of this thread. It is much quicker. Addresses
  // would not do, as a notebook's next cell is compiled into the memory of its last.
  std::uint64_t fingerprint(std::uintptr_t frame) const;

  // Then the layout has proved right.
  bool has_read_a_frame() const { return has_read_a_frame_; }
  const PythonInterpreter& interpreter() const { return python_; }

 private:
  PythonInterpreter python_;
  bool has_read_a_frame_ = false;
  std::array<std::uintptr_t, 256> known_files_{};  // So that each name is searched only once
};

}  // namespace cudatrace
