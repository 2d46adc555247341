"""Measures each row beside its baseline and peers, and prints medians, quartiles and ratios."""

import argparse
import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import bench
from bench.rows import Skip
from support.paths import LIBRARY


def all_rows():
    names = [module.name for module in pkgutil.iter_modules(bench.__path__)]
    modules = [importlib.import_module(f"bench.{n}") for n in names if not n.startswith("_")]
    return {row.name: row for module in modules for row in getattr(module, "ROWS", [])}


def first_gpu():
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        return subprocess.check_output(query, text=True).splitlines()[0]
    except (OSError, subprocess.CalledProcessError):
        return None


def describe_machine(gpu):
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = next(line.partition(": ")[2] for line in lines if line.startswith("model name"))
    cores, libc = len(os.sched_getaffinity(0)), os.confstr("CS_GNU_LIBC_VERSION")
    return f"{cpu}, {cores} cores; Linux {os.uname().release}, {libc}; {gpu or 'no GPU'}"


def print_series(series, baseline):
    scale, unit = 1, series.unit
    if unit == "s" and baseline.median < 1:
        scale, unit = (1e3, "ms") if baseline.median >= 1e-3 else (1e6, "us")
    low, high = (f"{value * scale:.5g}" for value in series.quartiles)
    line = f"  {series.name:24}{series.median * scale:10.5g} {f'[{low}, {high}]':22}"
    line += f"n={len(series.samples):<4}"
    if series is baseline:
        print(line, unit)
    else:
        ratio = "{:.3f}x [{:.3f}, {:.3f}]".format(*series.ratio_to(baseline))
        print(line, f"{(series.median - baseline.median) * scale:+.3g}", ratio)


def measure(row, gpu):
    if row.needs_gpu and not gpu:
        raise Skip("this machine has no NVIDIA GPU")
    baselines = {}
    with tempfile.TemporaryDirectory() as scratch:
        for series in row.measure(Path(scratch)):
            print_series(series, baselines.setdefault(series.unit, series))


def main():
    rows = all_rows()
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {' '.join(rows)}")
    parser.add_argument("--repeat", type=int, default=1, help="take this many times the samples")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(rows):
        parser.error(f"no such row: {' '.join(sorted(unknown))}")
    if arguments.repeat < 1:
        parser.error("--repeat must be 1 or more")
    if not LIBRARY.exists():
        parser.error(f"{LIBRARY} is missing: run scripts/build")
    os.environ["BENCH_REPEAT"] = str(arguments.repeat)

    gpu, failed = first_gpu(), False
    print(describe_machine(gpu))
    for name in arguments.rows or rows:
        print(f"\n{name}: {rows[name].title}", flush=True)
        start = time.monotonic()
        try:
            measure(rows[name], gpu)
            print(f"  (measured in {time.monotonic() - start:.0f} s)")
        except Skip as reason:
            print(f"  skipped: {reason}")
        except Exception:
            traceback.print_exc(file=sys.stdout)
            failed = True
    return int(failed)


sys.exit(main())
