// The only environment variables that are ever read into facts, by exact name.
#pragma once

#include <string_view>

namespace cudatrace {

// Separated by spaces: a table of pointers would cost every process a relocation for each.
constexpr std::string_view recorded_variables =
    "PATH HOME LD_LIBRARY_PATH LD_PRELOAD CUDA_HOME CUDA_PATH CUDA_ROOT CONDA_PREFIX VIRTUAL_ENV "
    "PYTHONPATH CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_FORCE_PTX_JIT CUDA_FORCE_JIT "
    "CUDA_DISABLE_PTX_JIT CUDA_DISABLE_JIT CUDA_MODULE_LOADING CUDA_LAUNCH_BLOCKING "
    "CUDA_MPS_PIPE_DIRECTORY NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES container "
    "APPTAINER_CONTAINER SINGULARITY_CONTAINER KUBERNETES_SERVICE_PORT WSL_DISTRO_NAME "
    "SLURM_JOB_ID SLURM_JOB_GPUS SLURM_STEP_GPUS SLURM_GPUS_ON_NODE SLURM_GPUS_PER_TASK "
    "SLURM_LOCALID PBS_JOBID LSB_JOBID SGE_TASK_ID LOCAL_RANK OMPI_COMM_WORLD_LOCAL_RANK "
    "MPI_LOCALRANKID CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH NVCC_CCBIN "
    "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS";

// The first that holds a number is the rank. A launcher's own comes before the scheduler's.
constexpr std::string_view rank_variables =
    "RANK OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK MV2_COMM_WORLD_RANK SLURM_PROCID";

}  // namespace cudatrace
