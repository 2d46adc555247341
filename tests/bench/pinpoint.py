"""What `run --pinpoint` costs a training step, and how soon after a fault it answers."""

import shutil
import subprocess
import time
from functools import partial

from bench.pytorch import _script
from bench.rows import Row, Skip, environment, interleave
from bench.workers import Contender, interleave_workers
from support.paths import COMMAND

RUN = [COMMAND, "run", "--"]
PINPOINT = [COMMAND, "run", "--pinpoint", "--"]


def training_step(_scratch):
    steps = _script("training_steps")
    contenders = {
        "bare": Contender(steps, 4, processes=4),
        "run": Contender([*RUN, *steps], 4, processes=4),
        "run --pinpoint": Contender([*PINPOINT, *steps], 4, processes=4),
    }
    return interleave_workers(contenders, rounds=240, lanes=5, generations=2)


def training_step_of_peers(_scratch):
    """In one lane: these wait for each kernel, and so would time other processes' turns."""
    if not shutil.which("compute-sanitizer"):
        raise Skip("compute-sanitizer is not on PATH")
    steps = _script("training_steps")
    contenders = {
        "bare": Contender(steps, 4, processes=6),
        "CUDA_LAUNCH_BLOCKING=1": Contender(steps, 4, {"CUDA_LAUNCH_BLOCKING": 1}, processes=2),
        "compute-sanitizer": Contender(["compute-sanitizer", *steps], 1, processes=1),
    }
    return interleave_workers(contenders, rounds=90)


def time_to_finding(scratch):
    def measure(prefix, expected):
        command = list(map(str, [*prefix, *_script("bad_index")]))
        result = subprocess.run(
            command, env=environment(), cwd=scratch, capture_output=True, text=True, timeout=120
        )
        end = time.monotonic()
        if expected not in result.stderr:
            raise RuntimeError(f"{prefix} did not say {expected!r}: {result.stderr[-2000:]}")
        return end - float(result.stdout.split()[0])

    contenders = {
        "run": partial(measure, RUN, "error[kernel-fault]"),
        "run --pinpoint": partial(measure, PINPOINT, "offset: "),
    }
    return interleave(contenders, rounds=6)


ROWS = [
    Row("pinpoint-step", "A PyTorch training step under run (1.05x)", training_step, True),
    Row(
        "pinpoint-peers", "That step under other ways to find a fault", training_step_of_peers, True
    ),
    Row("pinpoint-fault", "From a PyTorch fault to the finding (2 s)", time_to_finding, True),
]
