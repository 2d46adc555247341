#include "analysis/binary/fatbin.h"

#include <lz4.h>
#include <zstd.h>

#include "analysis/binary/limits.h"

namespace cudatrace {
namespace {

// NVIDIA does not publish this layout. The names are ours.
struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t compressed_size;
  std::uint32_t options_offset;
  std::uint16_t code_minor;
  std::uint16_t code_major;
  std::uint32_t architecture;
  std::uint32_t identifier_offset;
  std::uint32_t identifier_size;
  std::uint64_t flags;
  std::uint64_t obfuscation_key;
  std::uint64_t decompressed_size;
};
static_assert(sizeof(EntryHeader) == 64);

constexpr std::uint64_t flag_lz4 = 0x2000;
constexpr std::uint64_t flag_zstd = 0x8000;
constexpr std::uint64_t flag_obfuscated = 0x10000;
constexpr std::uint64_t flag_chip = 0x100000;
constexpr std::uint64_t flag_family = 0x200000;

Target target_of(const EntryHeader& header) {
  constexpr std::uint32_t highest_architecture = 999;
  if (header.architecture > highest_architecture) {
    return {};
  }
  Target target{.sm = ComputeCapability::from_number(static_cast<int>(header.architecture))};
  if (header.kind == 1) {
    target.kind = ImageKind::ptx;
    target.isa = {header.code_major, header.code_minor};
  } else if (header.kind == 2) {
    target.kind = ImageKind::cubin;
  } else if (header.kind == 8) {
    target.kind = ImageKind::lto_ir;
  }
  if ((header.flags & flag_chip) != 0) {
    target.scope = TargetScope::chip;
  } else if ((header.flags & flag_family) != 0) {
    target.scope = TargetScope::family;
  }
  return target;
}

Image image_of(const EntryHeader& header, Bytes payload) {
  const auto target = target_of(header);
  if ((header.flags & flag_obfuscated) != 0) {
    return {target, Compression::obfuscated, payload, header.decompressed_size};
  }
  if ((header.flags & (flag_lz4 | flag_zstd)) != 0) {
    return {target, (header.flags & flag_zstd) != 0 ? Compression::zstd : Compression::lz4,
            payload.slice(0, header.compressed_size), header.decompressed_size};
  }
  return {target, Compression::none, payload, payload.size()};
}

}  // namespace

Container read_container(Bytes bytes) {
  if (!bytes.view().starts_with(container_signature)) {
    throw FormatError("damaged: a fatbin container has no header");
  }
  auto rest = bytes.slice(container_header_size, bytes.read<std::uint64_t>(8));
  Container container{.size = container_header_size + rest.size()};
  while (!rest.empty()) {
    const auto header = rest.read<EntryHeader>(0);
    if (header.header_size < sizeof(header)) {
      throw FormatError("damaged: a fatbin entry's header is too short");
    }
    if (container.images.size() == limits::images_per_container) {
      throw FormatError("a fatbin container is past the limit of 4,096 images");
    }
    const auto payload = rest.slice(header.header_size, header.padded_size);
    container.images.push_back(image_of(header, payload));
    rest = rest.from(header.header_size + payload.size());
  }
  return container;
}

ImageContents::ImageContents(const Image& image) : bytes_(image.stored) {
  if (image.compression == Compression::none) {
    return;
  }
  if (image.compression == Compression::obfuscated) {
    throw FormatError("an image is obfuscated");
  }
  const auto stored = image.stored.view();
  if (std::max(image.size, stored.size()) > limits::decompressed_image_bytes ||
      image.size / limits::compression_ratio > stored.size()) {
    throw FormatError("an image is past the limit of 1 GiB, or of 4,096 times its stored size");
  }
  buffer_ = std::make_unique_for_overwrite<char[]>(image.size);
  const std::size_t produced =
      image.compression == Compression::zstd
          ? ZSTD_decompress(buffer_.get(), image.size, stored.data(), stored.size())
          : static_cast<std::size_t>(LZ4_decompress_safe(stored.data(), buffer_.get(),
                                                         static_cast<int>(stored.size()),
                                                         static_cast<int>(image.size)));
  if (produced != image.size) {
    throw FormatError("damaged: an image does not decompress");
  }
  bytes_ = Bytes({buffer_.get(), image.size});
}

}  // namespace cudatrace
