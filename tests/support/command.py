"""Runs the cudatrace command, and reads what it found."""

import errno
import json
import os
import pty
import re
import subprocess

from support.paths import COMMAND
from support.programs import Traced, keep_findings, run


def cudatrace(subcommand, *arguments, env=None, **options):
    """For a subcommand that takes --json."""
    result = run([COMMAND, subcommand, "--json", *arguments], env, **options)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    keep_findings(records)
    return Traced(result.returncode, result.stdout, result.stderr, records)


def shown_on_terminal(*arguments):
    """What the command writes to a terminal on stderr. One read may get only a part of it."""
    screen, terminal = pty.openpty()
    command, shown = [COMMAND, *arguments], b""
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal) as child,
        open(screen, "rb", buffering=0) as reader,
    ):
        os.close(terminal)
        try:
            while part := reader.read(4096):
                shown += part
        except OSError as error:
            if error.errno != errno.EIO:  # How Linux says that the last writer has gone.
                raise
    assert child.returncode == 0, shown
    return shown.decode()


def explained(log):
    return cudatrace("explain", "-", input=log)


def ids_in(text):
    """Of the findings that were printed as text."""
    return re.findall(r"^cudatrace: \w+\[([a-z-]+)\]", text, re.MULTILINE)


def checks(doctor):
    """The doctor's lines, with those of one item joined."""
    lines = {}
    for record in doctor.records:
        if record["type"] == "check":
            lines[record["item"]] = f"{lines.get(record['item'], '')} {record['text']}".strip()
    return lines
