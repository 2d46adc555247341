#include "analysis/catalog/packages.h"

#include <algorithm>
#include <array>

#include "analysis/catalog/libraries.h"
#include "analysis/text/strings.h"

namespace cudatrace {
namespace {

// Arrays and not pointers, which would each need a relocation.
struct Product {
  char stem[16];     // The start of its libraries' names, without "lib"
  char wheel[24];    // On PyPI
  char package[16];  // On conda-forge from CUDA 12, and in NVIDIA's repositories from CUDA 11
  // Its soname's number in CUDA 11.8, 12 and 13; 0 if it had none.
  std::array<int, 3> numbers;
};

constexpr auto products = std::to_array<Product>({
    {"cudart", "nvidia-cuda-runtime", "cuda-cudart", {11, 12, 13}},
    {"cublas", "nvidia-cublas", "libcublas", {11, 12, 13}},
    {"nvblas", "nvidia-cublas", "libcublas", {11, 12, 13}},
    {"cufft", "nvidia-cufft", "libcufft", {10, 11, 12}},
    {"curand", "nvidia-curand", "libcurand", {10, 10, 10}},
    {"cusolver", "nvidia-cusolver", "libcusolver", {11, 11, 12}},
    {"cusparse", "nvidia-cusparse", "libcusparse", {11, 12, 12}},
    {"nvrtc", "nvidia-cuda-nvrtc", "cuda-nvrtc", {11, 12, 13}},
    {"nvJitLink", "nvidia-nvjitlink", "libnvjitlink", {0, 12, 13}},
    {"cupti", "nvidia-cuda-cupti", "cuda-cupti", {11, 12, 13}},
    {"npp", "nvidia-npp", "libnpp", {11, 12, 13}},
    {"nvjpeg", "nvidia-nvjpeg", "libnvjpeg", {11, 12, 13}},
    {"cudnn", "nvidia-cudnn", "cudnn"},
    {"nccl", "nvidia-nccl", "nccl"},
});
// Products of their own, whose names start like one of the above.
constexpr std::string_view lookalikes = "libcusparseLt libcublasmp libcusolverMp libnvjpeg2k";

constexpr std::array<CudaReleases, 3> majors{
    {{{11, 0}, {11, 8}}, {{12, 0}, last_complete_release}, {{13, 0}, {13, 9}}}};
constexpr CudaVersion first_on_conda_forge{9, 2};
constexpr CudaVersion first_on_pypi{11, 7};

const Product* product_of(std::string_view soname) {
  const auto stem = library_stem(soname);
  if (!is_cuda_library(soname) || stem.starts_with("libnccl-") || has_word(lookalikes, stem)) {
    return nullptr;
  }
  const auto* found = std::ranges::find_if(
      products, [&](const Product& product) { return stem.substr(3).starts_with(product.stem); });
  return found == products.end() ? nullptr : found;
}

std::optional<CudaReleases> releases_of_own_product(std::string_view stem, int number) {
  if (stem == "libnccl" || number == 9) {
    return CudaReleases{{11, 0}, majors.back().last};
  }
  if (number == 8) {
    return CudaReleases{{10, 2}, {12, 9}};
  }
  return number == 7 ? std::optional(CudaReleases{{9, 0}, {10, 2}}) : std::nullopt;
}

std::vector<std::string> wheel(const Product& product, std::string_view soname, CudaVersion cuda) {
  const auto releases = releases_with(soname);
  if (releases->last < first_on_pypi || cuda.major < 11) {
    return {};
  }
  // The toolkit's "-cu13" names are empty placeholders.
  const bool plain = cuda.major >= 13 && comes_with_toolkit(soname);
  const auto suffix = library_suffix(soname);
  const bool pinned = plain || releases->first == releases->last || !comes_with_toolkit(soname);
  return {cat(product.wheel, plain ? "" : cat("-cu", cuda.major),
              pinned ? cat("==", suffix, ".*") : "")};
}

std::vector<std::string> conda_packages(const Product& product, std::string_view soname,
                                        CudaVersion cuda) {
  if (cuda < first_on_conda_forge) {
    return {};
  }
  auto toolkit = cat(cuda.major < 12 ? "cudatoolkit=" : "cuda-version=", cuda.text());
  if (!comes_with_toolkit(soname)) {
    return {cat(product.package, "=", library_suffix(soname)), toolkit};
  }
  return cuda.major < 12 ? std::vector{toolkit} : std::vector{cat(product.package), toolkit};
}

std::vector<std::string> system_package(const Product& product, std::string_view soname,
                                        CudaVersion cuda, Origin manager) {
  const auto suffix = library_suffix(soname);
  if (library_stem(soname) == "libnccl") {
    return {manager == Origin::apt ? "libnccl2" : "libnccl"};
  }
  if (!comes_with_toolkit(soname)) {
    return {cat("libcudnn", suffix, suffix == "9" ? cat("-cuda-", cuda.major) : "")};
  }
  if (cuda.major < 10) {  // No distribution that is still served has these.
    return {};
  }
  return {
      cat(cuda.major < 11 ? "cuda-libraries" : product.package, "-", cuda.major, "-", cuda.minor)};
}

}  // namespace

std::string CudaReleases::text() const {
  if (first == last) {
    return "CUDA " + first.text();
  }
  const auto edge = [](CudaVersion version, bool whole) {
    return whole ? cat(version.major) : version.text();
  };
  const auto from = edge(first, first.minor == 0);
  const auto to = edge(last, last.minor == 9 || (first.minor == 0 && last.minor == 8));
  return from == to ? "CUDA " + from : cat("CUDA ", from, " to ", to);
}

std::optional<CudaReleases> releases_with(std::string_view soname) {
  const auto* product = product_of(soname);
  const auto stem = library_stem(soname);
  const auto suffix = library_suffix(soname);
  const auto number = CudaVersion::parse(suffix);
  if (product == nullptr || !number || is_over_specific(soname)) {
    return std::nullopt;
  }
  if (!comes_with_toolkit(soname)) {
    return releases_of_own_product(stem, number->major);
  }
  // These two froze their sonames for the rest of CUDA 11.
  if ((stem == "libcudart" && suffix == "11.0") || (stem == "libnvrtc" && suffix == "11.2")) {
    return CudaReleases{*number, majors[0].last};
  }
  if (contains(suffix, ".")) {
    const bool is_release = number->major <= 11 || stem.starts_with("libnvrtc-builtins");
    return is_release ? std::optional(CudaReleases{*number, *number}) : std::nullopt;
  }
  std::optional<CudaReleases> releases;
  if (number->major == 10) {
    releases = {{10, 1}, stem == "libcusolver" ? CudaVersion{11, 0} : CudaVersion{10, 2}};
  }
  for (std::size_t i = 0; i < majors.size(); ++i) {
    if (product->numbers.at(i) == number->major) {
      releases = {releases ? releases->first : majors.at(i).first, majors.at(i).last};
    }
  }
  if (releases && stem == "libcusolver" && number->major == 11) {
    releases->first = {11, 1};
  }
  return releases;
}

bool comes_with_toolkit(std::string_view soname) {
  const auto* product = product_of(soname);
  return product != nullptr && product->numbers.back() != 0;
}

std::string_view wheel_base_name(std::string_view soname) {
  const auto* product = product_of(soname);
  return product == nullptr ? "" : product->wheel;
}

std::vector<std::string> packages_for(std::string_view soname, CudaVersion cuda, Origin manager) {
  if (!releases_with(soname)) {
    return {};
  }
  const auto& product = *product_of(soname);
  switch (manager) {
    case Origin::pip:
      return wheel(product, soname, cuda);
    case Origin::conda:
      return conda_packages(product, soname, cuda);
    case Origin::apt:
    case Origin::dnf:
      return system_package(product, soname, cuda, manager);
    default:
      return {};
  }
}

}  // namespace cudatrace
