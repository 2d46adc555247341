// What CUDA's opaque handles stand for: which kernel, and which image it came from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "preload/address_space.h"

namespace cudatrace {

enum class HandleKind : std::uint8_t {
  image,      // A module or library; its source is the image's address
  file,       // The same, loaded from the file that is its name
  part,       // A module of a library, or a function of a module or kernel
  kernel,     // A CUkernel, which other calls describe than those for a CUfunction
  host_stub,  // The runtime's stand-in for a kernel; its name lives as long as its file is loaded
};

// `name` is one that CUDA has just read, or null. Takes no lock; allocates once, a fixed arena.
void remember_handle(std::uintptr_t handle, HandleKind kind, std::uintptr_t source,
                     const char* name);

struct HandleOrigin {
  std::string kernel;  // Mangled
  std::uintptr_t image = 0;
  std::string file;
  bool is_kernel_handle = false;
  bool is_known = false;
};
HandleOrigin origin_of(std::uintptr_t handle, const AddressSpace& space);

// Newest first, each once: that of the handle `newest`, unless it is 0, then those launched.
std::vector<std::string> latest_kernels(std::uintptr_t newest, const AddressSpace& space);

}  // namespace cudatrace
