"""What one successful call costs, of a function that stays watched."""

import json
from functools import partial

from bench.peers import PRELOADED, PROGRAMS, cupti_callbacks, installed
from bench.rows import Row, Series, output_of, take_turns
from support.paths import RUNTIMES
from support.programs import preloaded

# The last three have 4, 10 and 16 words of stack arguments for a thunk to copy.
IDLE_CALLS = [
    "cudaGetDeviceCount",
    "cuCtxSetCurrent",
    "cudaMemcpy2D",
    "cublasSgemm_v2",
    "cublasGemmEx",
]


def _nanoseconds(arguments, env):
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.02s", "--benchmark_repetitions=3"]
    runs = json.loads(output_of([PROGRAMS / "call_cost", *arguments, *flags], env))["benchmarks"]
    if failed := {run["run_name"] for run in runs if run.get("error_occurred")}:
        raise RuntimeError(f"these calls fail: {failed}")
    # CPU time, so that 16 threads on fewer cores do not count their waiting.
    medians = [run for run in runs if run.get("aggregate_name") == "median"]
    return {(run["run_name"].split("/")[0], run["threads"]): run["cpu_time"] for run in medians}


def _compare(libraries, functions, environments, rounds):
    arguments = [*libraries, *functions]
    once = [PROGRAMS / "call_cost", *arguments, "--benchmark_min_time=1x"]
    names = set(preloaded(once, {"CUDATRACE_LEVEL": "trace"}).stderr.split())
    if unseen := [f for f in functions if not names & {f, f.removesuffix("_v2")}]:
        raise RuntimeError(f"the library does not see {unseen}, so there is no cost to measure")
    contenders = {name: partial(_nanoseconds, arguments, env) for name, env in environments.items()}
    results = take_turns(contenders, rounds)
    return [
        Series(name, [run[function, threads] for run in runs], f"ns, {function} x{threads} threads")
        for function, threads in results["bare"][0]
        for name, runs in results.items()
    ]


def empty_function(_scratch):
    functions = [*IDLE_CALLS, "cuLaunchKernel", "cuMemAlloc_v2", "cuModuleGetFunction"]
    libraries = [PROGRAMS / "libempty_runtime.so"] * 3
    return _compare(libraries, functions, {"bare": {}, "cudatrace": PRELOADED}, rounds=7)


def real_functions(_scratch):
    libraries = [RUNTIMES["13.0"], "libcuda.so.1", installed("libcublas.so.13")]
    environments = {"bare": {}, "cudatrace": PRELOADED, "CUPTI callbacks": cupti_callbacks()}
    return _compare(libraries, ["cuDeviceGetCount", *IDLE_CALLS], environments, rounds=7)


ROWS = [
    Row("call", "A successful call to an empty function (at most 5 ns added)", empty_function),
    Row(
        "real-call",
        "A successful call (at most 5 ns added, and a twentieth of what CUPTI adds)",
        real_functions,
        needs_gpu=True,
    ),
]
