#include "analysis/live/python_frames.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <span>

#include "analysis/live/python_line_tables.h"
#include "analysis/policy/key.h"
#include "analysis/text/strings.h"

namespace cudatrace {
namespace {

// Byte offsets in a 64-bit CPython with the GIL. -1 where a version has no such field.
struct PythonLayout {
  int minor;
  int frame;        // In the thread's state
  int inner_frame;  // In what that points to, if it is not yet the frame
  int previous;     // This and the next three: in a frame
  int code;
  int instruction;
  int owner;
  int bytecode;  // This and the next four: in a code object
  int file;
  int name;
  int first_line;
  int line_table;
  int ascii_text;  // These two: in a string
  int wide_text;
};

constexpr auto python_layouts = std::to_array<PythonLayout>({
    {8, 24, -1, 24, 32, 104, -1, -1, 104, 112, 40, 120, 48, 72},
    {9, 24, -1, 24, 32, 104, -1, -1, 104, 112, 40, 120, 48, 72},
    {10, 24, -1, 24, 32, 96, -1, -1, 104, 112, 40, 120, 48, 72},
    {11, 56, 8, 48, 32, 56, -1, 184, 112, 120, 72, 136, 48, 72},
    {12, 56, 0, 8, 0, 56, 70, 192, 112, 120, 68, 136, 40, 56},
    {13, 72, -1, 8, 0, 56, 70, 200, 112, 120, 68, 136, 40, 56},
    {14, 72, -1, 8, 0, 56, 74, 208, 112, 120, 68, 136, 40, 56},
});
constexpr int type_offset = 8;
constexpr int length_offset = 16;
constexpr int text_flags_offset = 32;
constexpr int bytes_offset = 32;
constexpr int first_owner_without_code = 3;
constexpr int deepest_python_frame = 1000;
constexpr std::size_t longest_line_table = 4 << 20;

enum class Author : std::uint8_t { library, user, unknown };
constexpr std::uintptr_t author_bits = 3;  // Of a known file, whose address leaves them free

Author author_of(std::string_view file) {
  if (file == "<string>") {  // `python -c`, or any library's exec()
    return Author::unknown;
  }
  if (file == "__init__") {  // From 3.13, a frame of the interpreter's own
    return Author::library;
  }
  const bool is_library = file.starts_with('<')
                              ? file != "<stdin>" && !contains(file, "python-input-")
                              : contains(file, "-packages/") || contains(file, "/lib/python3") ||
                                    contains(file, "/lib64/python3") ||
                                    contains(file, "/torchinductor_");
  return is_library ? Author::library : Author::user;
}

// Python keeps a byte of a file's name that is not UTF-8 as a lone surrogate.
std::size_t put_utf8(std::uint32_t letter, std::span<char> to) {
  if (letter < 0x80 || (letter >= 0xdc80 && letter <= 0xdcff)) {
    to[0] = static_cast<char>(letter);
    return 1;
  }
  const std::size_t size = 2U + (letter >= 0x800 ? 1 : 0) + (letter >= 0x10000 ? 1 : 0);
  for (auto index = size - 1; index > 0; --index, letter >>= 6U) {
    to[index] = static_cast<char>(0x80U | (letter & 0x3fU));
  }
  to[0] = static_cast<char>((0xf00U >> size) | letter);
  return size;
}

const PythonLayout* layout_of(int minor) {
  const auto* layout = std::ranges::find(python_layouts, minor, &PythonLayout::minor);
  return layout != python_layouts.end() ? layout : nullptr;
}

// Through /proc if it has `memory`, and else directly.
struct ObjectReader {
  const PythonInterpreter& python;
  const PythonLayout& layout;
  const ProcessMemory* memory;

  template <typename T = std::uintptr_t>
  T at(std::uintptr_t address) const {
    return memory != nullptr ? memory->value<T>(address).value_or(0)
                             : *reinterpret_cast<const T*>(address);  // NOLINT(*-no-int-to-ptr)
  }

  std::string_view bytes(std::uintptr_t start, std::size_t size, std::string& copy) const {
    if (memory == nullptr) {
      return {reinterpret_cast<const char*>(start), size};  // NOLINT(*-no-int-to-ptr)
    }
    copy = memory->bytes(start, size);
    return copy;
  }

  // From 3.14 the pointer's low bits are flags.
  std::uintptr_t code_of(std::uintptr_t frame) const {
    const auto code = at(frame + layout.code) & ~std::uintptr_t{7};
    return code != 0 && at(code + type_offset) == python.code_type ? code : 0;
  }

  struct Letters {
    std::string_view bytes;
    std::size_t width = 0;
    bool is_ascii = false;
  };

  // Empty unless it is a plain string of fewer than `limit` letters.
  Letters letters_of(std::uintptr_t object, std::size_t limit, std::string& copy) const {
    const auto flags = at<std::uint8_t>(object + text_flags_offset);
    const std::size_t width = (flags >> 2U) & 7U;
    const bool is_compact = (flags & 0x20U) != 0;
    const bool is_ascii = (flags & 0x40U) != 0;
    const auto length = at(object + length_offset);
    if (at(object + type_offset) != python.text_type || !is_compact || length >= limit) {
      return {};
    }
    const auto start = object + (is_ascii ? layout.ascii_text : layout.wide_text);
    return {bytes(start, length * width, copy), width, is_ascii};
  }

  // Empty unless it is a plain string that fits.
  std::string_view text(std::uintptr_t object, std::span<char> room) const {
    std::string copy;
    const auto [letters, width, is_ascii] = letters_of(object, room.size(), copy);
    std::size_t size = is_ascii ? letters.copy(room.data(), room.size() - 1) : 0;
    for (std::size_t index = 0; !is_ascii && index < letters.size(); index += width) {
      std::uint32_t letter = 0;
      if (width > sizeof letter || size + sizeof letter >= room.size()) {
        return {};
      }
      letters.copy(reinterpret_cast<char*>(&letter), width, index);
      size += put_utf8(letter, room.subspan(size));
    }
    room[size] = '\0';
    return {room.data(), size};
  }

  // Nothing if the name cannot be read.
  std::optional<Author> author_of_file(std::uintptr_t file) const {
    decltype(PythonLine::file) room;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const auto name = text(file, room);
    return name.empty() ? std::nullopt : std::optional(author_of(name));
  }

  std::intptr_t offset_in_code(std::uintptr_t frame, std::uintptr_t code) const {
    if (layout.bytecode < 0) {
      return std::intptr_t{at<int>(frame + layout.instruction)} * (layout.minor == 10 ? 2 : 1);
    }
    return static_cast<std::intptr_t>(at(frame + layout.instruction) - code - layout.bytecode);
  }

  std::string_view line_table(std::uintptr_t code, std::string& copy) const {
    const auto table = at(code + layout.line_table);
    return bytes(table + bytes_offset, std::min(at(table + length_offset), longest_line_table),
                 copy);
  }
};

}  // namespace

bool PythonInterpreter::is_known() const { return code_type != 0 && layout_of(minor) != nullptr; }

std::uintptr_t PythonFrames::users_frame(const ProcessMemory* memory, std::uintptr_t thread_state) {
  const auto* layout = layout_of(python_.minor);
  if (layout == nullptr) {
    return 0;
  }
  const ObjectReader reader{python_, *layout, memory};
  auto frame = thread_state;
  for (const int step : {layout->frame, layout->inner_frame}) {
    frame = frame != 0 && step >= 0 ? reader.at(frame + step) : frame;
  }
  std::uintptr_t second_best = 0;
  for (int depth = 0; frame != 0 && depth < deepest_python_frame;
       ++depth, frame = reader.at(frame + layout->previous)) {
    if (layout->owner >= 0 &&
        reader.at<std::uint8_t>(frame + layout->owner) >= first_owner_without_code) {
      continue;
    }
    const auto code = reader.code_of(frame);
    if (code == 0) {
      return 0;
    }
    const auto file = reader.at(code + layout->file);
    // With the length, as another name may come to lie at a freed one's address.
    const auto mark = file ^ (reader.at(file + length_offset) << 48U);
    auto& known = known_files_[bucket_hash(file) % known_files_.size()];
    if ((known & ~author_bits) != mark) {
      const auto author = reader.author_of_file(file);
      if (!author) {
        return 0;
      }
      has_read_a_frame_ = true;
      known = mark | static_cast<std::uintptr_t>(*author);
    }
    const auto author = static_cast<Author>(known & author_bits);
    if (author == Author::user) {
      return frame;
    }
    second_best = author == Author::unknown && second_best == 0 ? frame : second_best;
  }
  return second_best;
}

bool PythonFrames::describe(const ProcessMemory* memory, std::uintptr_t frame,
                            PythonLine& found) const {
  if (frame == 0) {
    return false;
  }
  const auto& layout = *layout_of(python_.minor);
  const ObjectReader reader{python_, layout, memory};
  const auto code = reader.code_of(frame);
  const auto offset = reader.offset_in_code(frame, code);
  if (offset < 0 || reader.text(reader.at(code + layout.file), found.file).empty() ||
      reader.text(reader.at(code + layout.name), found.function).empty()) {
    return false;
  }
  std::string copy;
  const auto line = reader.at<int>(code + layout.first_line) +
                    lines_below_first(layout.minor, reader.line_table(code, copy), offset);
  found.line = static_cast<int>(line);
  return line > 0 && line == found.line;
}

[[gnu::flatten]] std::uint64_t PythonFrames::fingerprint(std::uintptr_t frame) const {
  const auto& layout = *layout_of(python_.minor);
  const ObjectReader reader{python_, layout, nullptr};
  const auto code = reader.code_of(frame);
  const std::hash<std::string_view> hash;
  std::string unused;
  const auto hash_of_text = [&](int field) {
    return hash(reader.letters_of(reader.at(code + field), sizeof PythonLine::file, unused).bytes);
  };
  return key_of("", {reader.at<std::uint32_t>(code + layout.first_line),
                     static_cast<std::uint64_t>(reader.offset_in_code(frame, code)),
                     hash_of_text(layout.file), hash_of_text(layout.name),
                     hash(reader.line_table(code, unused))});
}

}  // namespace cudatrace
