#include "preload/settings.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "analysis/system/this_process.h"
#include "analysis/text/strings.h"
#include "preload/notices.h"
#include "preload/output.h"

namespace cudatrace {
namespace {

struct BadValue {
  std::string_view variable;
  std::string_view expected;
};

constinit Settings current{};
constinit std::atomic<bool> loaded = false;
constinit std::array<BadValue, 7> bad_values{};
constinit std::size_t bad_count = 0;
constinit std::array<char, 4 * PATH_MAX> copies{};
constinit std::size_t copied = 0;

std::string_view value_of(std::string_view variable) {
  const char* value = find_variable(environ, variable);
  return value != nullptr ? trim(value) : "";
}

// The index of the value among the words of `choices`, in any case.
int choice(std::string_view variable, std::string_view choices, int fallback) {
  const auto value = value_of(variable);
  auto rest = choices;
  for (int index = 0; !value.empty() && !rest.empty(); ++index) {
    const auto word = take_piece(rest, ", ");
    if (std::ranges::equal(value, word, [](char a, char b) { return (a | 0x20) == b; })) {
      return index;
    }
  }
  if (!value.empty()) {
    bad_values.at(bad_count++) = {variable, choices};
  }
  return fallback;
}

std::string_view copy_of(std::string_view variable, bool is_path) {
  const auto value = value_of(variable);
  if (value.empty()) {
    return {};
  }
  char* copy = &copies.at(copied);
  std::string_view folder;
  if (is_path && value.front() != '/' && getcwd(copy, PATH_MAX) != nullptr) {
    folder = copy;
    copy[folder.size()] = '/';
    folder = {copy, folder.size() + 1};
  }
  if (folder.size() + value.size() >= PATH_MAX) {
    bad_values.at(bad_count++) = {variable, "fewer than 4096 bytes"};
    return {};
  }
  const auto size = folder.size() + value.copy(copy + folder.size(), value.size());
  copied += size + 1;
  return {copy, size};
}

}  // namespace

const Settings& settings() {
  // The first call comes while the loader is starting the program. An object that does not need
  // libc can be initialised before there is an environment.
  if (!loaded.load(std::memory_order_acquire)) {
    current = {
        .level = static_cast<Level>(choice("CUDATRACE_LEVEL", "off, error, warning, note, trace",
                                           static_cast<int>(Level::warning))),
        .json = choice("CUDATRACE_FORMAT", "text, json", 0) == 1,
        .driver_log = choice("CUDATRACE_DRIVER_LOG", "0, 1", 1) == 1,
        .log = copy_of("CUDATRACE_LOG", true),
        .log_value_size = value_of("CUDATRACE_LOG").size(),
        .dir = copy_of("CUDATRACE_DIR", true),
        .root = copy_of("CUDATRACE_ROOT", true),
        .ignore = copy_of("CUDATRACE_IGNORE", false),
    };
    remember_standard_error();
    loaded.store(environ != nullptr, std::memory_order_release);
  }
  return current;
}

void warn_of_bad_settings() {
  for (std::size_t index = 0; index < bad_count; ++index) {
    const auto& [variable, expected] = bad_values.at(index);
    notice_bad_setting(variable, value_of(variable), expected);
  }
}

}  // namespace cudatrace
