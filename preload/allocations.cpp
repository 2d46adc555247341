#include "preload/allocations.h"

#include <array>
#include <atomic>

#include "hooks/observer.h"

namespace cudatrace {
namespace {

struct Allocation {
  std::atomic<std::uintptr_t> handle;
  std::atomic<std::uint64_t> bytes;
};

// An allocation that finds its set full goes uncounted.
constinit std::array<std::array<Allocation, 8>, 1024> sets{};

auto& set_of(std::uintptr_t handle) { return sets[hooks::hash_of(handle) % sets.size()]; }

}  // namespace

void remember_allocation(std::uintptr_t handle, std::uint64_t bytes) {
  forget_allocation(handle);
  for (auto& entry : set_of(handle)) {
    if (std::uintptr_t none = 0; entry.handle.compare_exchange_strong(none, handle)) {
      entry.bytes = bytes;
      return;
    }
  }
}

void forget_allocation(std::uintptr_t handle) {
  for (auto& entry : set_of(handle)) {
    if (entry.handle == handle) {
      entry.handle = 0;
    }
  }
}

void forget_allocations() {
  for (auto& set : sets) {
    for (auto& entry : set) {
      if (entry.handle != 0) {
        entry.handle = 0;
      }
    }
  }
}

std::uint64_t allocated_bytes() {
  std::uint64_t total = 0;
  for (const auto& set : sets) {
    for (const auto& entry : set) {
      total += entry.handle != 0 ? entry.bytes.load() : 0;
    }
  }
  return total;
}

}  // namespace cudatrace
