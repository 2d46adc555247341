// The failures of this process: which are new, held or told, and how often each came.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "analysis/facts/facts.h"
#include "analysis/facts/finding.h"
#include "analysis/facts/urgency.h"
#include "preload/undisturbed.h"

namespace cudatrace {

// A hash that is never 0.
using Key = std::uint64_t;
constexpr Key key_of(std::string_view text, std::initializer_list<std::uint64_t> numbers = {}) {
  constexpr Key prime = 0x100000001b3;
  Key key = 0xcbf29ce484222325;
  for (const char letter : text) {
    key = (key ^ static_cast<unsigned char>(letter)) * prime;
  }
  for (const auto number : numbers) {
    key = (key ^ number ^ (key >> 29U)) * prime;
  }
  return key | 1U;
}

struct Case;

struct Verdict {
  Urgency urgency = Urgency::now;
  // A held failure is settled by a success on the same topic, of at least that amount.
  Key topic = 0;
  std::uint64_t amount = 0;
  // Findings with the same cause are told once. By default it is their id and subject.
  Key cause = 0;
};

struct Sighting {
  Case* of = nullptr;   // Null if the ledger is full
  bool is_new = false;  // Then the caller must diagnose it, and end with close_case
};

// Counts one failure. A settled case is held again as it was, or is new again if `afresh`.
Sighting sight(Key key, bool afresh = false);
// For a sign of failure that comes any number of times for one failure.
Sighting sight_once(Key key);
bool ledger_is_crowded();

// Renders the finding now, so that telling it later needs no allocation.
void decide_case(Case& open, const Finding& finding, const Facts& facts, const Verdict& verdict,
                 const Undisturbed& proof);
void close_case(Case& open);

// A later failure that is only an echo of this one. False if the case has nothing to tell.
bool tell_consequence(Case& cause);
void settle(Key topic, std::uint64_t amount = 0);
void note_launch();

}  // namespace cudatrace
