#include "preload/ledger.h"

#include "preload/output.h"
#include "preload/records.h"

namespace cudatrace {

constinit Ledger ledger{};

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

}  // namespace cudatrace
