// The driver that the program loaded, and what was true when CUDA started.
// We never load or initialise it, and after the program has, we ask only what changes nothing.
#pragma once

#include <cstdint>

#include "analysis/facts/facts.h"
#include "hooks/observer.h"
#include "preload/address_space.h"
#include "preload/undisturbed.h"

namespace cudatrace {

void note_possible_driver(const hooks::LoadedObject& object);

// `function` is a driver function that has just returned, so its library is surely loaded.
void note_driver_version(const void* function, int version);
// True the first time that cuInit has succeeded.
bool note_init(const void* function, bool succeeded);
void note_initialiser(const void* return_address);

bool cuda_has_started();
bool init_was_tried();
bool cuda_started_before_fork();

// The process, the driver and its GPUs, from what was kept. Calls no driver function.
void describe_start(Facts& facts, const AddressSpace& space);

// These ask the driver, so they must not run in its log callback.
void ask_current_device(Event& event, const Undisturbed& proof);
void ask_free_memory(Memory& memory, const Undisturbed& proof);
void ask_kernel_limits(Launch& launch, std::uintptr_t handle, bool is_kernel_handle, int device,
                       const Undisturbed& proof);

}  // namespace cudatrace
