#include "preload/handles.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "hooks/observer.h"

namespace cudatrace {
namespace {

// Never changed once it is in a bucket. A reused handle gets a newer node, which is found first.
struct Node {
  std::uintptr_t handle;
  std::uintptr_t source;
  const char* name;
  std::uint32_t next;  // An offset into the arena; 0 ends the chain
  HandleKind kind;
};

constexpr std::size_t arena_size = 32 << 20;

constinit std::atomic<char*> arena = nullptr;
constinit std::atomic<std::size_t> arena_used = sizeof(Node);
constinit std::array<std::atomic<std::uint32_t>, 8192> buckets{};

char* take_from_arena(std::size_t size) {
  if (arena == nullptr) {
    void* pages = mmap(nullptr, arena_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) {
      arena_used = arena_size;
      return nullptr;
    }
    madvise(pages, arena_size, MADV_NOHUGEPAGE);
    if (char* none = nullptr; !arena.compare_exchange_strong(none, static_cast<char*>(pages))) {
      munmap(pages, arena_size);
    }
  }
  size += -size % alignof(Node);
  const auto offset = arena_used.fetch_add(size);
  return offset + size < arena_size ? arena + offset : nullptr;
}

std::atomic<std::uint32_t>& bucket_of(std::uintptr_t handle) {
  return buckets[hooks::hash_of(handle) % buckets.size()];
}

const Node* find(std::uintptr_t handle) {
  // Once the arena is full a node may be out of date, and no name is better than a wrong one.
  for (std::uint32_t offset = arena_used < arena_size ? bucket_of(handle).load() : 0;
       offset != 0;) {
    const auto* node = reinterpret_cast<const Node*>(arena + offset);
    if (node->handle == handle) {
      return node;
    }
    offset = node->next;
  }
  return nullptr;
}

}  // namespace

void remember_handle(std::uintptr_t handle, HandleKind kind, std::uintptr_t source,
                     const char* name) {
  if (handle == source || arena_used >= arena_size) {
    return;
  }
  const bool copies_name = name != nullptr && kind != HandleKind::host_stub;
  if (const Node* known = kind != HandleKind::host_stub ? find(handle) : nullptr) {
    const bool same_name = name == nullptr || (known->name != nullptr && known->kind == kind &&
                                               hooks::same_text(name, known->name));
    // A kernel that is asked for as a function keeps its own name.
    if ((known->source == source && same_name) ||
        (kind == HandleKind::part && name == nullptr && known->kind == HandleKind::kernel)) {
      return;
    }
    hooks::forget_answers();  // One of them may be what this handle stood for, and may come again.
  }
  const auto name_size = copies_name ? std::string_view(name).size() + 1 : 0;
  char* room = take_from_arena(sizeof(Node) + name_size);
  if (room == nullptr) {
    return;
  }
  for (std::size_t index = 0; index < name_size; ++index) {
    room[sizeof(Node) + index] = name[index];
  }
  auto& bucket = bucket_of(handle);
  auto* node =
      new (room) Node{handle, source, copies_name ? room + sizeof(Node) : name, bucket, kind};
  while (!bucket.compare_exchange_weak(node->next, static_cast<std::uint32_t>(room - arena))) {
  }
}

HandleOrigin origin_of(std::uintptr_t handle, const AddressSpace& space) {
  const Node* node = find(handle);
  HandleOrigin origin{.is_kernel_handle = node != nullptr && node->kind == HandleKind::kernel,
                      .is_known = node != nullptr};
  constexpr int longest_chain = 5;
  for (int step = 0; node != nullptr && step < longest_chain; ++step) {
    const auto name = space.text(hooks::address_of(node->name));
    if (node->kind == HandleKind::image || node->kind == HandleKind::file) {
      origin.image = node->source;
      origin.file = name;
      break;
    }
    origin.kernel = origin.kernel.empty() ? name : origin.kernel;
    node = find(node->source);
  }
  return origin;
}

std::vector<std::string> latest_kernels(std::uintptr_t newest, const AddressSpace& space) {
  std::vector<std::string> kernels;
  std::size_t age = 0;
  for (std::optional handle = newest; handle; handle = hooks::launched_kernel(age++)) {
    auto kernel = origin_of(*handle, space).kernel;
    if (!kernel.empty() && std::ranges::find(kernels, kernel) == kernels.end()) {
      kernels.push_back(std::move(kernel));
    }
  }
  return kernels;
}

}  // namespace cudatrace
