"""`status` says what a process under the library is waiting for, and leaves it alone."""

import json
import os
import re
import time
from pathlib import Path

import pytest
from support.command import cudatrace
from support.fake_driver import FOLDER
from support.jobs import ENV, Running, job, line_of, under_run
from support.paths import COMMAND, DEPS, LIBRARY
from support.programs import compile_library, run, told

PRELOADED = ENV | {"LD_PRELOAD": LIBRARY}
# Refuses what Yama does, and ends the command if it tries to stop or signal a process.
NO_PTRACE = r"""
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
int open(const char* path, int flags, int mode) {
  const size_t size = strlen(path);
  if (size > 4 && !strcmp(path + size - 4, "/mem")) return errno = EACCES, -1;
  return ((int (*)(const char*, int, int))dlsym(RTLD_NEXT, "open"))(path, flags, mode);
}
void ptrace(void) { abort(); }
void process_vm_readv(void) { abort(); }
void kill(void) { abort(); }
"""


def status_when(pid, holds, env=None):
    """The first answer of which that holds."""
    deadline = time.monotonic() + 20
    while not holds(result := cudatrace("status", pid, env=env)):
        assert time.monotonic() < deadline, result
    return result


def unwrapped(text):
    return re.sub(r"\n {11}", " ", text)


def is_waiting(result):
    return any("calls" in record for record in result.records)


def test_the_call_its_kernels_and_its_line_need_no_ptrace(tmp_path):
    command = job(tmp_path, "launch('done'); wait(0); launch('_Z4spinPf'); ready()\nwait()")
    yama = {"LD_PRELOAD": compile_library(tmp_path / "libyama.so", NO_PTRACE, "-fno-builtin")}
    with Running(command, PRELOADED) as program:
        [first] = status_when(program.until_ready().pid, is_waiting, yama).records
        [second] = cudatrace("status", program.pid, env=yama).records
        text = unwrapped(run([COMMAND, "status", program.pid], yama).stdout)
    [call] = first["calls"]
    assert (first["pid"], call["thread"]) == (program.pid, program.pid)
    assert (call["name"], call["python"]["line"]) == ("cuCtxSynchronize", 4)
    assert "python" not in first
    assert second["calls"][0]["ms"] > call["ms"]
    assert [each["kernel"] for each in first["pending"]["suspects"]] == ["_Z4spinPf"]
    assert re.search(r"waiting: [\d.]+ s in cuCtxSynchronize, at \S+train.py:4 in <module>", text)
    assert "latest:  spin(float*)" in text


@pytest.mark.parametrize("version", ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14"])
def test_a_process_that_is_not_in_cuda_has_its_present_line(tmp_path, version):
    far = "\n" * 300
    source = f"def save():\n  for _ in range(1):{far}    ready(); time.sleep(60)\nsave()"
    command = job(tmp_path, source, python=DEPS / f"python-{version}/bin/python3")
    with Running(command, PRELOADED) as program:
        text = run([COMMAND, "status", program.until_ready().pid]).stdout
    assert "waiting: not for CUDA or NCCL" in text
    assert line_of(command[-1], "sleep") + "save" in unwrapped(text)


def test_each_thread_has_its_call_and_a_launch_can_wait_too(tmp_path):
    source = """
        import threading
        threading.Thread(target=wait).start()
        time.sleep(0.2); launch("first")
        for _ in range(70):
            thread = threading.Thread(target=lambda: (start(), launch("other")))
            thread.start(); thread.join()
        slowly("cuLaunchKernel", 60); ready(); launch("second")
    """
    with Running(job(tmp_path, source), PRELOADED) as program:
        pid = program.until_ready().pid
        [record] = status_when(pid, lambda got: len(got.records[0].get("calls", [])) == 2).records
    calls = {call["name"]: call for call in record["calls"]}
    assert calls["a kernel launch"]["thread"] == pid != calls["cuCtxSynchronize"]["thread"]
    assert calls["a kernel launch"]["most_ms"] >= calls["a kernel launch"]["ms"]


def test_a_launch_that_failed_and_a_forked_childs_wait_are_not_waits(tmp_path):
    source = """
        launch("first"); os.environ["FAKE_CUDA_FAIL"] = "cuLaunchKernel=1"; launch("second")
        if os.fork() == 0:
            ready(); wait()
        time.sleep(60)
    """
    with Running(job(tmp_path, source), PRELOADED) as program:
        records = status_when(program.until_ready().pid, is_waiting).records
    assert {each["pid"] == program.pid: "calls" in each for each in records} == {
        True: False,
        False: True,
    }


def test_the_launchers_pid_gives_every_rank_and_who_is_late(tmp_path):
    source = """
        group = join(); all_reduce(group); ready()
        if rank == 1:
            time.sleep(60)
        all_reduce(group); wait()
    """
    command = job(tmp_path, source, ranks=3)
    with Running(command, PRELOADED) as program:
        result = status_when(program.until_ready(3).pid, lambda got: got.findings)
    assert sorted(each["rank"] for each in result.records if each["type"] == "status") == [0, 1, 2]
    finding = result.only_finding("stalled")
    assert "rank 1 never entered the all-reduce in which ranks 0,2 waited" in finding["summary"]
    assert line_of(command[-1], "sleep") in told(finding)
    assert result.returncode == 0


def test_the_shared_memory_goes_with_the_process(tmp_path):
    def segments():
        with open("/proc/sysvipc/shm") as table:
            return [row for row in map(str.split, table) if row[4] == str(program.pid)]

    with Running(job(tmp_path, "ready(); wait()"), PRELOADED) as program:
        program.until_ready()
        assert [row[2][-3:] for row in segments()] == ["600"]
    assert segments() == []


def test_the_state_can_be_kept_private(tmp_path):
    with Running(
        job(tmp_path, "ready(); wait()"), PRELOADED | {"CUDATRACE_SHARED_MEMORY": 0}
    ) as program:
        assert "SYSV" not in Path(f"/proc/{program.until_ready().pid}/maps").read_text()


def test_run_lets_go_of_the_segments_of_processes_that_have_ended(tmp_path):
    script = f'for _ in $(seq 30); do {FOLDER}/client init wait=0; done; sleep 0.5; exec "$@"'
    with under_run(
        ["sh", "-c", script, "sh", *job(tmp_path, "wait(0.5); ready(); wait()")]
    ) as running:
        assert 0 < Path(f"/proc/{running.until_ready().pid}/maps").read_text().count("SYSV") <= 17


def test_a_process_that_has_not_started_cuda_is_said_to():
    with Running(["sh", "-c", "echo ready; sleep 60"], PRELOADED) as program:
        result = run([COMMAND, "status", program.until_ready().pid])
    assert result.returncode == 0 and "has started CUDA" in result.stdout


@pytest.mark.parametrize(
    ("pid", "complaint"),
    [(os.getpid, "not under the library"), (lambda: 2**30, "no process"), (lambda: "x", "PID")],
)
def test_a_bad_pid_gets_a_clear_error(pid, complaint):
    result = run([COMMAND, "status", pid()])
    assert (result.returncode, result.stdout) == (2, "") and complaint in result.stderr


# As on a busy machine, a second passes between two readings.
SLOW_CLOCK = r"""
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t clock, struct timespec* now) {
  static long readings;
  const int result = syscall(SYS_clock_gettime, clock, now);
  if (clock == CLOCK_MONOTONIC_COARSE && getenv("BUSY")) now->tv_sec += ++readings;
  return result;
}
"""


def test_the_ages_of_collectives_keep_their_order_however_slowly_they_are_read(tmp_path):
    """Or a job that recovered would seem to wait in the group that it gave up."""
    clock = compile_library(tmp_path / "clock.so", SLOW_CLOCK)
    source = """
        import signal
        signal.signal(signal.SIGTERM, lambda *_: (os.putenv("BUSY", "1"), sys.exit()))
        give_up(join()); join(b"again"); ready(); time.sleep(60)
    """
    env = ENV | {"LD_PRELOAD": f"{LIBRARY} {clock}", "CUDATRACE_DIR": tmp_path / "records"}
    with Running(job(tmp_path, source), env) as program:
        busy = {"LD_PRELOAD": clock, "BUSY": 1}
        [seen] = cudatrace("status", program.until_ready().pid, env=busy).records
        program.process.terminate()
        program.process.wait()
    [file] = (tmp_path / "records").glob("*.jsonl")
    lines = map(json.loads, file.read_text().splitlines())
    [recorded] = [
        line["facts"]["event"]["activity"] for line in lines if line["type"] == "activity"
    ]
    pairs = [activity["communicators"] for activity in (seen, recorded)]
    in_order = [new["latest"][0]["ms_ago"] <= old["ended_ms_ago"] for old, new in pairs]
    assert in_order == [True, True]
