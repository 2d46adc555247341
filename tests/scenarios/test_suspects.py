"""A fault's suspects are the launches that no wait has shown to be finished."""

import pytest
from support.environments import watched
from support.fake_driver import LINK, driver_program, fake_driver
from support.paths import PYTHON, PYTHONS
from support.programs import compile_library, preloaded, told, traced

FUNCTIONS = r"""
void during_wait(void (*work)(void)) {
  *(void**)dlsym(RTLD_DEFAULT, "fake_driver_during_wait") = work;
}
CUresult cuStreamSynchronize_ptsz(CUstream);
void launch_t(void) { launch("t", NULL); }
void launch_t_in_thread(void) { in_thread(launch_t); }
CUgraph capture(const char* kernel) {
  CUgraph graph;
  cuStreamBeginCapture(first, 0), launch(kernel, first), cuStreamEndCapture(first, &graph);
  return graph;
}
CUgraphExec ready(CUgraph graph) {
  CUgraphExec made;
  return cuGraphInstantiate(&made, graph, 0), cuGraphDestroy(graph), made;
}
CUgraph with_node(CUgraph graph, const char* name, int by_kernel) {
  CUDA_KERNEL_NODE_PARAMS node = {};
  cuModuleGetFunction(by_kernel ? (CUfunction*)&node.kern : &node.func, NULL, name);
  if (!graph) cuGraphCreate(&graph, 0);
  return cuGraphAddKernelNode(&(CUgraphNode){0}, graph, NULL, 0, &node), graph;
}
void launch_with_config(CUstream stream) {
  CUfunction kernel;
  cuModuleGetFunction(&kernel, NULL, "e");
  cuLaunchKernelEx(&(CUlaunchConfig){1, 1, 1, 1, 1, 1, 0, stream}, kernel, NULL, NULL);
}
"""
PER_THREAD_LOOKUP = """
CUresult (*wait)(CUstream);
cuGetProcAddress("cuStreamSynchronize", (void**)&wait, 13000, 2, NULL);
"""


@pytest.fixture
def faulting(tmp_path):
    def build(statements):
        return driver_program(tmp_path / "app", f"{statements}; fault()", FUNCTIONS)

    return build


def finding_of(program):
    return traced([program], fake_driver(gpus=(90, 90))).only_finding("kernel-fault")


def pending(finding):
    return finding["facts"]["event"]["pending"].get("suspects", [])


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ('launch("a", 0); launch("b", first); cuCtxSynchronize(); launch("c", 0)', "c"),
        ('launch("a", first); launch("b", second); cuStreamSynchronize(first)', "b"),
        ('launch("a", first); cuStreamSynchronize(first); launch("b", first)', "b"),
        ('launch("a", 0); launch("b", first); cuStreamSynchronize(CU_STREAM_LEGACY)', "b"),
        ("launch_with_config(first); cuStreamSynchronize(second)", "e"),
        ('launch_with_config(first); cuStreamSynchronize(first); launch("b", 0)', "b"),
        ('launch("a", 0); launch("b", first); cuMemcpyDtoH(host, 0, 1)', "b"),
        ('launch("a", 0); cuMemcpyDtoH(host, 0, 0)', "a"),
        # A wait covers another thread's launches, but not one that came while it waited.
        ('in_thread(launch_t); cuStreamSynchronize(0); launch("b", 0)', "b"),
        ('launch("a", 0); during_wait(launch_t_in_thread); cuStreamSynchronize(0)', "t"),
        # A thread's own default stream is not the others'.
        ('launch("a", 0); in_thread(launch_t); cuStreamSynchronize_ptsz(0)', "t"),
        (f'{PER_THREAD_LOOKUP} launch("a", 0); in_thread(launch_t); wait(0)', "t"),
        # Nor is one context's wait another's.
        ('launch("a", 0); use(1); cuCtxSynchronize(); cuStreamSynchronize(0)', "a"),
        ('launch("a", 0); cuCtxDestroy(context); use(0); launch("b", 0)', "b"),
        # What is captured does not run until its graph does.
        ('capture("g"); launch("b", 0)', "b"),
        (
            'CUgraphExec x = ready(capture("g")); launch("a", 0); cuCtxSynchronize();'
            "cuGraphLaunch(x, second)",
            "g",
        ),
        (
            'cuGraphLaunch(ready(capture("g")), second); cuStreamSynchronize(second);'
            'launch("b", 0)',
            "b",
        ),
        ('cuGraphLaunch(ready(with_node(0, "n", 0)), 0)', "n"),
        ('cuGraphLaunch(ready(with_node(capture("g"), "n", 1)), 0)', "g n"),
        ('CUgraph c; cuGraphClone(&c, capture("g")); cuGraphLaunch(ready(c), 0)', "g"),
        ('CUgraphExec x = ready(capture("g")); ready(capture("h")); cuGraphLaunch(x, 0)', "g"),
        (
            'CUgraphExec x = ready(capture("g")); cuGraphExecUpdate(x, capture("h"), 0);'
            "cuGraphLaunch(x, 0)",
            "h",
        ),
    ],
)
def test_only_launches_that_may_still_run_are_suspects(faulting, statements, expected):
    assert [
        each["kernel"] for each in pending(finding_of(faulting(statements)))
    ] == expected.split()


def test_a_graph_with_a_child_is_not_taken_for_its_one_known_kernel(faulting):
    made = """CUgraph g = with_node(0, "known", 0);
        cuGraphAddChildGraphNode(&(CUgraphNode){0}, g, NULL, 0, capture("child"));
        cuGraphLaunch(ready(g), 0)"""
    text = told(finding_of(faulting(made)))
    assert "known, in a graph" in text and "a graph's kernels that were not seen" in text


def test_a_graph_that_was_not_captured_does_not_get_the_kernels_of_a_destroyed_one(faulting):
    made = 'CUgraph g; ready(capture("old")); cuGraphCreate(&g, 0); cuGraphLaunch(ready(g), 0)'
    finding = finding_of(faulting(made))
    assert "latest: a graph's kernels that were not seen" in finding["evidence"]
    assert "find the kernel and its line" in told(finding)


def test_a_driver_that_cannot_pinpoint_gets_blocking_launches(tmp_path):
    program = driver_program(tmp_path / "two", 'launch("one", 0); launch("two", 0); fault()')
    text = told(traced([program], fake_driver(version=12040)).only_finding("kernel-fault"))
    assert "CUDA_LAUNCH_BLOCKING=1" in text and "--pinpoint" not in text


def test_a_lone_suspect_needs_no_second_run_to_name_it(faulting):
    finding = finding_of(faulting('cuGraphLaunch(ready(capture("guilty")), 0)'))
    assert "latest: guilty, in a graph" in finding["evidence"]
    assert "find its line" in told(finding) and "find the kernel" not in told(finding)


def test_kernels_that_finished_are_not_named_when_no_other_is_known(faulting):
    finding = finding_of(faulting('launch("innocent", 0); cuCtxSynchronize()'))
    assert "innocent" not in told(finding) and "the kernel is not known" in told(finding)


CUBLAS = """
#include <cuda.h>
int cublasSgemm_v2(CUfunction kernel) {
  return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL) ? 13 : 0;
}
"""


@pytest.mark.parametrize("failing", ["cublasSgemm_v2(kernel)", "cuGraphLaunch(graph, 0)"])
def test_a_blocking_launch_is_blamed_also_inside_a_library_or_a_graph(failing, tmp_path):
    cublas = compile_library(tmp_path / "libcublas.so.12", CUBLAS, *LINK)
    statements = f"""CUfunction kernel; cuModuleGetFunction(&kernel, 0, "guilty");
        CUgraphExec graph = ready(capture("guilty")); launch("innocent", 0);
        setenv("FAKE_CUDA_FAIL", "cuLaunchKernel=700,cuGraphLaunch=700", 1); {failing}"""
    functions = f"{FUNCTIONS} int cublasSgemm_v2(CUfunction);"
    program = driver_program(
        tmp_path / "app", statements, functions, [cublas, f"-Wl,-rpath,{tmp_path}"]
    )
    text = told(
        traced([program], fake_driver() | {"CUDA_LAUNCH_BLOCKING": 1}).only_finding("kernel-fault")
    )
    assert "latest: guilty" in text and "innocent" not in text


def many(count):
    return (
        'launch("_Z6guiltyPf", 0);'
        f"for (int i = 0; i < {count}; ++i)"
        ' sprintf(host, "_ZN2at8fill_%03dEv", i % 100), launch(host, 0)'
    )


def test_the_programs_own_kernel_shows_on_one_screen_behind_two_thousand_of_a_library(faulting):
    printed = preloaded([faulting(many(2000))], fake_driver()).stderr
    assert "  earlier: guilty, fill_099 x19, fill_098 x20" in printed
    assert len(printed.splitlines()) <= 13 and "not kept" not in printed


def test_launches_that_were_no_longer_kept_are_owned_up_to(faulting):
    assert "older ones that were not kept" in told(finding_of(faulting(many(2100))))
    finished = finding_of(faulting(f'{many(2100)}; cuCtxSynchronize(); launch("b", 0)'))
    assert "not kept" not in told(finished)


RUNTIME = """
#include <cuda.h>
int cudaLaunchKernel(CUfunction stub) {
  return cuLaunchKernel(stub, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}
"""


def test_a_launch_through_the_runtime_counts_once(tmp_path):
    runtime = compile_library(tmp_path / "libcudart.so.12", RUNTIME, *LINK)
    launches = (
        'CUfunction f; cuModuleGetFunction(&f, 0, "k"); cudaLaunchKernel(f); cudaLaunchKernel(f)'
    )
    program = driver_program(
        tmp_path / "app",
        f"{launches}; fault()",
        "int cudaLaunchKernel(CUfunction);",
        [runtime, f"-Wl,-rpath,{tmp_path}"],
    )
    assert [(each["kernel"], each["launches"]) for each in pending(finding_of(program))] == [
        ("k", 2)
    ]


TRAINING = """\
import ctypes, sys, threading
app = ctypes.CDLL(sys.argv[1]); app.start()
def forward():
    app.launch(b"embed", None)
    app.launch(b"loss", None)
forward()
if sys.argv[2:]: threading.Thread(target=lambda: (app.use(0), app.launch(b"other", None))).start()
[thread.join() for thread in threading.enumerate()[1:]]
app.fault()
"""


@pytest.fixture
def training(tmp_path):
    (tmp_path / "train.py").write_text(TRAINING)
    return [
        tmp_path / "train.py",
        driver_program(tmp_path / "app.so", "", flags=["-shared", "-fPIC"]),
    ]


each_python = pytest.mark.parametrize(
    "python", sorted(PYTHONS.glob("python-3.*[0-9]/bin/python3")), ids=lambda path: path.parts[-3]
)


@each_python
def test_under_run_each_suspect_has_the_line_that_launched_it(python, training):
    finding = watched([python, *training], fake_driver()).only_finding("kernel-fault")
    script = training[0]
    assert f"launched: at {script}:5 in forward, or at {script}:4 in forward" in finding["evidence"]
    assert f"python: {script}:9 in <module>" in finding["evidence"]


# The cells' code differs only in a file's name, or only in its table of lines.
CELLS = """\
import ctypes, sys
app = ctypes.CDLL(sys.argv[1]); app.start()
for file, blank_lines in [("a.py", 1), ("b.py", 1), ("b.py", 2), ("b.py", 3)] * 9:
    kernel = f"{file}:{blank_lines + 1}".encode()
    exec(compile("x = 1" + "\\n" * blank_lines + "app.launch(kernel, None)", file, "exec"))
app.fault()
"""


@each_python
def test_code_that_is_compiled_where_other_code_lay_gets_its_own_line(python, training):
    training[0].write_text(CELLS)
    finding = watched([python, *training], fake_driver()).only_finding("kernel-fault")
    lines = [
        (each["kernel"], "{file}:{line}".format(**each["python"])) for each in pending(finding)
    ]
    assert sorted(lines) == [(place, place) for place in ("a.py:2", "b.py:2", "b.py:3", "b.py:4")]


def test_no_line_is_named_when_a_suspect_has_none(training):
    result = watched([PYTHON, *training, "thread"], fake_driver())
    finding = result.only_finding("kernel-fault")
    assert {each["kernel"]: "python" in each for each in pending(finding)} == {
        "embed": True,
        "loss": True,
        "other": False,
    }
    assert "launched:" not in told(finding)


def test_the_bare_preload_reads_no_frames_at_a_launch(training):
    finding = traced([PYTHON, *training], fake_driver()).only_finding("kernel-fault")
    assert ["python" in each for each in pending(finding)] == [False, False]


def test_under_run_an_assertion_names_the_one_line(training):
    env = fake_driver() | {
        "FAKE_CUDA_ASSERT": "i < n",
        "FAKE_CUDA_ASSERT_FILE": "embed.cu",
        "FAKE_CUDA_ASSERT_FUNCTION": "void embed(int)",
    }
    finding = watched([PYTHON, *training], env).only_finding("kernel-fault")
    assert f"launched: at {training[0]}:4 in forward" in finding["evidence"]
    assert "CUDA_LAUNCH_BLOCKING" not in told(finding)
