"""Builds tiny C programs, and runs commands with and without the library."""

import json
import os
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from support.paths import LIBRARY, tool

_pinned = tool("gcc")
CC = _pinned if _pinned.exists() else "cc"
# Set once a diagnosis of the current test has passed its deadline.
cut_short = threading.Event()


def compile_c(output, source, *flags):
    """`source` is a file, or C text. Returns `output`."""
    output.parent.mkdir(parents=True, exist_ok=True)
    text = source if isinstance(source, str) else None
    given = ["-xc", "-", "-xnone"] if text is not None else [source]
    command = [CC, "-O2", "-D_GNU_SOURCE", "-o", output, *given, *flags, "-ldl", "-pthread"]
    subprocess.run(command, input=text, text=True, check=True)
    return output


def compile_library(output, source, *flags, soname=None):
    return compile_c(
        output, source, "-shared", "-fPIC", f"-Wl,-soname,{soname or output.name}", *flags
    )


def run(command, env=None, timeout=120, **options):
    """`env` changes this process's variables for the command; None unsets one."""
    merged = {k: v for k, v in os.environ.items() if not k.startswith("CUDATRACE_")} | (env or {})
    result = subprocess.run(
        [str(word) for word in command],
        env={name: str(value) for name, value in merged.items() if value is not None},
        capture_output=True,
        text=True,
        errors="backslashreplace",
        timeout=timeout,
        **options,
    )
    note_if_cut_short(result.stderr)
    return result


def note_if_cut_short(output):
    if "time ran out for" in str(output):
        cut_short.set()


def preloaded(command, env=None, **options):
    return run(command, {"LD_PRELOAD": LIBRARY} | (env or {}), **options)


@dataclass
class Traced:
    returncode: int
    stdout: str
    stderr: str
    records: list

    def __post_init__(self):
        note_if_cut_short(self.records)

    @property
    def findings(self):
        return [record for record in self.records if record["type"] == "finding"]

    def only_finding(self, expected_id):
        assert [f["id"] for f in self.findings] == [expected_id], (self.findings, self.stderr)
        return self.findings[0]


def traced(command, env=None, **options):
    """Runs under the library and returns the JSON records that it logged."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        log.touch()
        settings = {"CUDATRACE_FORMAT": "json", "CUDATRACE_LOG": log}
        result = preloaded(command, settings | (env or {}), **options)
        records = [json.loads(line) for line in log.read_bytes().splitlines()]
    keep_findings(records)
    return Traced(result.returncode, result.stdout, result.stderr, records)


def keep_findings(records):
    """CUDATRACE_KEEP_FINDINGS=DIR keeps what tests saw, as material for replay tests and docs."""
    if records and (kept := os.environ.get("CUDATRACE_KEEP_FINDINGS")):
        test = os.environ["PYTEST_CURRENT_TEST"].split("::")[-1].removesuffix(" (call)")
        with open(Path(kept) / "findings.jsonl", "a") as file:
            for record in records:
                if record["type"] == "finding":
                    file.write(json.dumps({"test": test} | record) + "\n")


def told(finding):
    """All of a finding that a user reads."""
    fixes = [f"{fix['text']} {fix.get('command', '')}" for fix in finding["fixes"]]
    return "\n".join([finding["summary"], *finding["evidence"], *fixes])
