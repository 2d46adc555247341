#include "preload/successes.h"

#include "preload/allocations.h"
#include "preload/driver.h"
#include "preload/handles.h"
#include "preload/inquiry.h"
#include "preload/records.h"
#include "preload/roles.h"
#include "preload/runtimes.h"
#include "preload/settings.h"
#include "preload/triage.h"
#include "preload/witnesses.h"

namespace cudatrace {
namespace {

using hooks::pointer_at;

// Once CUDA has accepted a call, the pointers that it needed are good.
template <typename T = std::uintptr_t>
T output(const hooks::Call& call) {
  return call.argument(0) != 0 ? *pointer_at<const T>(call.argument(0)) : T{};
}

void note_start(const hooks::Call& call) {
  settle(init_topic);
  if (!note_init(call.function, true)) {
    return;
  }
  note_initialiser(hooks::outermost_return_address(call));
  if (recording()) {
    undisturbed([](const Undisturbed& proof) {
      Inquiry inquiry(proof);
      inquiry.gather_facts();
      record_cuda_start(inquiry.facts, proof);
    });
  }
}

// From 13 on, the driver call that fails names the kernel, and PyTorch registers tens of thousands.
bool needs_registrations(const hooks::Call& call) {
  return shared_runtime_at(call.function).major < 13;
}

void note_handle(const hooks::Call& call, Role role, std::uintptr_t source) {
  switch (role) {
    case Role::load_image:
      settle(image_topic);
      return remember_handle(output(call), HandleKind::image, source, nullptr);
    case Role::load_file:
      settle(image_topic);
      return remember_handle(output(call), HandleKind::file, 0, pointer_at<const char>(source));
    case Role::get_function:
    case Role::get_kernel:
      return remember_handle(output(call),
                             role == Role::get_kernel ? HandleKind::kernel : HandleKind::part,
                             source, pointer_at<const char>(call.argument(2)));
    case Role::get_part:
      return remember_handle(output(call), HandleKind::part, source, nullptr);
    case Role::register_image:
      if (needs_registrations(call)) {
        remember_handle(call.result, HandleKind::image, call.argument(0), nullptr);
      }
      return;
    case Role::register_stub:
      if (needs_registrations(call)) {
        remember_handle(call.argument(1), HandleKind::host_stub, call.argument(0),
                        pointer_at<const char>(call.argument(3)));
      }
      return;
    default:
      return;
  }
}

// Most of PyTorch's calls are such questions. Once CUDA has started, a fork watches them again.
void let_pass(const hooks::Call& call) {
  if (cuda_has_started() && !settings().shows(Severity::note)) {
    hooks::stop_watching(call);
  }
}

}  // namespace

void note_success(const hooks::Call& call) {
  const auto& row = role_row(call.tag);
  const auto subject = row.subject >= 0 ? call.argument(row.subject) : 0;
  if (is_launch(row.role)) {
    note_launch();
    return;
  }
  switch (row.role) {
    case Role::init:
      return note_start(call);
    case Role::driver_version:
      note_driver_version(call.function, output<int>(call));
      return call.outer == nullptr ? witness_version_question(call) : void();
    case Role::make_context:
      settle(context_topic);
      return call.outer == nullptr ? witness_context(call) : void();
    case Role::set_context:
      return settle(context_topic);
    case Role::end_context:
      return forget_allocations();
    case Role::allocate:
      remember_allocation(output(call), subject);
      return settle(memory_topic, subject);
    case Role::allocate_elsewhere:
    case Role::allocate_on_host:
      return settle(memory_topic, subject);
    case Role::release:
      return forget_allocation(subject);
    case Role::compile:
      return settle(compile_topic);
    case Role::ask_what_is_current:
      return let_pass(call);
    default:
      return note_handle(call, row.role, subject);
  }
}

}  // namespace cudatrace
