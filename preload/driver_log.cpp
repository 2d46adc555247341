#include "preload/driver_log.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "analysis/text/strings.h"
#include "hooks/observer.h"
#include "preload/notices.h"
#include "preload/settings.h"
#include "preload/undisturbed.h"
#include "preload/witnesses.h"

namespace cudatrace {
namespace {

// All threads share a ring, since room for text in TLS would break threads with small stacks.
struct Line {
  std::atomic<std::uint32_t> number;  // 0 while it is being written
  std::array<std::atomic<char>, 508> text;
};

struct ThreadLines {
  std::array<std::uint32_t, 3> numbers;  // The latest, oldest first
  Symptom symptom;
};

constinit std::array<Line, 64> ring{};
constinit std::atomic<std::uint32_t> last_number = 0;
constinit std::atomic<bool> heard = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadLines thread_lines{};

void keep(std::string_view message) {
  const auto number = ++last_number;
  auto& line = ring[number % ring.size()];
  line.number = 0;
  const auto size = std::min(message.size(), line.text.size() - 1);
  for (std::size_t index = 0; index <= size; ++index) {
    line.text[index].store(index < size ? message[index] : '\0', std::memory_order_relaxed);
  }
  line.number = number;
  thread_lines.numbers = {thread_lines.numbers[1], thread_lines.numbers[2], number};
  if (const auto symptom = symptom_of_log(message); symptom != Symptom::other) {
    thread_lines.symptom = symptom;
  }
}

// The driver may hold its locks here.
void on_log(void* /*user*/, int /*level*/, const char* text, std::size_t size) {
  if (is_undisturbed()) {
    return;
  }
  const int saved_errno = errno;
  const auto message = trim({text, strnlen(text, size)});
  if (settings().level == Level::trace) {
    trace_driver_log(message);
  }
  // "Returning 2 (...) from cuMemAlloc" says only what the status does.
  if (!message.starts_with("Returning ")) {
    keep(message);
    if (hooks::current_frame() != nullptr) {
      hooks::hear_every_return(true);
    } else {
      witness_log(nullptr);
      forget_logged_lines();
    }
  }
  errno = saved_errno;
}

}  // namespace

void listen_to_driver_log(void* register_callback) {
  auto* function = reinterpret_cast<int (*)(decltype(&on_log), void*, void**)>(register_callback);
  void* handle = nullptr;
  heard = function != nullptr && function(on_log, nullptr, &handle) == 0;
}

bool driver_log_is_heard() { return heard; }

std::vector<std::string> logged_lines() {
  std::vector<std::string> lines;
  for (const auto number : thread_lines.numbers) {
    const auto& line = ring[number % ring.size()];
    std::string text(line.text.begin(), line.text.end());
    text.resize(std::min(text.find('\0'), text.size()));
    if (number != 0 && line.number == number && std::ranges::find(lines, text) == lines.end()) {
      lines.push_back(std::move(text));
    }
  }
  return lines;
}

Symptom logged_symptom() { return thread_lines.symptom; }

void forget_logged_lines() { thread_lines = {}; }

}  // namespace cudatrace
