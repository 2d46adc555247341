#include "cli/records/parse.h"

#include <algorithm>
#include <map>

#include "analysis/text/strings.h"
#include "cli/records/limits.h"
#include "cli/records/lines.h"

namespace cudatrace {
namespace {

template <typename T>
void read_if_there(const Json& record, const char* key, T& value) {
  if (const auto found = record.find(key); found != record.end() && !found->is_null()) {
    value = found->get<T>();
  }
}

template <typename Enum>
Enum named(const Json& record, const char* key) {
  if (const auto value = value_named<Enum>(record.at(key).get_ref<const std::string&>())) {
    return *value;
  }
  throw std::runtime_error(cat("has an unknown \"", key, "\""));
}

Process process_in(const Json& record) {
  Process process;
  read_if_there(record, "pid", process.pid);
  read_if_there(record, "time", process.time);
  read_if_there(record, "host", process.host);
  read_if_there(record, "program", process.program);
  read_if_there(record, "command", process.command);
  read_if_there(record, "folder", process.folder);
  read_if_there(record, "environment", process.environment);
  if (record.contains("rank") && !record["rank"].is_null()) {
    process.rank = record["rank"].get<int>();
  }
  return process;
}

// HOST.PID.jsonl
std::string host_in(std::string_view name) {
  name = file_name(name);
  name = name.substr(0, name.rfind('.'));
  return std::string(name.substr(0, name.rfind('.')));
}

class Parser {
 public:
  explicit Parser(RecordFile& file) : file_(file) {}

  void take(const Json& record) {
    const auto& type = record.at("type").get_ref<const std::string&>();
    if (type == "start") {
      start(record);
    } else if (type == "exec") {
      exec(record);
    } else if (type == "cuda") {
      auto facts = facts_from_json(record.at("facts"));
      owner_of(facts, record).cuda = std::move(facts);
    } else if (type == "event") {
      event(record);
    } else if (type == "settled" || type == "told") {
      if (const auto found = numbered_.find(record.at("number")); found != numbered_.end()) {
        auto& recorded = current(record).events.at(found->second);
        (type == "told" ? recorded.told : recorded.settled) = true;
      }
    } else if (type == "reopened") {
      reopen(record);
    } else if (type == "launch") {
      auto& process = current(record);
      process.launches.push_back({record.value("time", ""), process.events.size()});
    } else if (type == "repeats") {
      current(record).repeats.push_back(
          {record.at("id"), record.value("subject", ""), record.at("count").get<std::uint64_t>()});
    } else if (type == "end") {
      auto& process = current(record);
      process.ending = named<Ending>(record, "how");
      read_if_there(record, "status", process.status);
      read_if_there(record, "time", process.end_time);
    }
  }

 private:
  ProcessRecord& current(const Json& record) {
    if (file_.processes.empty()) {
      file_.processes.push_back({.process = {.pid = record.value("pid", 0),
                                             .host = host_in(file_.name),
                                             .time = record.value("time", "")}});
    }
    return file_.processes.back();
  }

  // Where the start is lost, the facts still say who it was.
  ProcessRecord& owner_of(const Facts& facts, const Json& record) {
    auto& owner = current(record);
    if (!owner.started) {
      owner.process.host = facts.process.host;
      owner.process.rank = facts.process.rank;
      owner.process.program = facts.process.program;
    }
    return owner;
  }

  void start(const Json& record) {
    ProcessRecord next{.process = process_in(record), .started = true};
    read_if_there(record, "ppid", next.parent);
    if (!file_.processes.empty()) {
      auto& before = file_.processes.back();
      // Otherwise the pid was used again.
      if (before.ending == Ending::unknown && !before.execs.empty()) {
        before.ending = Ending::replaced;
        before.end_time = next.process.time;
        before.execs.pop_back();
      }
    }
    file_.processes.push_back(std::move(next));
    numbered_.clear();
  }

  void exec(const Json& record) {
    auto& owner = current(record);
    auto process = process_in(record);
    process.program = record.at("path");
    process.host = process.host.empty() ? owner.process.host : process.host;
    owner.process.host = process.host;
    process.rank = process.rank ? process.rank : owner.process.rank;
    owner.execs.push_back({std::move(process), record.value("search", false)});
  }

  // The failure came again, so only the launches from here on count as later ones.
  void reopen(const Json& record) {
    if (const auto found = numbered_.find(record.at("number")); found != numbered_.end()) {
      auto& owner = current(record);
      owner.events.at(found->second).settled = false;
      for (auto launch = owner.launches.rbegin();
           launch != owner.launches.rend() && launch->events_before > found->second; ++launch) {
        launch->events_before = found->second;
      }
    }
  }

  void event(const Json& record) {
    if (++events_ > most_events_in_file) {
      throw std::runtime_error(cat("is past the limit of ", most_events_in_file, " events"));
    }
    RecordedEvent recorded{named<Urgency>(record, "urgency"), facts_from_json(record.at("facts"))};
    read_if_there(record, "cause", recorded.cause);
    const int number = record.at("number");
    auto& owner = owner_of(recorded.facts, record);
    numbered_[number] = owner.events.size();
    owner.events.push_back(std::move(recorded));
  }

  RecordFile& file_;
  std::map<int, std::size_t> numbered_;
  std::size_t events_ = 0;
};

}  // namespace

RecordFile parse_records(const std::string& name, std::string_view text,
                         const OnProblem& on_problem) {
  RecordFile file{.name = name};
  Parser parser(file);
  each_record(name, text, [&](const Json& record) { parser.take(record); }, on_problem);
  return file;
}

}  // namespace cudatrace
