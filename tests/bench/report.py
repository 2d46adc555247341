"""How `cudatrace report` grows with the job. Peak memory is at least this process's own."""

import os
import subprocess
import time

from bench.rows import Row, environment, series_by_unit, take_turns
from support.paths import COMMAND
from support.records import write_job

SIZES = (1_000, 10_000)


def cost_of_report(folder):
    start = time.perf_counter()
    with subprocess.Popen(
        [COMMAND, "report", folder], stdout=subprocess.PIPE, env=environment()
    ) as process:
        text = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    taken = time.perf_counter() - start
    if text.count(b"error[no-code-for-gpu]") != 1:
        raise RuntimeError(f"the report of {folder} is not one finding")
    return taken, usage.ru_maxrss / 1024


def measure(scratch):
    folders = {f"{ranks:,} ranks": scratch / f"ranks-{ranks}" for ranks in SIZES}
    for ranks, folder in zip(SIZES, folders.values(), strict=True):
        write_job(folder, ranks, healthy=4)
    turns = {name: lambda folder=folder: cost_of_report(folder) for name, folder in folders.items()}
    return series_by_unit(take_turns(turns, rounds=5), ["s", "MB"])


ROWS = [Row("report", "Merging a job in which all but four ranks fail", measure)]
