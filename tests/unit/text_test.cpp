// Quoting, strings and version numbers.
#include <gtest/gtest.h>

#include "analysis/facts/versions.h"
#include "analysis/text/quoting.h"
#include "analysis/text/strings.h"

namespace cudatrace {
namespace {

TEST(Quoting, ControlCharactersNeverReachTheTerminal) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xff"), "a\\x1b[2J\\x0a\\xc2\\x9b\\xff");
  EXPECT_EQ(printable("Zoë/数据"), "Zoë/数据");
}

TEST(Quoting, WordsAreQuotedOnlyWhenTheShellNeedsIt) {
  EXPECT_EQ(shell_command({"/opt/a-1.2", "", "it's $HOME", "a'\n"}),
            R"(/opt/a-1.2 '' 'it'\''s $HOME' $'a\x27\x0a')");
}

TEST(Strings, SizesAreRoundedToOneDecimal) {
  EXPECT_EQ(bytes_text(1023), "1023 bytes");
  EXPECT_EQ(bytes_text(3UL << 29U), "1.5 GiB");
}

TEST(Strings, AListHasOnlyItsWholeWords) {
  EXPECT_TRUE(has_word("bin lib64", "lib64"));
  for (const auto* word : {"", "lib", "bin lib64"}) {
    EXPECT_FALSE(has_word("bin lib64", word)) << word;
  }
}

TEST(Versions, CapabilitiesAreReadAsPeopleTypeThem) {
  for (const auto* text : {"86", "8.6", "sm_86", "SM86", " compute_86\r"}) {
    EXPECT_EQ(ComputeCapability::parse(text), (ComputeCapability{8, 6})) << text;
  }
  for (const auto* text : {"", "8", "8.66", "-86", "sm_", "8.6.1"}) {
    EXPECT_FALSE(ComputeCapability::parse(text)) << text;
  }
}

TEST(Versions, DriversKeepTheirLeadingZeros) {
  EXPECT_EQ(DriverVersion::parse("580.65.06")->text(), "580.65.06");
  EXPECT_EQ(cuda_version_from_api(12090).text(), "12.9");
}

}  // namespace
}  // namespace cudatrace
