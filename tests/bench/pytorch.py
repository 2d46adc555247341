"""What the library costs PyTorch: in training, at start-up, and when something fails."""

import importlib.util
import json
import sys
import time
from functools import partial
from pathlib import Path

from bench.peers import PRELOADED
from bench.rows import (
    Row,
    Series,
    Skip,
    in_lanes,
    output_of,
    series_by_unit,
    spare_cores,
    take_turns,
)
from bench.workers import Contender, interleave_workers


def _script(name):
    if not importlib.util.find_spec("torch"):
        raise Skip(f"{sys.executable} has no PyTorch")
    return [sys.executable, Path(__file__).parent / "programs" / f"{name}.py"]


def training_step(_scratch):
    steps = _script("training_steps")
    contenders = {
        "bare": Contender(steps, 4, processes=4),
        "bare again": Contender(steps, 4, processes=4),
        "cudatrace": Contender(steps, 4, PRELOADED, processes=4),
    }
    return interleave_workers(contenders, rounds=240, lanes=5, generations=3)


def first_kernel(_scratch):
    def measure(env):
        start = time.perf_counter()
        peak_bytes = int(output_of(_script("first_kernel"), env))
        return time.perf_counter() - start, peak_bytes / 1e6

    contenders = {"bare": partial(measure, {}), "cudatrace": partial(measure, PRELOADED)}
    results = in_lanes(len(spare_cores(4)), lambda _lane: take_turns(contenders, rounds=20))
    return series_by_unit(results, ["s", "MB at the peak"])


def making_findings(scratch):
    log = scratch / "log"
    # With machine code ignored, PyTorch's own kernels fail, and its largest library is read.
    forced = {"CUDA_FORCE_PTX_JIT": 1}
    logged = {"CUDATRACE_LEVEL": "note", "CUDATRACE_FORMAT": "json", "CUDATRACE_LOG": log}

    def measure(env):
        return json.loads(output_of(_script("failures"), env))

    contenders = {
        "bare": partial(measure, forced),
        "cudatrace": partial(measure, forced | PRELOADED | logged),
    }
    results = take_turns(contenders, rounds=2)
    found = {json.loads(line).get("id") for line in log.read_text().splitlines()}
    if missing := set(results["bare"][0]) - found:
        raise RuntimeError(f"no finding was made for {missing}, only for {found}")
    return [
        Series(name, [run[failure] * 1e3 for run in runs], f"ms, {failure}")
        for failure in results["bare"][0]
        for name, runs in results.items()
    ]


ROWS = [
    Row("step", "A launch-bound PyTorch training step (1.01x)", training_step, needs_gpu=True),
    Row("import", "import torch and a first kernel (1.02x, +4 MB)", first_kernel, needs_gpu=True),
    Row("finding", "A finding with PyTorch loaded (100 ms)", making_findings, needs_gpu=True),
]
