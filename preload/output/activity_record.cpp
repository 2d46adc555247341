#include "preload/output/activity_record.h"

#include <utility>

#include "analysis/facts/record_schema.h"
#include "analysis/system/this_process.h"

namespace cudatrace {
namespace {

void add_ms(FixedLine& line, std::string_view key, std::uint64_t ms) {
  line.key(key).number(static_cast<std::int64_t>(ms));
}

void add_flag(FixedLine& line, std::string_view key, bool value) {
  line.key(key).text(value ? "true" : "false");
}

void add_python(FixedLine& line, const PythonLine* python) {
  if (python != nullptr) {
    line.text(R"(,"python":{"file":)").quoted(python->file.view()).key("line").number(python->line);
    line.key("function").quoted(python->function.view()).text("}");
  }
}

void add_communicator(FixedLine& line, const LiveCommunicator& communicator, const LiveState& live,
                      std::size_t most, Moment now) {
  line.text(R"({"id":)").number(communicator.id).key("rank").number(communicator.rank);
  line.key("size").number(communicator.size).key("latest").text("[");
  const char* separator = "";
  communicator.each_latest(most, [&](std::uint64_t number, const EnteredCollective& entered) {
    line.text(std::exchange(separator, ",")).text(R"({"name":)").quoted(entered.name.view());
    line.key("number").number(static_cast<std::int64_t>(number));
    line.key("elements").number(static_cast<std::int64_t>(entered.elements));
    add_ms(line, "ms_ago", now.ms_since(entered.at_ms));
    add_python(line, live.python_lines.line(entered.python_line));
    add_flag(line, "has_finished", live.launches.has_finished(entered.stream, entered.launch_time));
    line.text("}");
  });
  add_flag(line.text("]"), "was_aborted", communicator.was_aborted);
  if (communicator.ended_at_ms != 0) {
    add_ms(line, "ended_ms_ago", now.ms_since(communicator.ended_at_ms));
  }
  line.text("}");
}

}  // namespace

// The keys are the fields of Activity.
void add_activity(FixedLine& line, const LiveState& live, std::size_t most_collectives) {
  const Moment now;
  line.key(record_key::facts)
      .text(R"({"event":{"kind":"wait","activity":{"time":)")
      .quoted(time_now().data());
  // Of the calls only the longest, which is its thread's outermost.
  TimedCall longest{};
  std::uintptr_t its_frame = 0;
  live.calls.each([&](const TimedCall& call, std::uintptr_t frame) {
    if (its_frame == 0 ||
        (call.thread == longest.thread ? frame > its_frame : call.began_ms < longest.began_ms)) {
      longest = call;
      its_frame = frame;
    }
  });
  if (its_frame != 0) {
    line.key("calls")
        .text(R"([{"thread":)")
        .number(longest.thread)
        .key("name")
        .quoted(longest.name.view());
    add_ms(line, "ms", now.ms_since(longest.began_ms));
    add_python(line, live.python_lines.line(longest.python_line));
    line.text("}]");
  }
  line.key("world_size").number(live.world_size).key("communicators").text("[");
  const char* separator = "";
  for (const auto& communicator : live.communicators.all()) {
    add_communicator(line.text(std::exchange(separator, ",")), communicator, live, most_collectives,
                     now);
  }
  line.text("]}}}");
}

}  // namespace cudatrace
