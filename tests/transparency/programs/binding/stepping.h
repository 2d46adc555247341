// As a sampling profiler might, interrupts a call at each of its instructions and unwinds.
#pragma once

#include <execinfo.h>
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

enum { trap_flag = 0x100, most_frames = 64 };

static volatile int steps_left, lost_backtraces;
static void* outermost;

static void* outermost_frame(void) {
  void* frames[most_frames];
  return frames[backtrace(frames, most_frames) - 1];
}

static void on_step(int signal, siginfo_t* info, void* context) {
  lost_backtraces += outermost_frame() != outermost;
  greg_t* flags = &((ucontext_t*)context)->uc_mcontext.gregs[REG_EFL];
  *flags = --steps_left > 0 ? *flags | trap_flag : *flags & ~trap_flag;
}

// Enough steps for the caller's pushes, the longest route both ways, and a short function.
static void start_stepping(void) {
  outermost = outermost_frame();
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
  steps_left = 200;
  __asm__ volatile("int3");
}
