// The layouts that C++ shares with the assembly, and what each processor's folder must define.
#pragma once

#define THUNK_COUNT 16384
#define THUNK_CODE_SIZE 16
#define THUNK_SIZE 32
#define THUNK_ROUTE 8
#define THUNK_THREAD_OFFSET 16
#define THUNK_STACK_WORDS 24
#define THUNK_ALWAYS_REPORT 28
#define THUNK_KEEPS 29
#define THUNK_KEPT_ARGUMENT 30
#define KEEPS_LAUNCH 1
#define MOST_STACK_WORDS 30

#define KEPT_COUNT 16
#define KEPT_LAUNCHES_MUTED 8
#define KEPT_ANSWERS 64
#define KEPT_SIZE 192
#define THREAD_LAUNCH_MARK 16
#define ADDRESS_MIXER 0x9e3779b97f4a7c15

#ifndef __ASSEMBLER__

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "hooks/observer.h"
#include "hooks/unwind_rows.h"

namespace cudatrace::hooks {

// All that a successful call reads of its thunk.
struct alignas(THUNK_SIZE) Thunk {
  void* target;
  std::atomic<void*> route;     // One of thunks.S, or the target if its calls go unwatched
  std::intptr_t thread_offset;  // Of ThreadCalls. The GOT has it too, on another page
  std::uint32_t stack_words;
  std::atomic<bool> always_report;
  Keeps keeps;
  std::uint8_t kept_argument;
  std::uint8_t arguments_asked;
};
static_assert(sizeof(Thunk) == THUNK_SIZE && offsetof(Thunk, route) == THUNK_ROUTE &&
              offsetof(Thunk, thread_offset) == THUNK_THREAD_OFFSET &&
              offsetof(Thunk, always_report) == THUNK_ALWAYS_REPORT &&
              offsetof(Thunk, keeps) == THUNK_KEEPS && Keeps{KEEPS_LAUNCH} == Keeps::launch &&
              offsetof(Thunk, stack_words) == THUNK_STACK_WORDS &&
              offsetof(Thunk, kept_argument) == THUNK_KEPT_ARGUMENT);

// What the thunks keep by themselves.
struct alignas(64) Kept {
  std::atomic<std::uint64_t> time;
  std::atomic<bool> launches_muted;
  alignas(64) std::array<std::atomic<std::uint64_t>, KEPT_COUNT> answers;
};
static_assert(sizeof(Kept) == KEPT_SIZE && offsetof(Kept, answers) == KEPT_ANSWERS &&
              offsetof(Kept, time) == 0 && offsetof(Kept, launches_muted) == KEPT_LAUNCHES_MUTED);

// The first thunks, which share a page with Kept.
constexpr std::size_t front_thunk_count = (4096 - sizeof(Kept)) / sizeof(Thunk);

struct ThreadCalls {
  const ThunkFrame* frame;
  std::uint32_t report_every_return;
  std::atomic<bool>* launch_mark;
};
static_assert(offsetof(ThreadCalls, launch_mark) == THREAD_LAUNCH_MARK);

// A call as an entry in entries.S received it. Changes to the arguments take effect.
struct EntryFrame {
  std::array<std::uintptr_t, register_argument_count> arguments;
  std::uintptr_t other_register;
  const void* return_address;
};

// The route that watches this thunk's calls, unless their entries are wanted.
void* usual_route(const Thunk& thunk);

// A place in this row, or at its end, through which cudatrace_call_from can return and be unwound.
// Null if there is none.
const void* return_site_in(const UnwindRow& previous, const UnwindRow& row);

extern "C" {
[[gnu::visibility("hidden")]] extern char cudatrace_thunk_code[];
[[gnu::visibility("hidden")]] extern char cudatrace_thunk_entry_route[];
[[gnu::visibility("hidden")]] extern std::array<Thunk, THUNK_COUNT> cudatrace_thunks;
[[gnu::visibility("hidden")]] extern Kept cudatrace_kept;

// Calls function(a, b, c) with `site` as its return address.
void* cudatrace_call_from(std::uintptr_t a, std::uintptr_t b, std::uintptr_t c, void* function,
                          const void* site);
bool cudatrace_has_shadow_stack();
}

}  // namespace cudatrace::hooks

#endif
