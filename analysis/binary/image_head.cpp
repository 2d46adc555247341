#include "analysis/binary/image_head.h"

#include <elf.h>

#include <algorithm>

#include "analysis/binary/fatbin.h"

namespace cudatrace {

std::optional<std::uint64_t> wrapped_address(Bytes head) {
  constexpr std::uint32_t wrapper_magic = 0x466243b1;
  const auto wrapper = head.holds(0, sizeof(Wrapper)) ? head.read<Wrapper>(0) : Wrapper{};
  return wrapper.magic == wrapper_magic ? std::optional(wrapper.container) : std::nullopt;
}

std::optional<std::uint64_t> declared_size(Bytes head) {
  if (head.view().starts_with(container_signature) && head.holds(0, container_header_size)) {
    return container_header_size + head.read<std::uint64_t>(container_signature.size());
  }
  if (head.view().starts_with(ELFMAG) && head.holds(0, sizeof(Elf64_Ehdr))) {
    const auto header = head.read<Elf64_Ehdr>(0);
    return std::max(header.e_shoff + (header.e_shnum * sizeof(Elf64_Shdr)),
                    header.e_phoff + (header.e_phnum * sizeof(Elf64_Phdr)));
  }
  return std::nullopt;
}

}  // namespace cudatrace
