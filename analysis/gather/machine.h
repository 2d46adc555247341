// Completes Facts::machine, of which the caller knows the GPUs and which driver is in use.
#pragma once

#include "analysis/facts/facts.h"
#include "analysis/gather/sources.h"

namespace cudatrace {

void gather_machine(Facts& facts, const Sources& sources);

}  // namespace cudatrace
