// Putting strings together and taking them apart.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudatrace {

inline void append(std::string& to, std::string_view text) { to += text; }
void append(std::string& to, std::integral auto number) { to += std::to_string(number); }
void append(std::string& to, char) = delete;

// Joins strings and whole numbers.
std::string cat(const auto&... pieces) {
  std::string text;
  (append(text, pieces), ...);
  return text;
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Takes the first piece and its separator off `rest`: `split` for code that may not allocate.
constexpr std::string_view take_piece(std::string_view& rest, std::string_view separator) {
  const auto piece = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), piece.size() + separator.size()));
  return piece;
}

// `words` has one space between each two.
constexpr bool has_word(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    if (take_piece(words, " ") == word) {
      return true;
    }
  }
  return false;
}

constexpr std::array<char, 2> hex_digits(char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  return {digits[value / 16], digits[value % 16]};
}
std::string hex(std::string_view bytes);

// Keeps empty pieces, but empty text has none.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
// With "..." in place of what is past the longest. The default suits a name full of templates.
std::string shortened(std::string_view text, std::size_t longest = 200);
// The whole text must be the number.
std::optional<int> parse_int(std::string_view text);

// "/a/b.so" gives "b.so" and "/a".
std::string_view file_name(std::string_view path);
std::string_view folder_of(std::string_view path);

// "1.5 GiB"
std::string bytes_text(std::uint64_t bytes);
// A name that is not mangled comes back as it is.
std::string demangle(const std::string& symbol);

}  // namespace cudatrace
