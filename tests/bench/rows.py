"""What a benchmark row is, and the ways to measure one. A module here lists its rows in ROWS."""

import math
import os
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


class Skip(Exception):
    """The row cannot be measured on this machine; the text says why."""


@dataclass
class Series:
    name: str
    samples: list[float]
    unit: str = "s"
    # For each sample, the process that gave it, where several give many each.
    sources: tuple | None = None

    @property
    def median(self):
        return statistics.median(self.samples)

    @property
    def quartiles(self):
        if len(self.samples) == 1:
            return self.median, self.median
        low, _, high = statistics.quantiles(self.samples, method="inclusive")
        return low, high

    def ratio_to(self, baseline):
        """The median of the ratios within each round, which drift cancels out of, and the ends of
        its 95% confidence interval. With fewer than six rounds, those are the extremes.

        The rounds of one process count as one, since they share the luck of its memory layout."""
        by_source = defaultdict(list)
        sources = baseline.sources or range(len(baseline.samples))
        for source, a, b in zip(sources, self.samples, baseline.samples, strict=True):
            by_source[source].append(a / b)
        ratios = sorted(map(statistics.median, by_source.values()))
        outside = max(0, math.floor((len(ratios) - 1.96 * math.sqrt(len(ratios))) / 2))
        return statistics.median(ratios), ratios[outside], ratios[-1 - outside]


@dataclass(frozen=True)
class Row:
    """`measure` gets a scratch folder. Of the series in one unit, the first is the baseline."""

    name: str
    title: str
    measure: Callable[[Path], list[Series]]
    needs_gpu: bool = False


def take_turns(contenders, rounds):
    """Calls each in turn, starting with another every round, after one round to warm up."""
    names = list(contenders)
    results = {name: [] for name in names}
    for turn in range(rounds * int(os.environ.get("BENCH_REPEAT", "1")) + 1):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            results[name].append(contenders[name]())
    return {name: values[1:] for name, values in results.items()}


def in_lanes(lanes, work):
    """Runs `work(lane)`, which gives what `take_turns` does, side by side. Joins the rounds."""
    with ThreadPoolExecutor(lanes) as pool:
        results = list(pool.map(work, range(lanes)))
    return {name: [value for result in results for value in result[name]] for name in results[0]}


def spare_cores(wanted):
    """Every third, which leaves room for the driver's threads and for a core's other half."""
    return sorted(os.sched_getaffinity(0), reverse=True)[::3][:wanted]


def interleave(contenders, rounds, unit="s"):
    return [Series(name, values, unit) for name, values in take_turns(contenders, rounds).items()]


def series_by_unit(results, units):
    """For what `take_turns` gives when each sample has one value for each of the units."""
    return [
        Series(name, [sample[column] for sample in samples], unit)
        for column, unit in enumerate(units)
        for name, samples in results.items()
    ]


def environment(changes=None):
    kept = {k: v for k, v in os.environ.items() if not k.startswith("CUDATRACE_")}
    merged = kept | (changes or {})
    return {name: str(value) for name, value in merged.items() if value is not None}


def output_of(command, env=None):
    result = subprocess.run(
        list(map(str, command)), env=environment(env), capture_output=True, text=True, timeout=120
    )
    if result.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with {result.returncode}: {result.stderr[-2000:]}")
    return result.stdout


def seconds_of(command, env=None, statuses=(0, 1)):
    """Wall time. The command exits 1 for a finding, which is no failure to measure."""
    words, variables = list(map(str, command)), environment(env)
    start = time.perf_counter()
    result = subprocess.run(words, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    taken = time.perf_counter() - start
    if result.returncode not in statuses:
        raise RuntimeError(f"{command[0]} ended with {result.returncode}: {result.stderr[-2000:]}")
    return taken
