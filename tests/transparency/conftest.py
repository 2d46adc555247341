"""Fixtures of the transparency suite: the loaders, and the programs in programs/."""

import os
from pathlib import Path

import pytest
from support.loaders import LOADERS
from support.programs import compile_c, compile_library

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(params=LOADERS, ids=lambda loader: f"glibc-{loader.name}")
def loader(request):
    return request.param


class Builder:
    """Compiles files of programs/ into one folder, each output once."""

    def __init__(self, folder):
        self.folder = folder

    def program(self, source, *flags, name=None):
        output = self.folder / (name or Path(source).stem)
        if not output.exists():
            compile_c(output, PROGRAMS / source, *self._common(), *flags)
        return output

    def library(self, source, *flags, name=None, soname=None):
        output = self.folder / (name or f"lib{Path(source).stem}.so")
        if not output.exists():
            compile_library(output, PROGRAMS / source, *self._common(), *flags, soname=soname)
        return output

    def runtime(self, major=13, name=None):
        """The imitation of the CUDA runtime. As in NVIDIA's, its symbols' version is its soname."""
        name = f"cuda/{name or f'libcudart.so.{major}'}"
        return self.library("cuda/runtime.c", f"-DMAJOR={major}", "-Wl,--default-symver", name=name)

    def linking(self, *libraries):
        """Flags that make these libraries needed, and found by RUNPATH."""
        paths = [f"-Wl,-rpath,{library.parent}" for library in libraries]
        return ["-Wl,--no-as-needed,--enable-new-dtags,--allow-shlib-undefined", *paths, *libraries]

    def cuda_program(self, source, *flags, name=None):
        return self.program(source, "-pie", *self.linking(self.runtime()), *flags, name=name)

    def cuda_library(self, source, *flags, name=None):
        return self.library(source, *self.linking(self.runtime()), *flags, name=name)

    def loading(self, *clients, mode=os.RTLD_NOW):
        """The command that loads these libraries and calls each one's `client_major`."""
        return [self.program("cuda/load_clients.c"), mode, *clients]

    def _common(self):
        # Run as a command, the loader of glibc 2.17 mishandles copy relocations in a PIE.
        return ["-fPIC", "-Wall", "-Werror", f"-I{PROGRAMS}"]


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    return Builder(tmp_path_factory.mktemp("programs"))


@pytest.fixture
def steps(build):
    """The command that carries out these steps of steps.c."""
    return lambda *words: [build.cuda_program("steps.c"), *words]
