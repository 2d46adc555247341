// The releases of the CUDA Toolkit, and the drivers that go with them.
#pragma once

#include <span>

#include "analysis/facts/versions.h"

namespace cudatrace {

// A zero stands for a value that is not known.
struct Toolkit {
  CudaVersion version;
  DriverVersion driver;  // The one released with it: the least that compiles its PTX
  PtxVersion ptx;
  int highest_gcc = 0;  // The major version
};

// Oldest first.
std::span<const Toolkit> toolkits();
// By major and minor. Null if it is not in the table.
const Toolkit* find_toolkit(CudaVersion version);

// These answer zero where the table cannot tell.
// The least driver that runs a program built with that toolkit, if it needs no PTX compiled.
DriverVersion least_driver_for(CudaVersion runtime);
// The CUDA version that a driver reports: 535.54 gives 12.2. One newer than the table gives the
// table's last, as a lower bound.
CudaVersion cuda_of_driver(DriverVersion driver);
// The first toolkit that writes that PTX, which is also the least driver API that compiles it.
CudaVersion toolkit_of_ptx(PtxVersion ptx);
// The newest PTX that a driver of that CUDA version compiles; zero if it is newer than the table.
PtxVersion newest_ptx_for(CudaVersion driver);

// Whether a runtime starts on a driver: from CUDA 11, any driver of the same major will do.
constexpr bool runtime_runs_on(CudaVersion runtime, CudaVersion driver) {
  return runtime.major == driver.major ? runtime.major >= 11 || runtime.minor <= driver.minor
                                       : runtime.major < driver.major;
}

}  // namespace cudatrace
