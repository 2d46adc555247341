"""What an empty kernel launch costs."""

import shutil

from bench.peers import PRELOADED, PROGRAMS, cupti_callbacks
from bench.rows import Row, Skip
from bench.workers import Contender, interleave_workers
from support.paths import SAMPLES


def empty_launches(scratch):
    if not shutil.which("compute-sanitizer"):
        raise Skip("compute-sanitizer is not on PATH")
    loop = [SAMPLES / "launch_loop"]
    contenders = {
        "bare": Contender(loop, 1000),
        "bare again": Contender(loop, 1000),
        "cudatrace": Contender(loop, 1000, PRELOADED),
        "CUDA_LOG_FILE": Contender(loop, 1000, {"CUDA_LOG_FILE": scratch / "log"}, processes=2),
        "CUPTI callbacks": Contender(loop, 1000, cupti_callbacks(), processes=2),
        "compute-sanitizer": Contender(["compute-sanitizer", *loop], 50, processes=1),
    }
    return interleave_workers(contenders, rounds=400, generations=3)


def launches_in_threads(_scratch):
    loop = [PROGRAMS / "threaded_launches"]
    contenders = {
        "bare": Contender(loop, 50),
        "bare again": Contender(loop, 50),
        "cudatrace": Contender(loop, 50, PRELOADED),
    }
    return interleave_workers(contenders, rounds=400, generations=3)


ROWS = [
    Row("launch", "An empty kernel launch (1.02x)", empty_launches, needs_gpu=True),
    Row("launches", "The same in 16 threads at once (1.02x)", launches_in_threads, needs_gpu=True),
]
