// The ELF, fatbin, cubin and PTX readers, on nvcc's own output and on damaged copies of it.
#include <elf.h>
#include <gmock/gmock.h>

#include <random>

#include "analysis/binary/cubin.h"
#include "analysis/binary/limits.h"
#include "analysis/binary/mapped_file.h"
#include "analysis/system/files.h"
#include "tests/fuzz/readers.h"

namespace cudatrace {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string sample_bytes(const std::string& name) {
  return read_file(BUILD_DIR "/samples/" + name).value();
}

template <typename T>
void overwrite(std::string& bytes, std::size_t offset, T value) {
  std::memcpy(&bytes.at(offset), &value, sizeof value);
}

// The targets of each container that has kernels.
std::vector<std::string> code_in(const std::string& file) {
  std::vector<std::string> lines;
  ContainerReader reader((Bytes(file)));
  while (const auto container = reader.next(Reach::all_data)) {
    if (bears_kernels(*container)) {
      lines.push_back(targets_text(targets_of(*container)));
    }
  }
  return lines;
}

TEST(Bytes, RefusesRangesWhoseEndWrapsRound) {
  const Bytes bytes("12345678");
  EXPECT_THROW(bytes.slice(4, ~std::uint64_t{0} - 1), FormatError);
  EXPECT_THROW(bytes.from(9), FormatError);
  EXPECT_THROW(bytes.read<std::uint64_t>(1), FormatError);
  EXPECT_THROW(bytes.string_at(0), FormatError);
  EXPECT_EQ(bytes.from(8).size(), 0);
}

TEST(MappedFile, SaysWhyAFileCannotBeRead) {
  EXPECT_THAT([] { MappedFile("/no/such"); }, ThrowsMessage<FormatError>(HasSubstr("No such")));
  EXPECT_THAT([] { MappedFile("/"); }, ThrowsMessage<FormatError>(HasSubstr("regular")));
}

TEST(Elf, DynamicDataNeedsNoSectionHeaders) {
  auto file = sample_bytes("eddy_sm75_shared");
  const auto symbols_by_section = Elf(Bytes(file)).section(".dynsym")->size / sizeof(Elf64_Sym);
  overwrite(file, offsetof(Elf64_Ehdr, e_shoff), std::uint64_t{0});
  const Elf elf((Bytes(file)));
  EXPECT_THAT(elf.dynamic().needed, Contains("libcudart.so.13"));
  EXPECT_THAT(std::string(elf.interpreter()), HasSubstr("ld-linux"));
  const auto symbols = elf.dynamic_symbols();
  EXPECT_EQ(symbols.size(), symbols_by_section - 1);
  const auto found = std::ranges::find(symbols, "cudaMalloc", &ElfSymbol::name);
  ASSERT_NE(found, symbols.end());
  EXPECT_FALSE(found->defined);
  EXPECT_EQ(found->version, "libcudart.so.13");
  EXPECT_EQ(found->version_file, "libcudart.so.13");
  EXPECT_THAT(code_in(file), ElementsAre("sm_75, no PTX"));
}

TEST(Elf, NamesTheFunctionAroundAnAddressUnlessStripped) {
  const auto file = sample_bytes("eddy_sm75_shared");
  const Elf elf((Bytes(file)));
  const auto symbols = elf.symbols();
  const auto main = *std::ranges::find(symbols, "main", &ElfSymbol::name);
  EXPECT_EQ(elf.function_at(main.address + main.size - 1), "main");
  EXPECT_NE(elf.function_at(main.address + main.size), "main");
  EXPECT_EQ(elf.address_of(elf.offset_of(main.address).value()), main.address);
  EXPECT_TRUE(Elf(Bytes(sample_bytes("eddy_sm75"))).symbols().empty());
}

TEST(Fatbin, TargetsAreThoseThatNvccWasAskedFor) {
  for (const auto& [name, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"volume_sm90a.fatbin", "sm_90a, no PTX"},
           {"volume_sm100f.fatbin", "sm_100f, no PTX"},
           {"volume_ptx90a.fatbin", "no machine code, PTX 9.0 for compute_90a"},
           {"volume_newer_sm90.fatbin", "sm_90, PTX 9.2 for compute_90"},
           {"volume_sm90a.cubin", "sm_90a, no PTX"},
           {"volume_ptx80.ptx", "no machine code, PTX 9.0 for compute_80"},
           {"eddy_sm75.o", "sm_75, no PTX"},
           {"eddy_sm75", "sm_75, no PTX"},
           {"volume_rdc_sm75", "sm_75, no PTX"},
           {"volume_rdc_ptx75", "sm_75, PTX 9.0 for compute_75"}}) {
    EXPECT_THAT(code_in(sample_bytes(name)), ElementsAre(expected)) << name;
  }
}

TEST(Fatbin, EveryCompressionGivesTheKernelAndNotItsDeviceFunction) {
  for (const auto& [mode, compression] : {std::pair{"none", Compression::none},
                                          {"speed", Compression::lz4},
                                          {"size", Compression::zstd}}) {
    const auto file = sample_bytes(std::string("volume_") + mode + ".fatbin");
    const auto container = read_container(Bytes(file));
    ASSERT_EQ(container.images.size(), 2);
    for (const auto& image : container.images) {
      EXPECT_EQ(image.compression, compression);
      EXPECT_THAT(kernels_of({.images = {image}}), ElementsAre("_Z11fill_volumePfi"));
      EXPECT_EQ(toolkit_of({.images = {image}}), (CudaVersion{13, 0}));
    }
  }
}

TEST(Fatbin, ContainersAreFoundAmongOtherDataAndFalseHeadersAreNot) {
  const std::string false_header = std::string(container_signature) + "not a size";
  EXPECT_THAT(code_in("!<arch>\n" + false_header + sample_bytes("volume_sm89.fatbin") + "x"),
              ElementsAre("sm_89, no PTX"));
}

TEST(Fatbin, SizesPastTheLimitsAreRefusedBeforeAnyWork) {
  const auto past_a_limit = ThrowsMessage<FormatError>(HasSubstr("limit"));
  constexpr std::size_t first_entrys_decompressed_size = 16 + 56;
  for (const std::uint64_t size : {limits::decompressed_image_bytes, ~std::uint64_t{0}}) {
    auto file = sample_bytes("volume_size.fatbin");
    overwrite(file, first_entrys_decompressed_size, size);
    EXPECT_THAT([&] { ImageContents(read_container(Bytes(file)).images[0]); }, past_a_limit);
  }

  std::string entry(64, '\0');
  overwrite(entry, 4, std::uint32_t{64});
  auto crowded = std::string(container_signature) + std::string(8, '\0');
  const auto empty_container = crowded;
  for (std::uint64_t count = 0; count <= limits::images_per_container; ++count) {
    crowded += entry;
  }
  overwrite(crowded, 8, std::uint64_t{crowded.size() - 16});
  EXPECT_THAT([&] { code_in(crowded); }, past_a_limit);

  std::string endless;
  for (std::uint64_t count = 0; count <= limits::containers_per_file; ++count) {
    endless += empty_container;
  }
  EXPECT_THAT([&] { code_in(endless); }, past_a_limit);
}

TEST(ImageHead, TellsTheSizeOfAContainerOrACubinAndNotOfPtx) {
  for (const auto* name : {"volume_size.fatbin", "volume_sm90a.cubin"}) {
    const auto image = sample_bytes(name);
    EXPECT_EQ(declared_size(Bytes(image).slice(0, image_head_size)), image.size()) << name;
    EXPECT_FALSE(declared_size(Bytes(image).slice(0, 12))) << name;
    EXPECT_FALSE(wrapped_address(Bytes(image))) << name;
  }
  EXPECT_FALSE(declared_size(Bytes(sample_bytes("volume_ptx80.ptx"))));
}

TEST(Ptx, IsReadAsPeopleSaveIt) {
  const Bytes text(
      "\xEF\xBB\xBF// .entry commented\r\n/* .version 1.0 */\r\n.version\t8.7\r\n"
      ".target debug, sm_100f\r\n.file 1 \".entry quoted\"\r\n.func helper() {}\r\n"
      ".extern .entry elsewhere();\r\n.visible .entry first(\r\n) {}\r\n.entry\r\nsecond() {}");
  ASSERT_TRUE(is_ptx(text));
  EXPECT_EQ(ptx_target(text), (Target{ImageKind::ptx, {10, 0}, TargetScope::family, {8, 7}}));
  EXPECT_THAT(ptx_kernels(text), ElementsAre("first", "second"));
  EXPECT_FALSE(is_ptx(Bytes("#!/bin/sh\n# .version 8.7")));
  EXPECT_THROW(ptx_target(Bytes(".version 8.7\n.address_size 64")), FormatError);
}

TEST(Readers, EveryCutCopyOfAContainerIsRefused) {
  const auto file = sample_bytes("volume_speed.fatbin");
  for (std::size_t size = 0; size < file.size(); ++size) {
    ASSERT_THROW(code_in(file.substr(0, size)), FormatError) << size;
  }
}

TEST(Readers, DamageGivesAnAnswerOrAFormatError) {
  std::mt19937_64 random(20);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const std::array<std::uint64_t, 5> edges{0, 1, 0x7FFFFFFF, 0xFFFFFFFF, ~std::uint64_t{0}};
  for (const auto& [name, reader] : {std::pair{"volume_none.fatbin", &fuzz::fatbin},
                                     {"volume_speed.fatbin", &fuzz::fatbin},
                                     {"volume_size.fatbin", &fuzz::fatbin},
                                     {"volume_sm90a.cubin", &fuzz::fatbin},
                                     {"volume_ptx80.ptx", &fuzz::ptx},
                                     {"eddy_sm75_shared", &fuzz::elf}}) {
    const auto clean = sample_bytes(name);
    ASSERT_EQ(reader(Bytes(clean)), 0) << name;
    int refused = 0;
    for (int round = 0; round < 500; ++round) {
      auto file = clean;
      // Headers and tables lie at the two ends.
      const auto span = std::min<std::size_t>(file.size() - 8, 4096);
      for (int wound = 0; wound < 4; ++wound) {
        const auto depth = random() % span;
        overwrite(file, random() % 2 == 0 ? depth : file.size() - 8 - depth,
                  random() % 2 == 0 ? random() : edges.at(random() % edges.size()));
      }
      refused += reader(Bytes(file)) > 0 ? 1 : 0;
    }
    EXPECT_GT(refused, 0) << name;
  }
}

}  // namespace
}  // namespace cudatrace
