#include "preload/driver.h"

#include <cuda.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "analysis/catalog/errors.h"
#include "analysis/system/driver_queries.h"
#include "analysis/system/files.h"
#include "analysis/system/this_process.h"
#include "preload/callers.h"
#include "preload/driver_log.h"
#include "preload/recent_objects.h"
#include "preload/settings.h"

namespace cudatrace {
namespace {

// A runtime unloads a driver that it cannot use, so its path is kept from when it was loaded.
struct LoadedDriver {
  hooks::LoadedObject object;
  std::array<char, PATH_MAX> path{};
  std::atomic<int> version = 0;
  std::atomic<bool> log_wanted = false;
};

struct Start {
  Environment environment;
  std::vector<Gpu> gpus;
  const LoadedDriver* driver;
  bool succeeded;
  pid_t pid;
};

constinit RecentObjects<LoadedDriver, 2> drivers;
constinit std::atomic<const Start*> start = nullptr;
constinit std::atomic<bool> forked = false;
constinit std::atomic<const void*> initialiser = nullptr;

DriverLookup lookup_in(const LoadedDriver* driver) {
  return [driver](const char* name) {
    return driver != nullptr ? driver->object.dynamic().function(name) : nullptr;
  };
}

// Finds nothing unless there is a context, because a question that fails shows in the driver's log.
DriverLookup lookup_with_context() {
  const auto lookup = lookup_in(cuda_has_started() && !forked ? start.load()->driver : nullptr);
  CUcontext context = nullptr;
  return ask_driver(lookup, "cuCtxGetCurrent", &context) && context != nullptr ? lookup
                                                                               : lookup_in(nullptr);
}

void listen_to(LoadedDriver& driver) {
  if (settings().driver_log && !driver.log_wanted.exchange(true)) {
    listen_to_driver_log(driver.object.dynamic().function("cuLogsRegisterCallback"));
  }
}

}  // namespace

void note_possible_driver(const hooks::LoadedObject& object) {
  if (!object.is_driver() || cuda_has_started()) {
    return;
  }
  drivers.add(object, [&](LoadedDriver& driver) {
    std::construct_at(&driver)->object = object;
    for (const link_map* map = _r_debug.r_map; map != nullptr; map = map->l_next) {
      if (map->l_addr == object.bias) {
        std::string_view(map->l_name).copy(driver.path.data(), driver.path.size() - 1);
        break;
      }
    }
  });
}

void note_driver_version(const void* function, int version) {
  if (auto* driver = drivers.at(function)) {
    driver->version = version;
    listen_to(*driver);
  }
}

bool note_init(const void* function, bool succeeded) {
  if (succeeded ? cuda_has_started() : init_was_tried()) {
    return false;
  }
  bool first = false;
  undisturbed([&](const Undisturbed&) {
    auto* driver = drivers.at(function);
    const auto lookup = lookup_in(driver);
    if (int version = 0; driver != nullptr && driver->version == 0 &&
                         ask_driver(lookup, "cuDriverGetVersion", &version)) {
      note_driver_version(function, version);
    }
    // Never freed: another thread may be reading the one that it replaces.
    const Start* earlier = start.exchange(
        new Start{current_environment(), succeeded ? query_gpus(lookup) : std::vector<Gpu>{},
                  driver, succeeded, getpid()});
    first = succeeded && (earlier == nullptr || !earlier->succeeded);
    if (first) {
      pthread_atfork(nullptr, nullptr, [] {
        forked = true;
        hooks::watch_everything_again();
      });
    }
  });
  return first;
}

void note_initialiser(const void* return_address) { initialiser = return_address; }

bool init_was_tried() { return start != nullptr; }

bool cuda_has_started() { return init_was_tried() && start.load()->succeeded; }

bool cuda_started_before_fork() { return forked; }

void describe_start(Facts& facts, const AddressSpace& space) {
  const Start* started = start;
  facts.process = started != nullptr ? this_process(started->environment) : this_process();
  const LoadedDriver* driver = started != nullptr ? started->driver : nullptr;
  driver = driver != nullptr ? driver : drivers.newest();
  if (driver != nullptr) {
    facts.machine.driver.path = real_path(driver->path.data());
    facts.machine.driver.cuda = cuda_version_from_api(driver->version);
  }
  if (started != nullptr) {
    facts.machine.gpus = started->gpus;
  }
  if (forked && symptom_of(facts.event) == Symptom::not_initialised) {
    Event in_parent;
    name_caller(in_parent, space, hooks::address_of(initialiser));
    facts.event.forked_from = {started->pid, in_parent.caller};
  }
}

void ask_current_device(Event& event, const Undisturbed& /*proof*/) {
  if (CUdevice device = 0; ask_driver(lookup_with_context(), "cuCtxGetDevice", &device)) {
    event.device = device;
  }
}

void ask_free_memory(Memory& memory, const Undisturbed& /*proof*/) {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  if (ask_driver(lookup_with_context(), "cuMemGetInfo_v2", &free_bytes, &total_bytes)) {
    memory.free_bytes = free_bytes;
    memory.total_bytes = total_bytes;
  }
}

void ask_kernel_limits(Launch& launch, std::uintptr_t handle, bool is_kernel_handle, int device,
                       const Undisturbed& /*proof*/) {
  const auto lookup = lookup_with_context();
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    const bool known =
        is_kernel_handle ? ask_driver(lookup, "cuKernelGetAttribute", &value, which, handle, device)
                         : ask_driver(lookup, "cuFuncGetAttribute", &value, which, handle);
    return known ? std::optional(value) : std::nullopt;
  };
  launch.max_threads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  launch.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  launch.static_shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  launch.max_dynamic_shared_bytes = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

}  // namespace cudatrace
