"""The environments that attach cudatrace, or a peer, to a program."""

import sys
from pathlib import Path

from bench.rows import Skip
from support.paths import BUILD, LIBRARY

PROGRAMS = BUILD / "tests/bench"
PRELOADED = {"LD_PRELOAD": LIBRARY}


def installed(name):
    toolkit = Path("/usr/local/cuda")
    folders = [toolkit / "extras/CUPTI/lib64", toolkit / "lib64"]
    folders += [Path(entry) / "nvidia/cu13/lib" for entry in sys.path]
    for folder in folders:
        if (library := folder / name).exists():
            return library
    raise Skip(f"{name} is neither in {toolkit} nor among Python's packages")


def cupti_callbacks():
    """An empty callback on every runtime and driver call."""
    library = installed("libcupti.so.13")
    return {"CUDA_INJECTION64_PATH": PROGRAMS / "libcupti_peer.so", "CUPTI_FILE": library}
