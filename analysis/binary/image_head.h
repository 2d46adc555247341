// What the first bytes tell of an image that a program passed to CUDA by its address alone.
#pragma once

#include <optional>

#include "analysis/binary/bytes.h"

namespace cudatrace {

constexpr std::size_t image_head_size = 64;

// If it is a runtime's wrapper, the address of the container. Neither function throws.
std::optional<std::uint64_t> wrapped_address(Bytes head);
// Of a container or a cubin. Nothing for PTX, which ends at a NUL.
std::optional<std::uint64_t> declared_size(Bytes head);

}  // namespace cudatrace
