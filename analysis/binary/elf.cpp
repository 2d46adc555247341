#include "analysis/binary/elf.h"

#include <algorithm>

#include "analysis/binary/elf_tables.h"
#include "analysis/text/strings.h"

namespace cudatrace {
namespace {

std::uint64_t padded_to_4(std::uint64_t size) { return (size + 3) / 4 * 4; }

// Compares before it reads a name: a large library has hundreds of thousands of symbols.
std::optional<std::uint32_t> name_of_function_at(Bytes table, std::uint64_t address) {
  for (std::uint64_t at = 0; table.holds(at, sizeof(Elf64_Sym)); at += sizeof(Elf64_Sym)) {
    const auto symbol = table.read<Elf64_Sym>(at);
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
        address - symbol.st_value < symbol.st_size) {
      return symbol.st_name;
    }
  }
  return std::nullopt;
}

const ElfSection& linked_to(const ElfSection& section, const std::vector<ElfSection>& all) {
  if (section.link >= all.size()) {
    throw FormatError("damaged: a symbol table has no string table");
  }
  return all[section.link];
}

}  // namespace

std::optional<ElfIdentity> identify_elf(Bytes bytes) {
  if (!bytes.view().starts_with(ELFMAG) || bytes.size() < offsetof(Elf64_Ehdr, e_version)) {
    return std::nullopt;
  }
  const bool little_endian = bytes.read<std::uint8_t>(EI_DATA) == ELFDATA2LSB;
  const auto half = [&](std::uint64_t offset) -> std::uint16_t {
    const auto value = bytes.read<std::uint16_t>(offset);
    return little_endian ? value : __builtin_bswap16(value);
  };
  return ElfIdentity{.is_64_bit = bytes.read<std::uint8_t>(EI_CLASS) == ELFCLASS64,
                     .little_endian = little_endian,
                     .os_abi = bytes.read<std::uint8_t>(EI_OSABI),
                     .abi_version = bytes.read<std::uint8_t>(EI_ABIVERSION),
                     .type = half(offsetof(Elf64_Ehdr, e_type)),
                     .machine = half(offsetof(Elf64_Ehdr, e_machine))};
}

Elf::Elf(Bytes bytes) : bytes_(bytes) {
  const auto identity = identify_elf(bytes);
  if (!identity) {
    throw FormatError("not an ELF file");
  }
  if (!identity->is_64_bit || !identity->little_endian) {
    throw FormatError("not a 64-bit little-endian ELF file");
  }
  identity_ = *identity;
  const auto header = bytes.read<Elf64_Ehdr>(0);
  if (header.e_phnum == 0) {
    return;
  }
  const auto table = bytes.slice(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  for (std::uint64_t at = 0; at < table.size(); at += sizeof(Elf64_Phdr)) {
    const auto raw = table.read<Elf64_Phdr>(at);
    segments_.push_back(
        {raw.p_type, raw.p_flags, raw.p_offset, raw.p_vaddr, raw.p_filesz, raw.p_memsz});
  }
}

std::vector<ElfSection> Elf::sections() const {
  const auto header = bytes_.read<Elf64_Ehdr>(0);
  if (header.e_shoff == 0) {
    return {};
  }
  const auto table = bytes_.from(header.e_shoff);
  const auto raw_at = [&](std::uint64_t index) {
    return table.read<Elf64_Shdr>(index * sizeof(Elf64_Shdr));
  };
  // Numbers too large for the file's header are kept in the first section's.
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : raw_at(0).sh_size;
  const auto names_index = header.e_shstrndx == SHN_XINDEX ? raw_at(0).sh_link : header.e_shstrndx;
  StringTable names(bytes_.slice(raw_at(names_index).sh_offset,
                                 names_index == SHN_UNDEF ? 0 : raw_at(names_index).sh_size));
  std::vector<ElfSection> sections;
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto raw = raw_at(index);
    sections.push_back({names_index == SHN_UNDEF ? "" : names.at(raw.sh_name), raw.sh_type,
                        raw.sh_link, raw.sh_flags, raw.sh_addr, raw.sh_offset, raw.sh_size});
  }
  return sections;
}

std::optional<ElfSection> Elf::section(std::string_view name) const {
  const auto all = sections();
  const auto found = std::ranges::find(all, name, &ElfSection::name);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

Bytes Elf::contents(const ElfSection& section) const {
  return section.type == SHT_NOBITS ? Bytes() : bytes_.slice(section.offset, section.size);
}

std::vector<ElfSymbol> Elf::symbols() const {
  const auto all = sections();
  const auto table = std::ranges::find(all, std::uint32_t{SHT_SYMTAB}, &ElfSection::type);
  if (table == all.end()) {
    return {};
  }
  return read_symbols(contents(*table), StringTable(contents(linked_to(*table, all))));
}

std::string_view Elf::function_at(std::uint64_t address) const {
  const auto all = sections();
  for (const std::uint32_t type : {SHT_SYMTAB, SHT_DYNSYM}) {
    const auto table = std::ranges::find(all, type, &ElfSection::type);
    if (table == all.end()) {
      continue;
    }
    if (const auto name = name_of_function_at(contents(*table), address)) {
      return contents(linked_to(*table, all)).string_at(*name);
    }
  }
  if (all.empty()) {
    for (const auto& symbol : dynamic_symbols()) {
      if (symbol.type == STT_FUNC && symbol.defined && address - symbol.address < symbol.size) {
        return symbol.name;
      }
    }
  }
  return {};
}

std::optional<std::uint64_t> Elf::address_of(std::uint64_t file_offset) const {
  for (const auto& segment : segments_) {
    if (segment.type == PT_LOAD && file_offset - segment.offset < segment.file_size) {
      return file_offset - segment.offset + segment.address;
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> Elf::offset_of(std::uint64_t address) const {
  for (const auto& segment : segments_) {
    if (segment.type == PT_LOAD && address - segment.address < segment.file_size) {
      return address - segment.address + segment.offset;
    }
  }
  return std::nullopt;
}

std::string_view Elf::interpreter() const {
  const auto found = std::ranges::find(segments_, std::uint32_t{PT_INTERP}, &ElfSegment::type);
  return found == segments_.end() ? "" : bytes_.slice(found->offset, found->file_size).string_at(0);
}

std::string Elf::build_id() const {
  constexpr std::uint64_t longest_notes = 4096;
  for (const auto& segment : segments_) {
    if (segment.type != PT_NOTE) {
      continue;
    }
    const auto notes = bytes_.slice(segment.offset, std::min(segment.file_size, longest_notes));
    for (std::uint64_t at = 0; notes.holds(at, sizeof(Elf64_Nhdr));) {
      const auto note = notes.read<Elf64_Nhdr>(at);
      const auto name_at = at + sizeof(note);
      const auto data_at = name_at + padded_to_4(note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID && notes.from(name_at).view().starts_with("GNU")) {
        return hex(notes.slice(data_at, note.n_descsz).view());
      }
      at = data_at + padded_to_4(note.n_descsz);
    }
  }
  return {};
}

}  // namespace cudatrace
