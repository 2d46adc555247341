#include "preload/cases.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <span>

#include "analysis/report/choices.h"
#include "analysis/report/json.h"
#include "analysis/report/text.h"
#include "analysis/rules/diagnose.h"
#include "preload/notices.h"
#include "preload/output.h"
#include "preload/records.h"
#include "preload/settings.h"

namespace cudatrace {

enum class CaseState : std::uint8_t { diagnosing, nothing_to_tell, held, settled, told };

struct RenderedFinding {
  Verdict verdict;
  std::string id;
  std::string subject;
  std::string text;  // Empty if the settings leave it out
  std::string note;  // The same as a note, for when it is judged harmless
  int merit;         // Which of several findings with one cause is told
  bool cuda_never_started;
};

struct Case {
  std::atomic<Key> key;
  std::atomic<CaseState> state;
  std::atomic<std::uint64_t> count;
  std::atomic<unsigned> number;
  std::atomic<bool> launched_since;
  // Copies of the verdict's, which settle reads while the case may be being diagnosed afresh.
  std::atomic<Key> topic;
  std::atomic<std::uint64_t> amount;
  std::atomic<const RenderedFinding*> rendered;
};

namespace {

constexpr std::size_t capacity = 512;

struct Ledger {
  std::array<Case, capacity> cases;
  std::array<std::atomic<Case*>, capacity> in_order;
  std::atomic<std::size_t> size;
  std::array<std::atomic<Key>, capacity> causes_told;
  std::atomic<unsigned> last_number;
  std::atomic<int> being_diagnosed;
  std::atomic<bool> launched;
  std::atomic<bool> closed;
};

constinit Ledger ledger{};
constinit std::atomic<pid_t> owner = 0;

template <typename Visit>
void each_case(const Visit& visit) {
  for (const auto& entry : std::span(ledger.in_order).first(ledger.size)) {
    if (Case* known = entry.load()) {
      visit(*known);
    }
  }
}

bool change(Case& known, CaseState from, CaseState to) {
  return known.state == from && known.state.compare_exchange_strong(from, to);
}

bool is_first_to_tell(Key cause) {
  for (auto& entry : ledger.causes_told) {
    Key found = 0;
    if (entry.compare_exchange_strong(found, cause) || found == cause) {
      return found == 0;
    }
  }
  return false;
}

void tell(const Case& known) {
  const Uninterrupted uninterrupted;
  const RenderedFinding& rendered = *known.rendered;
  if (is_first_to_tell(rendered.verdict.cause) && !rendered.text.empty()) {
    write_log(rendered.text);
  }
  record_told(known.number);
}

void hold(Case& known) {
  known.launched_since = false;
  hooks::hear_next_launch();
}

std::string render(const Finding& finding, const Facts& facts) {
  if (!settings().shows(finding.severity) || is_listed(settings().ignore, finding)) {
    return {};
  }
  return settings().json ? finding_json(finding, facts)
                         : finding_text(finding, facts, style_for(log_is_terminal()));
}

int merit_of(const Finding& finding) {
  const bool has_whole_fix = !finding.fixes.empty() && !finding.fixes.front().env.empty();
  return (finding.severity == Severity::error ? 4 : 0) +
         (finding.certainty == Certainty::seen ? 2 : 0) + (has_whole_fix ? 1 : 0);
}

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
  hooks::watch_everything_again();
}

}  // namespace

void open_ledger() {
  if (pid_t nobody = 0; owner == 0 && owner.compare_exchange_strong(nobody, getpid())) {
    pthread_atfork(nullptr, nullptr, start_again_in_child);
    on_exit([](int status, void*) { close_ledger(false, status); }, nullptr);
  }
}

Sighting sight(Key key, bool afresh) {
  for (std::size_t probe = 0; probe < capacity; ++probe) {
    Case& known = ledger.cases[((key >> 16U) + probe) % capacity];
    Key found = known.key;
    const bool claimed = found == 0 && known.key.compare_exchange_strong(found, key);
    if (!claimed && found != key) {
      continue;
    }
    if (claimed) {
      open_ledger();
      ledger.in_order.at(ledger.size++) = &known;
    }
    const bool reopened = !claimed && change(known, CaseState::settled,
                                             afresh ? CaseState::diagnosing : CaseState::held);
    if (reopened) {
      known.count = 0;
      hold(known);
    }
    if (reopened && !afresh) {
      record_reopened(known.number);
    }
    ++known.count;
    const bool is_new = claimed || (reopened && afresh);
    if (is_new) {
      ++ledger.being_diagnosed;
    }
    return {&known, is_new};
  }
  return {};
}

Sighting sight_once(Key key) {
  const auto sighting = sight(key);
  if (sighting.of != nullptr) {
    sighting.of->count = 1;
  }
  return sighting;
}

bool ledger_is_crowded() { return ledger.size > capacity / 4; }

void decide_case(Case& open, const Finding& finding, const Facts& facts, const Verdict& verdict,
                 const Undisturbed& proof) {
  prepare_output();
  auto as_note = finding;
  as_note.severity = Severity::note;
  auto* rendered = new RenderedFinding{
      .verdict = verdict,
      .id = finding.id,
      .subject = finding.subject,
      .text = render(finding, facts),
      .note = render(as_note, facts),
      .merit = merit_of(finding),
      .cuda_never_started = keeps_gpu_unused(finding),
  };
  if (verdict.cause == 0) {
    rendered->verdict.cause = key_of(finding.id, {key_of(finding.subject)});
  }
  delete open.rendered.exchange(rendered);
  open.topic = verdict.topic;
  open.amount = verdict.amount;
  open.number = ++ledger.last_number;
  record_event(open.number, verdict.urgency, rendered->verdict.cause, facts, proof);
  if (verdict.urgency == Urgency::now) {
    tell(open);
    open.state = CaseState::told;
  } else {
    hold(open);
    open.state = CaseState::held;
  }
}

void close_case(Case& open) {
  change(open, CaseState::diagnosing, CaseState::nothing_to_tell);
  --ledger.being_diagnosed;
}

bool tell_consequence(Case& cause) {
  if (change(cause, CaseState::held, CaseState::told)) {
    tell(cause);
    return true;
  }
  const bool told = cause.state == CaseState::told || cause.state == CaseState::diagnosing;
  cause.count += told && cause.key != 0 ? 1 : 0;
  return told && cause.key != 0;
}

void settle(Key topic, std::uint64_t amount) {
  each_case([&](Case& known) {
    if (known.topic == topic && known.amount <= amount &&
        change(known, CaseState::held, CaseState::settled)) {
      record_settled(known.number);
    }
  });
}

void note_launch() {
  if (hooks::take_launch_request()) {
    open_ledger();
    ledger.launched = true;
    each_case([](Case& known) { known.launched_since = true; });
    record_launch();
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
