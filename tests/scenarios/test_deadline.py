"""On a slow file system a diagnosis stops early, and says what it skipped.

The clock is not measured: a mock makes each path call below one folder slow, and counts them.
"""

import re

import pytest
from support import unstartable
from support.environments import SET_DEVICE, Environment, command_of, watched
from support.fake_driver import FOLDER, fake_driver
from support.gpu import needs_no_gpu
from support.machines import Machine
from support.paths import COMMAND, LIBRARY, STUB
from support.programs import compile_library, cut_short, run, told, traced
from support.unstartable import MISSING

CALL_MS = 10
SLOW_FOLDER = r"""
#include <dirent.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static void delay(const char* path) {
  if (!strstr(path, "/slow")) return;
  if (getenv("INTERRUPT")) raise(SIGINT);
  if (write(1, "~", 1)) usleep(CALL_MS * 1000);
}
#define NEXT(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))
int access(const char* path, int mode) { return delay(path), NEXT(access)(path, mode); }
DIR* opendir(const char* path) { return delay(path), NEXT(opendir)(path); }
char* realpath(const char* path, char* to) { return delay(path), NEXT(realpath)(path, to); }
"""


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    for number in range(40):
        packages = folder / f"slow/miniconda3/envs/e{number}/lib/python3.11/site-packages"
        (packages / "nvidia/cublas/lib").mkdir(parents=True)
    mock = compile_library(
        folder / "mock.so", SLOW_FOLDER, f"-DCALL_MS={CALL_MS}", "-U_FORTIFY_SOURCE"
    )
    return fake_driver() | {"LD_PRELOAD": f"{LIBRARY}:{mock}", "HOME": folder / "slow"}


def client(steps, env):
    return traced([FOLDER / "client", *steps.split()], env)


def waited_ms(result):
    cut_short.set()  # Under qemu, time can run out in silence before the slow folder is reached.
    return result.stdout.count("~") * CALL_MS


def many_folders(slow, first=FOLDER):
    return ":".join(map(str, [first, *slow["HOME"].glob("*/*/*/lib")]))


def test_a_harmless_probe_is_cut_short_in_silence(slow):
    result = client(f"init context=0 try:open={MISSING} launches=1", slow)
    assert 0 < waited_ms(result) <= 200
    assert (result.returncode, result.records) == (0, [])


def test_the_finding_says_what_was_skipped_and_claims_no_more(slow, tmp_path):
    finding = client(f"open={MISSING}", slow | {"CUDATRACE_DIR": tmp_path}).only_finding(
        "library-not-found"
    )
    assert finding["severity"] == "error" and "copies" in finding["facts"]["skipped"]
    for text in (told(finding), run([COMMAND, "report", tmp_path]).stdout):
        assert "time ran out for the search for other copies" in text and "usual places" not in text
    library = unstartable.old_toolkit(tmp_path)
    assert (
        str(library) in run(["sh", "-c", finding["fixes"][0]["command"]], {"HOME": tmp_path}).stdout
    )


def test_a_copy_that_is_near_is_still_found(slow, tmp_path):
    library = unstartable.old_toolkit(tmp_path)
    result = client(f"open={MISSING}", slow | {"CUDA_HOME": tmp_path / "cuda-7.0"})
    fix = result.only_finding("library-not-found")["fixes"][0]
    assert str(library.parent) in fix["text"]


def test_the_library_is_named_even_with_no_time_for_the_loaders_path(slow):
    result = client(f"open={MISSING}", slow | {"LD_LIBRARY_PATH": many_folders(slow)})
    finding = result.only_finding("library-not-found")
    assert finding["subject"] == MISSING and "libraries" in finding["facts"]["skipped"]
    assert waited_ms(result) <= 200


@pytest.mark.parametrize(
    ("found", "code", "expected"),
    [(None, 0, "driver-not-found"), ("stub", 0, "driver-stub"), ("old", 803, "driver-mismatch")],
)
@pytest.mark.parametrize("files", [{}, {".dockerenv": ""}])
@needs_no_gpu
def test_a_driver_that_there_was_no_time_to_find_is_not_said_to_be_absent(
    slow, tmp_path, files, found, code, expected
):
    machine, fake = Machine(tmp_path, files=files), FOLDER / "libcuda.so.1"
    right = machine.install_driver(fake, "580.65.06", "usr/local/nvidia/lib64")
    first = tmp_path
    if found == "stub":
        first = machine.install_driver(STUB, folder="cuda/stubs")
    elif found:
        first = machine.install_driver(fake, "550.54.14", "opt/app/lib")
    env = slow | machine.env | (fake_driver(fail={"cuInit": code}) if code else {})
    env["LD_LIBRARY_PATH"] = many_folders(slow, first)
    finding = client("init", env).only_finding(expected)
    assert "driver" in finding["facts"]["skipped"]
    assert not re.search("missing|no real driver|--gpus|install|reboot|image", told(finding))
    search = finding["fixes"][-1]["command"].replace(" cudatrace ", f" {COMMAND} ")
    assert str(right) in run(["sh", "-c", search], env | {"LD_PRELOAD": None}).stdout


def test_many_probes_share_their_time(slow):
    probes = " ".join(f"try:open=libcublas.so.{number}" for number in range(20, 60))
    assert waited_ms(client(f"init context=0 {probes} launches=1", slow)) <= 1000 + 40 * CALL_MS


def test_a_fast_disk_skips_nothing():
    finding = client(f"open={MISSING}", fake_driver()).only_finding("library-not-found")
    assert "skipped" not in finding["facts"]


def test_an_unfit_extension_is_named_and_run_reads_its_packages_afterwards(slow, tmp_path):
    (tmp_path / "slow").mkdir()
    venv = Environment(tmp_path / "slow")
    torch = venv.torch("2.11.0", "13.0")
    vision = venv.extension(
        "torchvision", "0.22.1", torch, calls=SET_DEVICE, requires=["torch==2.7.1"]
    )
    for number in range(40):
        venv.record(f"other{number}", "1.0")
    script = venv.script(torch, vision)
    finding = traced(script, venv.env | slow).only_finding("package-mismatch")
    assert finding["summary"] == "_C.so needs another build of PyTorch than the loaded one"
    assert "c10::cuda::SetDevice(int)" in told(finding) and "time ran out" in told(finding)
    assert command_of(finding).startswith(f"cudatrace run -- {venv.python} -c ")

    finding = watched(script, venv.env | slow).only_finding("package-mismatch")
    assert command_of(finding) == venv.pip("install torch==2.11.0 torchvision==0.26.0")
    assert "how it was installed" not in told(finding)
    own = venv.extension("ops", "1.0", torch, calls="_Z9my_kernelv")
    assert traced(venv.script(torch, own), venv.env | slow).findings == []


@pytest.fixture(scope="module")
def failing_library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blas")
    compile_library(folder / "libcublas.so.12", "int cublasCreate_v2(void* h) { return 13; }")
    source = (
        "int cublasCreate_v2(void*); __attribute__((constructor)) void f() { cublasCreate_v2(0); }"
    )
    return compile_library(
        folder / "user.so", source, folder / "libcublas.so.12", f"-Wl,-rpath,{folder}"
    )


def test_a_real_failure_gets_more_time_but_never_holds_an_interrupt(slow, failing_library):
    env = slow | {"LD_LIBRARY_PATH": many_folders(slow)}
    steps = f"init context=0 open={failing_library}"
    patient = client(steps, env)
    assert (
        waited_ms(patient) > 250 and "skipped" not in patient.only_finding("call-failed")["facts"]
    )
    interrupted = client(steps, env | {"INTERRUPT": 1})
    assert interrupted.returncode == -2 and waited_ms(interrupted) <= 200
    assert "skipped: time ran out" in told(interrupted.only_finding("call-failed"))
