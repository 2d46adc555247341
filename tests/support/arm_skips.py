"""The tests that cannot run on aarch64, or under its emulator, and why."""

import re

from support.paths import EMULATED, EMULATED_GLIBC, ON_ARM

# A reason, and patterns for the ids of its tests.
ON_ANY_ARM = {
    "scripts/setup has no link stub for Arm": [
        "the_stub_is_",
        "a_stub_with_no_driver",
        "no_time_to_find.*stub",
        "would_not_work_is_not_offered.library2",
        "toolkits_stub_of_nvml",
        "a_failed_start_of_nvml_is_named",
    ],
    "scripts/setup has no driver of CUDA 13 for Arm": [
        "a_real_driver_with_no_gpu",
        "an_installed_compat_driver",
        "a_compat_driver_whose_note",
        "failed_cublas_create.*no-visible-gpu",
    ],
    "scripts/setup has no CUDA 9.2 for Arm": [r"overheard.*libcublas\.so\.9"],
}
UNDER_QEMU = {
    "the cross toolchain has no mold": ["made_by_mold"],
    "the cross build's older libdw does not crash on that table": ["that_crashes_libdw"],
    "the cross toolchain has no spdlog": ["libstdcxx_and_spdlog"],
    "scripts/setup has no Python 3.8 for Arm": [r"python_itself_gives.3\.8"],
    "this machine's musl-gcc and mpirun are for x86-64": ["a_musl_program", "the_real_mpirun"],
    "the sanitizers fail by themselves under Arm's glibc 2.17": [r"sanitized_host.*2\.17"],
    # The tests of these two rows would take all of the machine's memory.
    "qemu ignores a limit on memory": ["shortage_of_memory"],
    "qemu keeps a table for the terabytes of addresses that are reserved": [
        "sanitized_host.*asan",
        "records_do_not_grow_with_failures",
    ],
    "another process's command line shows qemu in front": ["a_ranks_fix_keeps_the_launcher"],
    "qemu does not hand an ignored signal down to the next program": ["a_signal_that_is_ignored"],
    "the namespace of scripts/as-arm has only one group": [
        "a_device_file_of_a_group",
        "need_the_group_video",
    ],
}
UNDER_GLIBC_2_17 = {
    "cuBLASLt, cuRAND and cuSOLVER need glibc 2.27": [
        "failed_cublas_create",
        "cublas_is_overheard",
        "each_library_is_named.cu(blas|rand|solver)",
    ],
}


def reason_to_skip(test_id):
    rows = (ON_ANY_ARM if ON_ARM else {}) | (UNDER_QEMU if EMULATED else {})
    rows |= UNDER_GLIBC_2_17 if EMULATED_GLIBC == "2.17" else {}
    found = (why for why, tests in rows.items() if re.search("|".join(tests), test_id))
    return next(found, None)
