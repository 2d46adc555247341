#include "preload/ending.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#include "hooks/observer.h"
#include "preload/ledger.h"
#include "preload/notices.h"
#include "preload/output.h"
#include "preload/records.h"

namespace cudatrace {
namespace {

constinit std::atomic<pid_t> owner = 0;

bool is_due(const Case& known, bool ended_badly) {
  return known.state == CaseState::held &&
         worth_telling(known.rendered.load()->verdict.urgency,
                       {ended_badly, ledger.launched, known.launched_since});
}

// In the order in which they came, which puts the root cause first.
void tell_held(bool ended_badly) {
  each_case([&](Case& known) {
    if (!is_due(known, ended_badly)) {
      return;
    }
    const RenderedFinding& rendered = *known.rendered;
    bool outdone = false;
    each_case([&](const Case& other) {
      const RenderedFinding* rival = is_due(other, ended_badly) ? other.rendered.load() : nullptr;
      outdone |= rival != nullptr && rival->verdict.cause == rendered.verdict.cause &&
                 rival->merit > rendered.merit;
    });
    if (!outdone && change(known, CaseState::held, CaseState::told)) {
      tell(known);
    }
  });
}

void tell_notes() {
  each_case([](Case& known) {
    if (change(known, CaseState::held, CaseState::nothing_to_tell) ||
        change(known, CaseState::settled, CaseState::nothing_to_tell)) {
      const RenderedFinding& rendered = *known.rendered;
      if (!rendered.note.empty() && is_first_to_tell(rendered.verdict.cause)) {
        write_log(rendered.note);
      }
    }
  });
}

void tell_totals(bool ended_well) {
  bool cuda_never_started = false;
  each_case([&](const Case& known) {
    if (known.state != CaseState::told) {
      return;
    }
    const RenderedFinding& rendered = *known.rendered;
    const Case* first = nullptr;
    std::uint64_t count = 0;
    each_case([&](const Case& other) {
      if (other.state == CaseState::told &&
          other.rendered.load()->verdict.cause == rendered.verdict.cause) {
        first = first != nullptr ? first : &other;
        count += other.count;
      }
    });
    if (first == &known && count > 1) {
      record_repeats(rendered.id, rendered.subject, count);
      if (!rendered.text.empty()) {
        notice_repeats(rendered.id, rendered.subject, count);
      }
    }
    cuda_never_started |= rendered.cuda_never_started && !rendered.text.empty();
  });
  if (cuda_never_started && ended_well && !ledger.launched) {
    notice_gpu_unused();
  }
}

void start_again_in_child() {
  std::construct_at(&ledger);
  owner = getpid();
  hooks::hear_next_launch();
}

}  // namespace

void open_ledger() {
  if (pid_t nobody = 0; owner == 0 && owner.compare_exchange_strong(nobody, getpid())) {
    pthread_atfork(nullptr, nullptr, start_again_in_child);
    on_exit([](int status, void*) { close_ledger(false, status); }, nullptr);
  }
}

void close_ledger(bool aborted, int status) {
  // A vfork child shares the ledger, and a child of a bare clone has a copy.
  if (owner == 0 || owner != getpid()) {
    return;
  }
  const Uninterrupted uninterrupted;
  // A thread that only repeated a failure can get here before the first has been diagnosed.
  const int own = is_undisturbed() ? 1 : 0;
  for (int waited_ms = 0; waited_ms < 3000 && ledger.being_diagnosed > own; ++waited_ms) {
    const timespec millisecond{0, 1'000'000};
    nanosleep(&millisecond, nullptr);
  }
  const bool ended_badly = aborted || (status & 0xff) != 0;
  tell_held(ended_badly);
  if (!ledger.closed.exchange(true)) {
    tell_notes();
    tell_totals(!ended_badly);
    record_end(aborted, status & 0xff);
  }
}

}  // namespace cudatrace
