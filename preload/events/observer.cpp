// Receives what the hooks catch. Only observer::launched is elsewhere, in launches.cpp.
#include "hooks/observer.h"

#include "preload/events/calls.h"
#include "preload/events/ending.h"
#include "preload/events/frameworks.h"
#include "preload/events/interest.h"
#include "preload/events/library_reason.h"
#include "preload/events/loads.h"
#include "preload/events/timed_calls.h"
#include "preload/host/settings.h"
#include "preload/output/notices.h"
#include "preload/output/records.h"
#include "preload/state/process_state.h"

namespace cudatrace::observer {

bool active() noexcept {
  return hooks::runs_on_glibc() && (settings().level != Level::off || recording());
}

bool records_processes() noexcept { return recording(); }

hooks::Interest interest_in(std::string_view name) noexcept {
  state.runtimes.note_driver_lookup(name);
  return interest_in_function(name);
}

void started() noexcept {
  pass_on_absolute_paths();
  for (const auto& setting : settings().bad) {
    if (!setting.variable.empty()) {
      notice_bad_setting(setting);
    }
  }
  if (recording()) {
    watch_for_exit();
    begin_records();
  }
}

void object_loaded(const hooks::LoadedObject& object) noexcept {
  state.object_loaded(object);
  if (recording()) {
    note_framework_file(object);
  }
}

void entering(const hooks::Call& call) noexcept {
  if (!in_diagnosis()) {
    note_entry(call);
  }
}

void returned(const hooks::Call& call) noexcept {
  if (in_diagnosis()) {
    return;
  }
  if (settings().level == Level::trace) {
    trace_call(call.name, call.status);
  }
  note_return(call);
}

void printing(hooks::Printer printer, const char* format, va_list arguments) noexcept {
  if (printer == hooks::Printer::driver) {
    state.assertion.hear(format, arguments);
  } else {
    hear_cublas(format, arguments);
  }
}

void load_tried(const hooks::Load& load) noexcept {
  if (in_diagnosis()) {
    return;
  }
  if (settings().level == Level::trace && load.name != nullptr) {
    trace_load(load.name, load.error != nullptr);
  }
  note_load(load);
}

void child_killed(int pid, int signal) noexcept { record_reaped(pid, signal); }

void executing(const hooks::Exec& exec) noexcept { record_exec(exec); }

void exiting(int status) noexcept { report_ending(Ending::exit, status); }

void aborting() noexcept { report_ending(Ending::abort, 0); }

}  // namespace cudatrace::observer
