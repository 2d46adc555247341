#include "analysis/gather/code_siblings.h"

#include <unistd.h>

#include <algorithm>

#include "analysis/binary/container_reader.h"
#include "analysis/binary/device_code.h"
#include "analysis/binary/mapped_file.h"
#include "analysis/catalog/toolkits.h"
#include "analysis/loader/lookup.h"
#include "analysis/system/files.h"
#include "analysis/text/strings.h"

namespace cudatrace {
namespace {

constexpr std::size_t most_candidates = 12;
constexpr std::uint64_t name_bytes_per_build = 8 << 20;

// Without its arguments, whose types' names change from one toolkit to the next.
std::string bare_name(const std::string& kernel) {
  auto name = demangle(kernel);
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  constexpr std::string_view anonymous = "(anonymous namespace)";
  const auto found = name.find(anonymous);
  const auto arguments = name.find_first_of("(<");
  return name.substr(0, found == arguments && found != std::string::npos
                            ? name.find_first_of("(<", found + anonymous.size())
                            : arguments);
}

struct Build {
  std::vector<std::string> kernels;
  Choice worst{.fit = Fit::cubin};
  CudaVersion toolkit;
};

Build read_build(const std::string& path, const Platform& platform) {
  const MappedFile file(path);
  ContainerReader reader(file.bytes());
  Build build;
  std::uint64_t budget = name_bytes_per_build;
  while (const auto container = reader.next(Reach::fatbin_sections)) {
    if (!bears_kernels(*container)) {
      continue;
    }
    const auto choice = choose(targets_of(*container), platform);
    build.worst = choice.fit >= build.worst.fit ? choice : build.worst;
    const auto* image = readable_image(*container);
    if (image == nullptr || image->size > budget) {
      continue;
    }
    budget -= image->size;
    build.toolkit = build.toolkit.known() ? build.toolkit : toolkit_of(*container);
    for (const auto& kernel : kernels_of(*container)) {
      if (!is_template_library_kernel(kernel)) {
        build.kernels.push_back(bare_name(kernel));
      }
    }
  }
  std::ranges::sort(build.kernels);
  return build;
}

bool same_program(const Build& original, const Build& other) {
  const auto shared = std::ranges::count_if(original.kernels, [&](const auto& kernel) {
    return std::ranges::binary_search(other.kernels, kernel);
  });
  return 2 * static_cast<std::size_t>(shared) > original.kernels.size();
}

std::vector<std::string> similarly_named(const std::string& program) {
  const std::string folder(folder_of(program));
  const auto stem = without_variant(file_name(program));
  std::vector<std::string> paths;
  for (const auto& name : list_folder(folder)) {
    if (auto path = cat(folder, "/", name);
        without_variant(name) == stem && paths.size() < most_candidates &&
        access(path.c_str(), X_OK) == 0 && real_path(path) != program) {
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

bool starts(Process process, const std::string& program) {
  process.program = real_path(program);
  return start_problems(process).empty();
}

}  // namespace

std::string without_variant(std::string_view name) {
  std::string stem;
  std::string word;
  for (const char letter : lowercase(name) + ".") {
    if (letter >= 'a' && letter <= 'z') {
      word += letter;
      continue;
    }
    if (!has_word("cuda cu sm cc compute gpu ptx static shared", word)) {
      stem += word;
    }
    word.clear();
  }
  return stem;
}

std::vector<SiblingBuild> sibling_builds(const Process& process, const Platform& platform) {
  std::vector<SiblingBuild> siblings;
  std::optional<Build> original;
  for (const auto& path : similarly_named(process.program)) {
    try {
      const auto build = read_build(path, platform);
      if (build.kernels.empty() || !surely_runs(build.worst.fit) ||
          (platform.driver.known() && !runtime_runs_on(build.toolkit, platform.driver))) {
        continue;
      }
      if (!original) {
        original = read_build(process.program, platform);
      }
      if (same_program(*original, build) && starts(process, path)) {
        siblings.push_back({path, build.worst.target});
      }
    } catch (const FormatError&) {
      continue;  // A wrapper script, most often.
    }
  }
  // Machine code before PTX, and then the newest.
  std::ranges::stable_sort(siblings, [](const auto& left, const auto& right) {
    return left.target.kind != right.target.kind ? left.target.kind < right.target.kind
                                                 : left.target > right.target;
  });
  return siblings;
}

}  // namespace cudatrace
