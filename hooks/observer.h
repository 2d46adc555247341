// All that passes between the hooks and the rest of the library.
//
// Code in hooks/ sits between a program and its loader or its CUDA libraries, so it obeys these:
//  - It may run before any constructor of ours, and after every destructor.
//  - It leaves errno and dlerror as it found them.
//  - It holds no lock across a call that it passes on, and a thunk calls no dl* function.
//  - It has no cleanups: the host's exceptions unwind through it with the host's unwinder.
#pragma once

#include <array>
#include <atomic>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "hooks/loaded_object.h"
#ifdef __aarch64__
#include "hooks/aarch64/convention.h"
#else
#include "hooks/x86_64/convention.h"
#endif

namespace cudatrace::hooks {

// What a thunk does with a successful call by itself, so that the observer seldom hears of one.
enum class Keeps : std::uint8_t {
  nothing,
  launch,  // It sets the thread's launch mark, and then calls observer::launched
  answer,  // The call answers through argument 0, and is heard if that is new for the argument
};

enum class Successes : std::uint8_t { none, on_request, all };

// What the observer wants to hear of one function, besides its failures.
struct Interest {
  std::uint16_t tag = 0;  // Its own to choose; it comes back with each call
  Successes successes = Successes::none;
  Keeps keeps = Keeps::nothing;
  // For an answer, an argument that is passed in a register. For a launch, its `kind`.
  std::uint8_t kept_argument = 0;
  bool entries = false;                // It wants observer::entering too. Only with Successes::all
  std::uint8_t arguments = UINT8_MAX;  // It asks for no more than this many of the first
};

// The words of a call's integer and pointer arguments, as they were on entry.
struct Arguments {
  std::span<const std::uintptr_t> in_registers;
  const std::uintptr_t* on_stack;

  [[gnu::always_inline]] std::uintptr_t operator()(std::size_t index) const {
    return index < in_registers.size() ? in_registers[index]
                                       : on_stack[index - in_registers.size()];
  }
};

// Where a struct of over 16 bytes that is passed by value lies: on the stack, where it takes no
// register, or behind a pointer that takes its place among the arguments.
#ifdef __aarch64__
constexpr bool large_structs_are_on_stack = false;
#else
constexpr bool large_structs_are_on_stack = true;
#endif

// A CUDA call that has just returned, or that is about to be made and has no result yet.
struct Call {
  std::string_view name;  // Without _v2 or _ptsz, except in cuBLAS
  std::uint16_t tag;
  int status;
  std::uintptr_t result;
  const void* function;
  const void* return_address;
  const void* frame;  // Identifies this call while it runs
  const void* outer;  // The frame of the CUDA call that this one was made inside, or null
  Arguments argument;
  bool per_thread_stream;  // In this variant of the function, stream 0 is the thread's own

  // What it wrote through that argument. Only after a success: CUDA has then accepted the pointer.
  template <typename T = std::uintptr_t>
  [[gnu::always_inline]] T output(std::size_t index = 0) const {
    return argument(index) != 0 ? *pointer_at<T const>(argument(index)) : T{};
  }
};

struct Thunk;

// What a thunk saves of a call. The caller's stack arguments follow it.
struct ThunkFrame {
  std::array<std::uintptr_t, register_argument_count> register_arguments;
  const ThunkFrame* outer;
  const Thunk* thunk;
  const void* saved_frame_pointer;
  const void* return_address;

  [[gnu::always_inline]] Arguments arguments() const {
    return {register_arguments, pointer_at<const std::uintptr_t>(address_of(this + 1))};
  }
};

enum class Printer : std::uint8_t { driver, cublas };

struct Load {
  const char* name;   // Null if only the error was seen
  const char* error;  // Null if it succeeded
  const void* return_address;
};

struct Exec {
  const char* path;
  bool searches_path;
  const char* const* arguments;  // Null for execl and its like
  const char* const* environment;
};

// The innermost CUDA call that this thread is in, or null.
const void* current_frame();
// Where the outermost CUDA call around this one will return to.
const void* outermost_return_address(const Call& call);
// The call that this thread seemed to be in was left by a longjmp.
void forget_current_frame();
// While set, the observer hears of every return on this thread.
void hear_every_return(bool wanted);

// From now on the observer hears of the successes that it wanted on request. Takes a lock.
void request_successes();

// The observer hears of successful launches from the first, or from this call, until it takes the
// request back. That gives false if there was none.
void hear_next_launch();
bool take_launch_request();
// The time is a count that only this function advances, so launches only read it. A launch with a
// lower time than the one that it gives had returned by then.
std::uint64_t advance_time();
// This thread's launches set it as they begin. While it is null, they call observer::entering.
void mark_launches_at(std::atomic<bool>* mark);
// Every answer is new again.
void forget_answers();

// Later calls of that function jump straight to it, and not even their failures are heard.
void stop_watching(const Call& call);
void watch_everything_again();

// Whether this thread is inside a dlopen, as it is while a library's constructors run.
bool is_loading();
// Whether a call of that symbol would get a thunk.
bool is_entry_point(std::string_view symbol);
// In a program of another C library, such as musl, every call is only passed on.
bool runs_on_glibc();
std::uintptr_t first_link_map();
LoadedObject this_library();
extern "C" void cudatrace_call_on_stack(void* argument, void (*function)(void*), void* stack_top);

}  // namespace cudatrace::hooks

// The library defines these.
namespace cudatrace::observer {

bool active() noexcept;
bool records_processes() noexcept;
hooks::Interest interest_in(std::string_view name) noexcept;

void started() noexcept;
// Relocated, and not yet initialised. The loader's lock may be held.
void object_loaded(const hooks::LoadedObject& object) noexcept;
void entering(const hooks::Call& call) noexcept;
void returned(const hooks::Call& call) noexcept;
// The thunks call this directly, after each launch that succeeds. `mark` is the thread's, or null.
// The attributes put it at the start of their page.
[[gnu::section(".text.sorted.cudatrace_1"), gnu::aligned(4096)]] void launched(
    const hooks::ThunkFrame& call, std::atomic<bool>* mark, std::uint64_t time,
    std::uint8_t kind) noexcept asm("cudatrace_launched");
void printing(hooks::Printer printer, const char* format, va_list arguments) noexcept;
void load_tried(const hooks::Load& load) noexcept;
// These four may be in a signal handler or a vfork child.
void child_killed(int pid, int signal) noexcept;
void executing(const hooks::Exec& exec) noexcept;
void exiting(int status) noexcept;
void aborting() noexcept;

}  // namespace cudatrace::observer
