#include "cli/report.h"

#include <algorithm>
#include <cstring>

#include "analysis/text/quoting.h"
#include "analysis/text/strings.h"
#include "cli/bundle/dossier.h"
#include "cli/job/telling.h"
#include "cli/output.h"
#include "cli/page/page.h"
#include "cli/writing.h"

namespace cudatrace {
namespace {

void write_page(const std::string& path, const std::string& page) {
  if (!write_file(path, page, 0666)) {
    throw BadInput(cat("cannot write ", path, ": ", std::strerror(errno)));
  }
}

std::string closing_text(const Dossier& dossier) {
  std::string text;
  for (const auto& what : dossier.not_collected) {
    text += cat("cudatrace: not collected: ", printable(what), "\n");
  }
  return cat(text, "cudatrace: ", printable(job_text(dossier.job)),
             dossier.job.causes.empty() ? "; no CUDA failure was found" : "", "\n");
}

}  // namespace

int report(const ReportOptions& options) {
  const auto dossier = read_dossier(options.inputs);
  const auto& job = dossier.job;
  Output output(options.json);
  for (const auto& damage : dossier.damage) {
    complain(damage);
  }
  if (job.all.processes == 0 && job.causes.empty() && !dossier.damage.empty()) {
    return exit_bad_input;
  }
  for (const auto& cause : job.causes) {
    if (options.json) {
      print(cause_json(cause, job));
    } else {
      output.finding(full_finding(cause, job), cause.facts(), true);
    }
  }
  print(options.json ? job_json(job) : closing_text(dossier));
  if (!options.html.empty()) {
    write_page(options.html, page_html(dossier));
  }
  if (std::ranges::any_of(job.causes, [](const Cause& cause) {
        return cause.finding.severity == Severity::error;
      })) {
    return exit_error_found;
  }
  // What could not be read may have held the failure.
  return dossier.damage.empty() ? exit_nothing_wrong : exit_bad_input;
}

}  // namespace cudatrace
