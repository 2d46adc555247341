"""`cudatrace inspect` on environments, module trees and wheels, and on a program's libraries."""

import random
import re
import zipfile

import pytest
from support.command import shown_on_terminal
from support.device_code import fatbin
from support.fake_driver import fake_driver
from support.fatbins import kernel_library
from support.inspecting import inspected
from support.installs import bare_environment
from support.paths import COMMAND, DEPS
from support.programs import compile_c, compile_library, run, told

SITE = "lib/python3.12/site-packages"
CUBLAS = "nvidia/cu13/lib/libcublas.so.13"


class Venv:
    def __init__(self, folder):
        self.prefix = folder / "venv"
        self.site = self.prefix / SITE
        self.env = bare_environment(folder)
        self.site.mkdir(parents=True)
        (self.prefix / "pyvenv.cfg").write_text("home = /usr/bin\n")
        (self.prefix / "bin").mkdir()
        (self.prefix / "bin/python").symlink_to("/bin/true")

    def add(self, name, version, files, requires=()):
        """`files` maps a path to its text, or to its sample fatbins and the libraries it needs."""
        for path, parts in files.items():
            if isinstance(parts, str):
                (self.site / path).parent.mkdir(parents=True, exist_ok=True)
                (self.site / path).write_text(parts)
                continue
            needs = [self.stand_in(part) for part in parts if ".so" in part]
            samples = [part for part in parts if ".so" not in part]
            kernel_library(self.site / path, *samples, needs=needs)
        record = self.site / f"{name.replace('-', '_')}-{version}.dist-info"
        record.mkdir()
        lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
        (record / "METADATA").write_text("\n".join(lines) + "\n")
        (record / "RECORD").write_text("".join(f"{path},,\n" for path in files))
        return self

    def stand_in(self, soname):
        return compile_library(self.prefix.parent / "gone" / soname, "int version;")

    def inspect(self, *flags):
        return inspected(*flags, self.prefix, env=self.env)

    def text(self, *flags):
        return run([COMMAND, "inspect", *flags, self.prefix], self.env)


@pytest.fixture
def venv(tmp_path):
    return Venv(tmp_path)


def verdicts(result):
    packages = [record for record in result.records if record["type"] == "package"]
    return {each["name"]: [gpu["verdict"] for gpu in each["gpus"]] for each in packages}


def with_torch(venv, code="portable"):
    torch = {
        "torch/version.py": "cuda = '13.0'\n",
        "torch/lib/libtorch_cuda.so": [code, "libcublas.so.13", "libcuda.so.1"],
    }
    venv.add("torch", "2.11.0", torch, ["nvidia-cublas"])
    venv.add("torchvision", "0.26.0", {"torchvision/_C.so": [code]}, ["torch==2.11.0"])
    venv.add("numpy", "2.4.0", {"numpy/_core.so": []})
    return venv.add("nvidia-cublas", "13.1.0.3", {CUBLAS: [code]})


def test_a_healthy_environment_passes_though_no_path_leads_to_its_libraries(venv):
    result = with_torch(venv).text("--sm", "80,90,120")
    table, conclusion = result.stdout.split("\n\n")
    assert [row.split() for row in table.splitlines()] == [
        ["PACKAGE", "VERSION", "CUDA", "sm_80", "sm_90", "sm_120"],
        ["torch", "2.11.0", "13.0", "runs", "runs", "runs"],
        ["torchvision", "0.26.0", "13.0", "runs", "runs", "runs"],
        ["nvidia-cublas", "13.1.0.3", "13.0", "runs", "runs", "runs"],
    ]
    assert conclusion == "On sm_80, sm_90, sm_120: every package runs.\n"
    assert (result.returncode, result.stderr) == (0, "")


def test_gpus_come_in_the_order_asked_beside_the_records_of_the_files(venv):
    result = with_torch(venv, "sm90").inspect("--gpu", "RTX 5090", "--sm=90,80", "--gpu=h100")
    torch = next(record for record in result.records if record["type"] == "package")
    assert (torch["name"], torch["version"]) == ("torch", "2.11.0")
    assert [(gpu["sm"], gpu["verdict"]) for gpu in torch["gpus"]] == [
        ("sm_120", "fails"),
        ("sm_90", "runs"),
        ("sm_80", "fails"),
        ("sm_90", "runs"),
    ]
    assert len(result.files) == 3 and result.returncode == 1


def test_packages_that_fail_together_get_one_fix_for_all_the_gpus(venv):
    finding = with_torch(venv).inspect("--gpu=v100,a100").only_finding("no-code-for-gpu")
    command = finding["fixes"][0]["command"]
    assert command.startswith(f"{venv.prefix}/bin/python -m pip install")
    assert "cu126" in command and "torchvision" in command
    assert "CUDA_VISIBLE_DEVICES" not in told(finding)


def test_a_driver_that_is_too_old_is_one_finding(venv):
    result = with_torch(venv).inspect("--sm=80", "--driver=12.2")
    result.only_finding("driver-too-old")
    assert set(map(tuple, verdicts(result).values())) == {("fails",)}


def test_this_machines_gpus_are_the_columns_if_none_is_named(venv):
    with_torch(venv, "sm90").env |= fake_driver(gpus=(90, 90, 75))
    assert verdicts(venv.inspect())["torch"] == ["runs", "fails"]


def test_libraries_that_are_nowhere_are_installed_by_one_command(venv):
    needs = ["portable", "libcublas.so.12", "libcufft.so.11", "libnvinfer.so.10"]
    result = venv.add("solver", "1.0", {"solver/_core.so": needs}).inspect("--sm=90")
    command = result.only_finding("library-not-found")["fixes"][0]["command"]
    assert "nvidia-cublas-cu12" in command and "nvidia-cufft-cu12" in command
    assert (verdicts(result), result.returncode) == ({"solver": ["fails"]}, 1)


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"_C.so": ["sm80", "sm80"], "_flash.so": ["sm90a"] * 3}, "runs"),
        ({"_C.so": ["sm80", "sm80"], "_flash.so": ["sm90"]}, "partly"),
        ({"_C.so": ["sm90", "sm90"], "_small.so": ["sm80"]}, "fails"),
        ({"_flash.so": ["sm90a"]}, "fails"),
        ({"libq_cuda118.so": ["sm80", "libcudart.so.11.0"], "libq_cuda130.so": ["sm80"]}, "runs"),
        ({"_C.so": ["sm80"], "libcupti.so.13": ["sm90", "sm90"]}, "runs"),
        ({"_C.so": ["ptx75"]}, "compiles-ptx"),
    ],
    ids=["other-chips", "feature", "main", "only-chips", "variants", "profiler", "ptx"],
)
def test_a_package_stands_or_falls_with_its_main_file(venv, files, verdict):
    venv.add("solver", "1.0", {f"solver/{name}": parts for name, parts in files.items()})
    result = venv.inspect("--sm=80")
    assert verdicts(result) == {"solver": [verdict]}
    assert (result.returncode, len(result.findings)) == ((1, 1) if verdict == "fails" else (0, 0))


def test_a_library_that_was_left_behind_does_not_fail_the_environment(venv):
    with_torch(venv).add("nvidia-cufft-cu11", "10.9", {"nvidia/lib/libcufft.so.10": ["sm75"]})
    result = venv.text("--sm=90")
    assert "nvidia-cufft-cu11 would fail, but no other package asks for it" in result.stdout
    assert result.returncode == 0


def test_a_build_for_the_cpu_is_an_error_only_if_nothing_else_uses_the_gpu(venv):
    venv.add("torch", "2.11.0+cpu", {"torch/version.py": "cuda = None\n"})
    result = venv.inspect("--gpu=h100")
    assert (result.only_finding("cpu-only-build")["severity"], result.returncode) == ("error", 1)
    result = venv.add("solver", "1.0", {"solver/_C.so": ["sm90"]}).inspect("--gpu=h100")
    assert (result.only_finding("cpu-only-build")["severity"], result.returncode) == ("warning", 0)


@pytest.mark.parametrize(("below", "count"), [("bin/python", 3), (SITE, 3), (f"{SITE}/torch/", 1)])
def test_an_environment_is_known_by_any_of_its_parts(venv, below, count):
    result = inspected("--sm=90", f"{with_torch(venv).prefix}/{below}", env=venv.env)
    assert (list(verdicts(result).values()), result.returncode) == ([["runs"]] * count, 0)


def test_a_module_tree_has_a_row_for_each_version(tmp_path):
    kernel_library(tmp_path / "GROMACS/2021.3-CUDA-11.3/lib/libgromacs.so.6", "sm80")
    kernel_library(tmp_path / "GROMACS/2025.1/lib64/libgromacs.so.10", "portable")
    kernel_library(tmp_path / f"linux-zen2/amber-24.1-{'x' * 32}/lib/libpmemd.so", "ptx75")
    kernel_library(tmp_path / "zlib/1.3/lib/libz.so.1")
    result = run([COMMAND, "inspect", "--sm=80,120", tmp_path])
    assert [row.split(maxsplit=3) for row in result.stdout.splitlines()[1:4]] == [
        ["GROMACS", "2021.3-CUDA-11.3", "13.0", "runs          fails: no code"],
        ["GROMACS", "2025.1", "13.0", "runs          runs"],
        ["amber", "24.1", "13.0", "compiles PTX  compiles PTX"],
    ]
    assert "On sm_120: GROMACS 2021.3-CUDA-11.3 fails" in result.stdout
    assert "-DCMAKE_CUDA_ARCHITECTURES=120" in result.stdout and result.returncode == 1


def wheel_of(folder, name, code, method=zipfile.ZIP_DEFLATED):
    path = folder / f"{name}-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", method) as wheel:
        wheel.write(kernel_library(folder / "_C.so", code), f"{name}/_C.so")
        wheel.writestr(f"{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")
    return path


def test_wheels_share_one_table(tmp_path, monkeypatch):
    stored = wheel_of(tmp_path, "old", "sm75", zipfile.ZIP_STORED)
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    wheels = [stored, wheel_of(tmp_path, "new", "portable")]
    result = inspected("--sm=75,90", *wheels)
    assert verdicts(result) == {"old": ["runs", "fails"], "new": ["runs", "runs"]}
    assert result.only_finding("no-code-for-gpu")["subject"] == f"{stored}/old/_C.so"
    assert run([COMMAND, "inspect", "--sm=75", *wheels]).stdout.count("PACKAGE") == 1


def test_a_damaged_wheel_is_refused_or_read_rightly(tmp_path):
    wheel = wheel_of(tmp_path, "solver", "sm90")
    whole = wheel.read_bytes()
    wheel.write_bytes(whole[:-30])
    assert "not a wheel, or cut short" in inspected("--sm=90", wheel).stderr
    chance = random.Random(14)
    statuses = set()
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[-chance.randrange(1, 400)] ^= 1 << chance.randrange(8)
        wheel.write_bytes(damaged)
        result = inspected("--sm=90", wheel)
        statuses.add(result.returncode)
        assert verdicts(result) == ({} if result.returncode else {"solver": ["runs"]})
    assert statuses == {0, 2}


def llama(folder, linked):
    backend = kernel_library(folder / "libggml-cuda.so", "sm90")
    flags = ["-Wl,--no-as-needed,-rpath,$ORIGIN"]
    ggml = compile_library(folder / "libggml.so", "int version;", *flags, *[backend] * linked)
    return compile_c(folder / "llama-cli", "int main() {}", *flags, ggml)


@pytest.mark.parametrize("linked", [True, False], ids=["linked", "opened"])
def test_a_program_fails_with_its_own_library(tmp_path, linked):
    program = llama(tmp_path, linked)
    result = inspected("--sm=75", program)
    assert result.only_finding("no-code-for-gpu")["subject"] == str(tmp_path / "libggml-cuda.so")
    assert (result.verdict, result.returncode) == ("fails", 1)
    text = run([COMMAND, "inspect", "--sm=90,75", program]).stdout
    assert "runs\n" in text and "fails: no-code-for-gpu in libggml-cuda.so\n" in text


@pytest.mark.parametrize("flags", [["--gpu", "RTX 6000"], ["--sm", "80,h100"], ["--sm", ","]])
def test_a_gpu_that_is_not_known_is_bad_usage(flags):
    result = run([COMMAND, "inspect", *flags, fatbin("sm80")])
    assert (result.returncode, result.stdout) == (2, "") and flags[0] in result.stderr


def test_a_terminal_is_shown_the_progress(venv):
    shown = shown_on_terminal("inspect", "--sm=90", with_torch(venv).prefix)
    assert "reading libcublas.so.13 (" in shown and shown.endswith("\r\x1b[K")


def test_the_files_are_read_while_the_driver_starts(tmp_path):
    """This driver does not start until the command has complained of a file that is missing."""
    errors = tmp_path / "errors"
    source = f"""#include <sys/stat.h>
    #include <unistd.h>
    __attribute__((constructor)) void wait() {{
      struct stat file;
      while (stat("{errors}", &file) || !file.st_size) usleep(1000);
    }}"""
    fake = fake_driver()
    real = fake["LD_LIBRARY_PATH"] / "libcuda.so.1"
    (tmp_path / "libreal.so").write_bytes(
        real.read_bytes().replace(b"libcuda.so.1", b"libreal.so\0\0")
    )
    flags = ["-Wl,--no-as-needed", tmp_path / "libreal.so"]
    compile_library(tmp_path / "libcuda.so.1", source, *flags)
    script = f'exec "$0" inspect "$1" missing 2> {errors}'
    result = run(
        ["sh", "-c", script, COMMAND, fatbin("sm90")], fake | {"LD_LIBRARY_PATH": tmp_path}
    )
    assert "verdict:  runs" in result.stdout


@pytest.mark.parametrize("library", ["libcublasLt.so.13", "libcudnn_engines_precompiled.so.9"])
def test_the_quick_reading_of_a_large_library_gives_the_verdicts_of_the_full_one(library):
    for sm, verdict in [(70, "fails"), (90, "runs")]:
        arguments = ["--sm", sm, DEPS / "cuda-13.0/lib" / library]
        assert inspected(*arguments).verdict == verdict
        assert f"verdict:  {verdict}" in re.sub(
            r":  +", ":  ", run([COMMAND, "inspect", *arguments]).stdout
        )
