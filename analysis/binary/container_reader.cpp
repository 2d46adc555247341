#include "analysis/binary/container_reader.h"

#include <elf.h>

#include <algorithm>
#include <utility>

#include "analysis/binary/cubin.h"
#include "analysis/binary/elf.h"
#include "analysis/binary/limits.h"
#include "analysis/binary/ptx.h"

namespace cudatrace {
namespace {

constexpr std::uint64_t flag_pie = 0x08000000;
constexpr std::uint32_t device_linked_version = 2;

// bfd and gold write a wrapper's pointer into the file; lld leaves it to a relocation.
std::vector<std::uint64_t> device_linked_offsets(const Elf& elf, const ElfSection& wrappers) {
  std::vector<std::uint64_t> addresses;
  std::vector<std::uint64_t> empty_slots;
  const auto table = elf.contents(wrappers);
  for (std::uint64_t at = 0; table.holds(at, sizeof(Wrapper)); at += sizeof(Wrapper)) {
    if (const auto wrapper = table.read<Wrapper>(at); wrapper.version == device_linked_version) {
      if (wrapper.container != 0) {
        addresses.push_back(wrapper.container);
      } else {
        empty_slots.push_back(wrappers.address + at + offsetof(Wrapper, container));
      }
    }
  }
  const auto section = empty_slots.empty() ? std::nullopt : elf.section(".rela.dyn");
  const auto relocations = section ? elf.contents(*section) : Bytes();
  for (std::uint64_t at = 0; relocations.holds(at, sizeof(Elf64_Rela)); at += sizeof(Elf64_Rela)) {
    const auto relocation = relocations.read<Elf64_Rela>(at);
    if (std::ranges::binary_search(empty_slots, relocation.r_offset)) {
      addresses.push_back(static_cast<std::uint64_t>(relocation.r_addend));
    }
  }
  addresses.resize(std::min(addresses.size(), limits::images_per_container));
  std::vector<std::uint64_t> offsets;
  for (const auto address : addresses) {
    if (const auto offset = elf.offset_of(address)) {
      offsets.push_back(*offset);
    }
  }
  std::ranges::sort(offsets);
  return offsets;
}

FileKind kind_of_linked_file(Bytes file) {
  try {
    const Elf elf(file);
    const auto dynamic = elf.dynamic();
    const bool runs = !elf.interpreter().empty() && dynamic.soname.empty();
    return runs || (dynamic.flags_1 & flag_pie) != 0 ? FileKind::program : FileKind::library;
  } catch (const FormatError&) {
    return FileKind::library;  // Whoever reads on meets the same error.
  }
}

// By its second byte, which is far rarer in real files than the first: three times memmem's speed.
std::size_t find_signature(std::string_view data, std::size_t from) {
  auto found = from;
  while ((found = data.find(container_signature.substr(1), found + 1)) != std::string_view::npos) {
    if (data[found - 1] == container_signature.front()) {
      return found - 1;
    }
  }
  return found;
}

Container bare(Target target, Bytes bytes) {
  return {.size = bytes.size(), .images = {{target, Compression::none, bytes, bytes.size()}}};
}

}  // namespace

std::optional<FileKind> kind_of_file(Bytes file) {
  if (const auto identity = identify_elf(file)) {
    if (is_cubin(file)) {
      return FileKind::cubin;
    }
    switch (identity->type) {
      case ET_REL:
        return FileKind::object;
      case ET_EXEC:
        return FileKind::program;
      case ET_DYN:
        return kind_of_linked_file(file);
      default:
        return std::nullopt;
    }
  }
  if (file.view().starts_with("!<arch>\n")) {
    return FileKind::archive;
  }
  if (file.view().starts_with(container_signature)) {
    return FileKind::fatbin;
  }
  return is_ptx(file) ? std::optional(FileKind::ptx) : std::nullopt;
}

ContainerReader::ContainerReader(Bytes file) : file_(file) {
  if (identify_elf(file) && !is_cubin(file)) {
    add_elf_regions();
  } else if (const auto kind = kind_of_file(file)) {
    regions_.push_back({.bytes = file, .searched = kind == FileKind::archive});
  } else {
    throw FormatError("not a program, library, object, fatbin, cubin or PTX file");
  }
}

void ContainerReader::add_elf_regions() {
  const Elf elf(file_);
  const auto sections = elf.sections();
  if (sections.empty()) {
    regions_.push_back({.bytes = file_, .searched = true});
  }
  const bool linked = elf.identity().type != ET_REL;
  std::optional<ElfSection> wrappers;
  std::uint64_t total = 0;
  for (const auto& section : sections) {
    const bool data = section.type == SHT_PROGBITS && !section.name.starts_with(".eh_frame") &&
                      (section.flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
    if (section.name == ".nvFatBinSegment") {
      wrappers = section;
    } else if (data) {
      Region region{.offset = section.offset, .bytes = elf.contents(section)};
      if (section.name == "__nv_relfatbin") {
        region.placement = linked ? Placement::prelink : Placement::registered;
      } else if (section.name != ".nv_fatbin") {
        region.placement = Placement::embedded;
        region.searched = true;
      }
      total += region.bytes.size();
      regions_.push_back(region);
    }
  }
  if (total > file_.size()) {
    throw FormatError("damaged: its sections overlap");
  }
  std::ranges::stable_sort(regions_, {}, &Region::placement);
  if (wrappers && linked) {
    device_linked_ = device_linked_offsets(elf, *wrappers);
  }
}

std::optional<Container> ContainerReader::next(Reach reach) {
  for (; region_ < regions_.size(); ++region_, position_ = 0) {
    const auto& region = regions_[region_];
    if (region.searched && reach == Reach::fatbin_sections) {
      break;
    }
    if (auto container = next_in(region)) {
      position_ += container->size;
      container->placement = region.placement;
      images_ += container->images.size();
      if (++containers_ > limits::containers_per_file || images_ > limits::images_per_file) {
        throw FormatError("it is past the limit of 1,048,576 containers or 4,194,304 images");
      }
      return container;
    }
  }
  return std::nullopt;
}

std::optional<Container> ContainerReader::next_in(const Region& region) {
  const auto view = region.bytes.view();
  if (!region.searched) {
    position_ = std::min(view.find_first_not_of('\0', position_), view.size());
    return position_ == view.size() ? std::nullopt : std::optional(at(region.offset + position_));
  }
  while ((position_ = find_signature(view, position_)) != std::string_view::npos) {
    try {
      auto container = read_container(region.bytes.from(position_));
      container.offset = region.offset + position_;
      return container;
    } catch (const FormatError&) {
      // Only data that looks like a header. It is charged as the longest walk that it could cause.
      position_ += container_signature.size();
      images_ += limits::images_per_container;
      if (images_ > limits::images_per_file) {
        throw FormatError("damaged: it is full of false fatbin headers");
      }
    }
  }
  return std::nullopt;
}

Container ContainerReader::at(std::uint64_t offset) {
  const auto bytes = file_.from(offset);
  Container container;
  if (is_cubin(bytes)) {
    container = bare(cubin_target(bytes), bytes);
  } else if (!bytes.view().starts_with(container_signature) && is_ptx(bytes)) {
    container = bare(ptx_target(bytes), bytes);
  } else {
    container = read_container(bytes);
  }
  container.offset = offset;
  if (std::ranges::binary_search(device_linked_, offset)) {
    if (!std::exchange(prelink_read_, true)) {
      relinkable_ = prelink_ptx();
    }
    container.relinkable = relinkable_;
  }
  return container;
}

// The driver links again only if every input has PTX that it can use, so the most demanding
// input decides.
std::optional<Target> ContainerReader::prelink_ptx() const {
  const auto region = std::ranges::find(regions_, Placement::prelink, &Region::placement);
  std::optional<Target> hardest;
  for (auto rest = region == regions_.end() ? Bytes() : region->bytes;
       rest.view().starts_with(container_signature);) {
    const auto input = read_container(rest);
    std::optional<Target> easiest;
    for (const auto& image : input.images) {
      if (image.target.kind == ImageKind::ptx) {
        easiest = std::min(easiest.value_or(image.target), image.target);
      }
    }
    if (!easiest) {
      return std::nullopt;
    }
    const auto isa = std::max(hardest.value_or(*easiest).isa, easiest->isa);
    hardest = std::max(hardest, easiest);
    hardest->isa = isa;
    rest = rest.from(input.size);
  }
  return hardest;
}

}  // namespace cudatrace
