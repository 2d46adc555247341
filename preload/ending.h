// What is told when the process ends: the failures still held, the notes and the totals.
#pragma once

namespace cudatrace {

// Arranges for close_ledger to run at exit, and for a forked child to start afresh.
void open_ledger();
// May run in a signal handler.
void close_ledger(bool aborted, int status);

}  // namespace cudatrace
