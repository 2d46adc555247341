// Where the hooks' news comes in.
#include "hooks/observer.h"

#include "preload/calls.h"
#include "preload/driver.h"
#include "preload/ending.h"
#include "preload/loads.h"
#include "preload/notices.h"
#include "preload/records.h"
#include "preload/roles.h"
#include "preload/runtimes.h"
#include "preload/settings.h"

namespace cudatrace::observer {
namespace {

hooks::Successes successes_heard(Watch watch) {
  if (settings().level == Level::trace || watch == Watch::successes ||
      (watch == Watch::first_success && !settings().shows(Severity::note))) {
    return hooks::Successes::all;
  }
  return watch == Watch::recoveries ? hooks::Successes::on_request : hooks::Successes::none;
}

}  // namespace

bool active() noexcept { return settings().level != Level::off || recording(); }

bool records_execs() noexcept { return recording(); }

hooks::Interest interest_in(std::string_view name) noexcept {
  note_driver_lookup(name);
  const auto tag = role_tag(name);
  const auto& row = role_row(tag);
  const auto watch = watch_for(row);
  hooks::Interest interest{
      .tag = tag, .successes = successes_heard(watch), .arguments = arguments_read(row)};
  if (watch == Watch::kernels || watch == Watch::new_answers) {
    interest.keeps = watch == Watch::kernels ? hooks::Keeps::kernel : hooks::Keeps::answer;
    interest.kept_argument = row.subject;
  }
  return interest;
}

void started() noexcept {
  warn_of_bad_settings();
  if (recording()) {
    open_ledger();
    record_start();
  }
}

void object_loaded(const hooks::LoadedObject& object) noexcept {
  note_possible_driver(object);
  note_possible_runtime(object);
}

void returned(const hooks::Call& call) noexcept {
  if (is_undisturbed()) {
    return;
  }
  if (settings().level == Level::trace) {
    trace_call(call.name, call.status);
  }
  note_return(call);
}

void load_tried(const hooks::Load& load) noexcept {
  if (is_undisturbed()) {
    return;
  }
  if (settings().level == Level::trace && load.name != nullptr) {
    trace_load(load.name, load.error != nullptr);
  }
  note_load(load);
}

void executing(const hooks::Exec& exec) noexcept { record_exec(exec); }

void exiting(int status) noexcept { close_ledger(false, status); }

void aborting() noexcept { close_ledger(true, 0); }

}  // namespace cudatrace::observer
