"""Writes the records of made-up jobs, and reads what `report` and `bundle` make."""

import json
import tarfile

from support.command import cudatrace
from support.paths import SOURCE

FIXTURE = SOURCE / "tests/cli/eddy-format-1.tar.gz"
PROGRAM = "/opt/fsl/bin/eddy_cuda9.1"
H100 = ("NVIDIA H100 80GB HBM3", "sm_90")
V100 = ("Tesla V100-SXM2-32GB", "sm_70")
# As many as PyTorch loads.
LIBRARIES = [
    "cudart",
    "cublas",
    "cublasLt",
    "cudnn",
    "cudnn_graph",
    "cudnn_ops",
    "cudnn_cnn",
    "cufft",
    "curand",
    "cusolver",
    "cusparse",
    "nccl",
    "nvrtc",
    "nvJitLink",
    "cupti",
]


def library(name):
    folder = "/opt/conda/lib/python3.11/site-packages/nvidia/cu12/lib"
    soname = f"lib{name}.so.12"
    file = {"path": f"{folder}/{soname}", "soname": soname, "version": "12.4.5.8", "origin": "pip"}
    return {"name": soname, "file": file, "via": {"rule": "RPATH", "folder": folder}}


def time_of(second):
    return f"2026-01-31T09:30:{second:09.6f}Z"


def facts(rank=0, host="node1", gpu=H100, driver="580.65.06", second=1.0, program=PROGRAM):
    """Those of a process that has started CUDA on a node with four GPUs."""
    process = {"pid": 1000 + rank, "host": host, "rank": rank, "time": time_of(second)}
    process |= {"program": program, "command": [program], "environment": {"PATH": "/usr/bin:/bin"}}
    gpus = [
        {"index": index, "name": gpu[0], "sm": gpu[1], "total_bytes": 80 << 30}
        | {"uuid": f"GPU-{0xA0000000 + rank // 4 * 4 + index:x}-1111-2222-3333-444444444444"}
        for index in range(4)
    ]
    libcuda = {"path": f"/usr/lib64/libcuda.so.{driver}", "version": driver, "cuda": "12.2"}
    return {
        "event": {"kind": "check"},
        "process": process,
        "machine": {"driver": libcuda, "gpus": gpus},
        "libraries": {"loaded": [library(name) for name in LIBRARIES]},
    }


def without_code(started):
    """The same process, after a launch for which its program has no code."""
    event = {"kind": "call", "call": {"name": "cudaLaunchKernel", "code": 209}, "device": 0}
    targets = [{"kind": "cubin", "sm": sm} for sm in ("sm_50", "sm_60", "sm_70")]
    code = {"file": started["process"]["program"], "toolkit": "9.1", "targets": targets}
    code |= {"identified": True, "nothing_fits": True}
    return started | {"event": event | {"kernel": "_Z11fill_volumePfi"}, "code": code}


def failed_call(started, name="cudaMemcpy", code=1):
    return started | {"event": {"kind": "call", "call": {"name": name, "code": code}}}


def event(failed, urgency="now", number=1):
    time = failed["process"]["time"]
    return {"type": "event", "time": time, "number": number, "urgency": urgency, "facts": failed}


def end(status=0, how="exit"):
    return {"type": "end", "how": how, "status": status}


def write_process(folder, started, *later):
    process = started["process"]
    start = {key: process[key] for key in ("host", "rank", "program")}
    records = [
        {"type": "start", "time": time_of(0), "ppid": 1} | start,
        {"type": "cuda", "time": process["time"], "facts": started},
        *later,
    ]
    common = {"format": 1, "pid": process["pid"], "time": time_of(59)}
    folder.mkdir(exist_ok=True)
    path = folder / f"{process['host']}.{process['pid']}.jsonl"
    path.write_text("".join(json.dumps(common | record) + "\n" for record in records))
    return path


def write_job(folder, ranks, healthy):
    """Four ranks a node. The last `healthy` ranks have a GPU that the program has code for."""
    for rank in range(ranks):
        host = f"node{rank // 4:04}"
        if rank >= ranks - healthy:
            started = facts(rank, host, V100, "535.54.03")
            write_process(folder, started, {"type": "launch"}, end())
        else:
            started = facts(rank, host, second=2 - rank / ranks)
            write_process(folder, started, event(without_code(started)), end(134, "abort"))


def report(*arguments, env=None):
    return cudatrace("report", *arguments, env=env)


def members(bundle):
    """Each file's text, by its name inside the bundle's folder."""
    with tarfile.open(bundle) as archive:
        return {
            member.name.split("/", 1)[1]: archive.extractfile(member).read().decode()
            for member in archive
        }
