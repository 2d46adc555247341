#include "analysis/loader/installs.h"

#include <algorithm>

#include "analysis/catalog/libraries.h"
#include "analysis/catalog/packages.h"
#include "analysis/system/files.h"
#include "analysis/text/strings.h"

namespace cudatrace {
namespace {

struct Place {
  Origin origin = Origin::unknown;
  std::string install;
};

Origin system_origin(const std::string& root) {
  if (exists(root + "/var/lib/dpkg/status")) {
    return Origin::apt;
  }
  const bool rpm = exists(root + "/var/lib/rpm") || exists(root + "/usr/lib/sysimage/rpm");
  return rpm ? Origin::dnf : Origin::unknown;
}

bool is_toolkit(const std::string& folder) {
  return exists(folder + "/bin/nvcc") ||
         (file_name(folder).starts_with("cuda") &&
          (exists(folder + "/lib64") || exists(folder + "/targets")));
}

// conda installs into site-packages too, and says so in the package's record.
bool conda_installed(std::string_view site, std::string_view path) {
  const auto below = path.substr(site.size() + 1);
  const auto package = below.substr(0, below.find('/'));
  const auto prefix = folder_of(folder_of(folder_of(site)));
  if (package == "nvidia" || !exists(cat(prefix, "/conda-meta"))) {
    return false;
  }
  const auto records = matching_paths(std::string(site), cat(package, "*.dist-info/INSTALLER"));
  return !records.empty() && trim(read_file(records[0]).value_or("")) == "conda";
}

Place place_of(const std::string& path, const std::string& root) {
  if (const auto site = site_packages_of(path); !site.empty()) {
    return conda_installed(site, path)
               ? Place{Origin::conda, std::string(folder_of(folder_of(folder_of(site))))}
               : Place{Origin::pip, std::string(site)};
  }
  const std::string folder(folder_of(path));
  for (const auto* system : {"/usr/lib", "/lib"}) {
    if (folder.starts_with(root + system)) {
      return {system_origin(root), folder};
    }
  }
  constexpr int deepest = 3;  // targets/x86_64-linux/lib
  auto above = folder;
  for (int level = 0; level < deepest; ++level) {
    above = std::string(folder_of(above));
    if (exists(above + "/conda-meta")) {
      return {Origin::conda, above};
    }
    if (above.size() > std::string_view("/usr").size() && is_toolkit(above)) {
      return {Origin::toolkit, above};
    }
  }
  return {Origin::unknown, folder};
}

// NVIDIA's wheels name a file by its soname alone; the record beside them has the release.
std::string wheel_version(const std::string& path, const std::string& site) {
  std::string wheel(wheel_base_name(path));
  if (wheel.empty() || !path.starts_with(site + "/nvidia/")) {
    return {};
  }
  std::ranges::replace(wheel, '-', '_');
  const auto listed = cat(path.substr(site.size() + 1), ",");
  for (const auto& record : matching_paths(site, wheel + "[-_]*.dist-info")) {
    // Wheels for two CUDA majors can be installed side by side.
    if (contains(read_file(record + "/RECORD").value_or(""), listed)) {
      const auto name = file_name(record);
      const auto start = name.find('-') + 1;
      return std::string(name.substr(start, name.rfind('.') - start));
    }
  }
  return {};
}

std::string python_for(const std::string& site, const Process& process) {
  auto own = cat(folder_of(folder_of(folder_of(site))), "/bin/python");
  if (!site.empty() && exists(own)) {
    return own;
  }
  const auto started = process.command.empty() ? process.program : process.command[0];
  return file_name(started).starts_with("python") ? started : "python3";
}

}  // namespace

std::string_view site_packages_of(std::string_view path) {
  for (const std::string_view name : {"/site-packages/", "/dist-packages/"}) {
    if (const auto at = path.rfind(name); at != std::string_view::npos) {
      return path.substr(0, at + name.size() - 1);
    }
  }
  return {};
}

LibraryFile describe_library(const Linkage& linkage, const std::string& root) {
  LibraryFile file{.path = linkage.real, .soname = linkage.soname};
  auto [origin, install] = place_of(file.path, root);
  if (const auto suffix = library_suffix(file.path);
      suffix.size() > library_suffix(file.soname).size()) {
    file.version = suffix;
  } else if (origin == Origin::pip) {
    file.version = wheel_version(file.path, install);
  }
  file.origin = origin;
  file.install = std::move(install);
  return file;
}

Installation find_installation(const std::vector<std::string>& files, const Process& process,
                               const std::string& root) {
  auto all = files;
  all.push_back(process.program);
  for (const auto& file : all) {
    const auto [origin, install] = place_of(file, root);
    if (origin == Origin::pip) {
      return {origin, install, python_for(install, process)};
    }
    if (origin == Origin::conda) {
      return {origin, install};
    }
  }
  if (process.is_python()) {
    return {Origin::pip, {}, python_for({}, process)};
  }
  return {system_origin(root)};
}

}  // namespace cudatrace
