#include "cli/run.h"

#include "cli/preferences.h"
#include "cli/run/closing.h"
#include "cli/run/recording.h"

namespace cudatrace {

int run(const RunOptions& options) {
  WatchedChild child;
  try {
    Recording recording(options.folder.empty() ? setting("CUDATRACE_DIR") : options.folder);
    child = recording.run(options.command, false);
    tell_causes(recording.folder());
  } catch (const std::exception&) {
    // Once the command has run, its status is worth more than a report that cannot be written.
    if (child.pid == 0) {
      throw;
    }
  }
  return end_as(child);
}

}  // namespace cudatrace
