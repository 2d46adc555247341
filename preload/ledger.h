// The table behind cases.h and ending.h. It takes no lock, and telling a case allocates nothing.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string>

#include "preload/cases.h"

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

constexpr std::size_t ledger_capacity = 512;

struct Ledger {
  std::array<Case, ledger_capacity> cases;
  std::array<std::atomic<Case*>, ledger_capacity> in_order;
  std::atomic<std::size_t> size;
  std::array<std::atomic<Key>, ledger_capacity> causes_told;
  std::atomic<unsigned> last_number;
  std::atomic<int> being_diagnosed;
  std::atomic<bool> launched;
  std::atomic<bool> closed;
};

extern constinit Ledger ledger;

template <typename Visit>
void each_case(const Visit& visit) {
  for (const auto& entry : std::span(ledger.in_order).first(ledger.size)) {
    if (Case* known = entry.load()) {
      visit(*known);
    }
  }
}

// True for the one thread that makes the change.
bool change(Case& known, CaseState from, CaseState to);
bool is_first_to_tell(Key cause);
void tell(const Case& known);

}  // namespace cudatrace
