#include "hooks/returns.h"

#include <unwind.h>

#include <cerrno>

#include "hooks/abi.h"
#include "hooks/observer.h"
#include "hooks/thunks.h"

namespace cudatrace::hooks {

namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadCalls thread_calls{};

[[gnu::always_inline]] inline Call call_in(const ThunkFrame& frame) {
  const auto& details = details_of(*frame.thunk);
  // The caller found the thunk by a jump through a slot. This makes that an acquire in C++'s terms.
  static_cast<void>(details.next.load(std::memory_order_acquire));
  return {
      .name = details.name(),
      .tag = details.tag,
      .function = frame.thunk->target,
      .return_address = frame.return_address,
      .frame = &frame,
      // A frame that is not wholly above this one was left by a longjmp.
      .outer = frame.outer >= &frame + 1 ? frame.outer : nullptr,
      .argument = frame.arguments(),
      .per_thread_stream = details.per_thread_stream,
  };
}

// The loader has now written its choice over this thunk's address. Gives that function.
[[gnu::noinline]] const void* follow_binding(const Thunk& thunk) {
  const auto& details = details_of(thunk);
  const std::atomic_ref slot(*details.unbound_slot);
  void* bound = slot.load();
  slot.compare_exchange_strong(
      bound, thunk_for(bound, {details.name(), thunk.stack_words, details.returns_status, false,
                               details.per_thread_stream}));
  return behind_thunk(bound);
}

// Both versions of cuGetProcAddress begin (name, out, version, flags).
[[gnu::noinline]] void substitute_result(const Call& call) {
  const auto* name = pointer_at<const char>(call.argument(0));
  auto** result = pointer_at<void*>(call.argument(1));
  if (name != nullptr && result != nullptr) {
    if (auto entry = find_entry_point(name, static_cast<int>(call.argument(2)))) {
      constexpr std::uintptr_t per_thread_default_stream = 2;
      entry->per_thread_stream = (call.argument(3) & per_thread_default_stream) != 0;
      *result = thunk_for(*result, *entry);
    }
  }
}

}  // namespace

const void* current_frame() { return thread_calls.frame; }

void forget_current_frame() { thread_calls.frame = nullptr; }

const void* outermost_return_address(const Call& call) {
  const auto* frame = static_cast<const ThunkFrame*>(call.frame);
  // A frame that a longjmp left may have been written over.
  constexpr std::uintptr_t same_stack = 1 << 20;
  while (frame->outer > frame && address_of(frame->outer) - address_of(frame) < same_stack &&
         is_thunk(frame->outer->thunk)) {
    frame = frame->outer;
  }
  return frame->return_address;
}

void hear_every_return(bool wanted) { thread_calls.report_every_return = wanted ? 1 : 0; }

std::intptr_t thread_calls_offset() {
  return static_cast<std::intptr_t>(address_of(&thread_calls) -
                                    address_of(__builtin_thread_pointer()));
}

void hear_next_launch() { cudatrace_kept.launches_muted = false; }

bool take_launch_request() {
  auto& muted = cudatrace_kept.launches_muted;
  return !muted.load(std::memory_order_relaxed) && !muted.exchange(true);
}

std::uint64_t advance_time() { return ++cudatrace_kept.time; }

void mark_launches_at(std::atomic<bool>* mark) { thread_calls.launch_mark = mark; }

void forget_answers() {
  for (auto& answer : cudatrace_kept.answers) {
    answer.store(0, std::memory_order_relaxed);
  }
}

extern "C" void cudatrace_thunk_entering(ThunkFrame& frame) {
  const int saved_errno = errno;
  frame.outer = thread_calls.frame;
  observer::entering(call_in(frame));
  errno = saved_errno;
}

extern "C" std::uintptr_t cudatrace_thunk_returned(const ThunkFrame& frame, std::uintptr_t result) {
  const int saved_errno = errno;
  const auto& details = details_of(*frame.thunk);
  auto call = call_in(frame);
  call.status = details.returns_status ? static_cast<int>(result) : 0;
  call.result = result;
  if (details.unbound_slot != nullptr) {
    call.function = follow_binding(*frame.thunk);
  }
  if (details.hands_out_functions && call.status == 0) {
    substitute_result(call);
  }
  observer::returned(call);
  errno = saved_errno;
  return result;
}

// An exception or a cancellation is leaving a thunk. The context belongs to the host's unwinder.
extern "C" _Unwind_Reason_Code cudatrace_thunk_unwound(int, _Unwind_Action actions,
                                                       _Unwind_Exception_Class, _Unwind_Exception*,
                                                       _Unwind_Context*) {
  if ((actions & _UA_CLEANUP_PHASE) != 0) {
    thread_calls.frame = nullptr;
  }
  return _URC_CONTINUE_UNWIND;
}

}  // namespace cudatrace::hooks
