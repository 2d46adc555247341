"""library-mismatch: each cause, made for the real loader, beside what must not be taken for it."""

import pytest
from support.inspecting import inspected
from support.installs import Installs, offers_no_path
from support.programs import compile_c, run, told

SITE = "venv/lib/python3.11/site-packages"
JIT_12_1 = "int __nvJitLinkCreate_12_1(void) { return 0; }"
JIT_12_4 = JIT_12_1 + "int __nvJitLinkCreate_12_4(void) { return 0; }"
SPARSE = (
    "int __nvJitLinkCreate_12_4(void); int cusparseCreate() { return __nvJitLinkCreate_12_4(); }"
)


@pytest.fixture
def machine(tmp_path):
    return Installs(tmp_path)


def mismatch(machine, subject, *opens, **env):
    result = machine.trace(*opens, **env)
    assert result.stdout == "falls back\n"
    finding = result.only_finding("library-mismatch")
    assert finding["subject"] == subject
    return finding


def wheel(machine, library, name, version):
    listed = library.relative_to(machine.root / SITE)
    machine.file(f"{SITE}/{name}-{version}.dist-info/RECORD", f"{listed},sha256=0,1\n")


def sparse_wheels(machine):
    """cuSPARSE 12.4 and its nvJitLink, as pip installs them. Returns a plugin that uses them."""
    own = f"{SITE}/nvidia/nvjitlink/lib/libnvJitLink.so.12"
    jit = machine.library(own, JIT_12_4, versions=True)
    wheel(machine, jit, "nvidia_nvjitlink_cu12", "12.4.127")
    name = f"{SITE}/nvidia/cusparse/lib/libcusparse.so.12"
    sparse = machine.library(name, SPARSE, jit, runpath="$ORIGIN/../../nvjitlink/lib")
    return machine.plugin(sparse, calls="cusparseCreate", runpath=sparse.parent), jit


def toolkit_jit(machine, source, release):
    name = "usr/local/cuda/lib64/libnvJitLink.so.12"
    return machine.library(name, source, versions=True, release=release)


def test_older_toolkit_shadows_a_wheels_nvjitlink(machine):
    plugin, own = sparse_wheels(machine)
    old = toolkit_jit(machine, JIT_12_1, "12.1.105")
    env = {"LD_LIBRARY_PATH": f"/opt/mine:{old.parent}/"}
    finding = mismatch(machine, old.name, plugin, **env)
    assert finding["certainty"] == "seen" and "__nvJitLinkCreate_12_4" in finding["summary"]
    for part in (f"{old.resolve()}, found through LD_LIBRARY_PATH", f"{own} (12.4.127, from pip)"):
        assert part in told(finding)
    assert machine.assert_fix_works(finding, plugin, **env) == "/opt/mine"


def test_library_loaded_earlier_is_blamed_and_mended(machine):
    plugin, _ = sparse_wheels(machine)
    old = toolkit_jit(machine, JIT_12_1, "12.1.105")
    env = {"LD_LIBRARY_PATH": old.parent}
    finding = mismatch(machine, old.name, old.name, plugin, **env)
    machine.assert_fix_works(finding, old.name, plugin, **env)


def test_no_path_is_offered_against_a_file_opened_by_its_path(machine):
    plugin, _ = sparse_wheels(machine)
    old = toolkit_jit(machine, JIT_12_1, "12.1.105")
    finding = mismatch(machine, old.name, old, plugin)
    assert "opened by its path" in told(finding) and offers_no_path(finding)


def test_newer_toolkit_beside_a_wheel_is_no_fault(machine):
    plugin, _ = sparse_wheels(machine)
    newer = toolkit_jit(machine, JIT_12_4.replace("return 0", "return 3"), "12.8.93")
    result = machine.trace(plugin, LD_LIBRARY_PATH=newer.parent)
    assert result.only_finding("call-failed")["call"]["name"] == "cusparseCreate"


@pytest.mark.parametrize("binding", ["now", "lazy"])
def test_symbol_is_predicted_to_be_missed_exactly_when_the_loader_misses_it(machine, binding):
    new = machine.library("app/libnvJitLink.so.12", JIT_12_4, versions=True)
    flags = [f"-Wl,-z,{binding},--enable-new-dtags,-rpath,$ORIGIN", "-rdynamic"]
    program = compile_c(machine.root / "app/solver", SPARSE + "int main() {}", new, *flags)
    env = machine.env | {"LD_LIBRARY_PATH": toolkit_jit(machine, JIT_12_1, "12.1.105").parent}
    records = inspected(program, env=env).records
    findings = [record for record in records if record.get("id") == "library-mismatch"]
    assert len(findings) == (binding == "now") == (run([program], env).returncode != 0)
    for finding in findings:
        assert (finding["subject"], finding["certainty"]) == (new.name, "predicted")
        assert run([program], env | finding["fixes"][0]["env"]).returncode == 0


def test_missing_symbol_version(machine):
    def zlib(folder, version):
        script = machine.file("versions", f"{version} {{ global: inflate; }};")
        source = f"int inflate(void) {{ return 0; }} // {version}"
        return machine.library(
            f"{folder}/libzz.so.1", source, flags=[f"-Wl,--version-script={script}"]
        )

    new, old = zlib("app", "ZLIB_1.2.9"), zlib("old", "ZLIB_1.2.0")
    source = "int inflate(void); int work(void) { return inflate(); }"
    part = machine.library("app/libcudnn_cnn_infer.so.8", source, new, runpath="$ORIGIN")
    env = {"LD_LIBRARY_PATH": old.parent}
    finding = mismatch(machine, old.name, part, **env)
    assert "lacks the version ZLIB_1.2.9" in finding["summary"]
    assert machine.assert_fix_works(finding, part, **env) is None


def test_symbol_without_a_version_is_traced_to_its_library(machine):
    new = machine.library("app/libnccl.so.1", "int ncclCommRegister(void) { return 0; }")
    old = machine.library("old/libnccl.so.1")
    plugin = machine.plugin(new, calls="ncclCommRegister", runpath="$ORIGIN")
    env = {"LD_LIBRARY_PATH": old.parent}
    machine.assert_fix_works(mismatch(machine, old.name, plugin, **env), plugin, **env)


def test_symbol_between_cudnn_parts_is_traced_to_the_odd_release(machine):
    ops = machine.library("app/libcudnn_ops_infer.so.8", release="8.4.1")
    source = "int _ZN5cudnn3ops4planEv(void); int work(void) { return _ZN5cudnn3ops4planEv(); }"
    cnn = machine.library(
        "app/libcudnn_cnn_infer.so.8", source, ops, release="8.9.7", runpath="$ORIGIN"
    )
    finding = mismatch(machine, ops.name, cnn)
    assert "cudnn::ops::plan()" in finding["summary"] and offers_no_path(finding)


def test_plugins_own_undefined_symbol_is_not_blamed_on_cuda(machine):
    cublas = machine.library("app/libcublas.so.11")
    result = machine.trace(machine.plugin(cublas, calls="torch_function", runpath="$ORIGIN"))
    assert (result.stdout, result.findings) == ("falls back\n", [])


def linked_across_majors(machine):
    source = "int cublasCreate_v2(void) { return 0; }"
    right = machine.library("opt/cuda-11.8/lib64/libcublas.so.11", source, versions=True)
    wrong = machine.library("opt/cuda-12.4/lib64/libcublas.so.12", source, versions=True)
    wrong.with_name(right.name).symlink_to(wrong.name)
    return machine.plugin(right, calls="cublasCreate_v2"), {"LD_LIBRARY_PATH": wrong.parent}


def test_link_from_one_major_to_another(machine):
    plugin, env = linked_across_majors(machine)
    finding = mismatch(machine, "libcublas.so.11", plugin, **env)
    assert "libcublas.so.11 is really libcublas.so.12" in finding["summary"]
    assert "cuda-11.8" in machine.assert_fix_works(finding, plugin, **env)


def test_link_without_the_right_major_is_to_be_removed(machine):
    plugin, env = linked_across_majors(machine)
    machine.remove("opt/cuda-11.8")
    finding = mismatch(machine, "libcublas.so.11", plugin, **env)
    assert offers_no_path(finding)
    assert f"remove {env['LD_LIBRARY_PATH']}/libcublas.so.11" in told(finding)


def test_link_that_loads_is_blamed_when_its_call_fails(machine):
    call = "int cudnnCreate(void) { return %d; }"
    right = machine.library("opt/cuda/lib64/libcudnn.so.7", call % 0)
    wrong = machine.library("mine/libcudnn.so.8", call % 7)
    wrong.with_name(right.name).symlink_to(wrong.name)
    plugin = machine.plugin(right, calls="cudnnCreate")
    env = {"LD_LIBRARY_PATH": wrong.parent}
    finding = mismatch(machine, right.name, plugin, **env)
    assert finding["certainty"] == "likely"
    machine.assert_fix_works(finding, plugin, **env)


PAIRS = {
    "cublas": ("libcublas.so.11", "libcublasLt.so.11", "cublasCreate_v2", "11.10.3", "11.4.1"),
    "cudnn": ("libcudnn.so.8", "libcudnn_ops_infer.so.8", "cudnnCreate", "8.9.7", "8.4.1"),
}


def pair(machine, name, stranger_release=None):
    """A library that fails with any companion but its own, and a stranger on LD_LIBRARY_PATH."""
    main, companion, call, release, other = PAIRS[name]
    code = "int companion(void) { return %d; }"
    own = machine.library(f"opt/cuda/lib64/{companion}", code % 0, release=release)
    stranger = machine.library(f"mine/{companion}", code % 7, release=stranger_release or other)
    source = f"int companion(void); int {call}(void) {{ return companion(); }}"
    library = machine.library(
        f"opt/cuda/lib64/{main}", source, own, release=release, runpath="$ORIGIN"
    )
    plugin = machine.plugin(library, calls=call, runpath=library.parent)
    return plugin, {"LD_LIBRARY_PATH": stranger.parent}


@pytest.mark.parametrize("name", PAIRS)
def test_call_fails_with_parts_of_two_releases(machine, name):
    _, companion, call, release, other = PAIRS[name]
    plugin, env = pair(machine, name)
    finding = mismatch(machine, companion, plugin, **env)
    assert (finding["call"]["name"], finding["certainty"]) == (call, "likely")
    assert release in finding["summary"] and other in finding["summary"]
    assert machine.assert_fix_works(finding, plugin, **env) is None


@pytest.mark.parametrize("name", PAIRS)
def test_one_release_in_two_places_is_no_mismatch(machine, name):
    plugin, env = pair(machine, name, stranger_release=PAIRS[name][3])
    machine.trace(plugin, **env).only_finding("call-failed")


@pytest.mark.parametrize(
    ("status", "expected"), [(1002, "library-mismatch"), (2000, "call-failed")]
)
def test_parts_of_unknown_releases_are_blamed_only_on_cudnns_word(machine, status, expected):
    code = "int part(void) { return %d; }"
    own = machine.library("torch/libcudnn_graph.so.9", code % 0)
    env = {"LD_LIBRARY_PATH": machine.library(f"mine/{own.name}", code % status).parent}
    source = "int part(void); int cudnnCreate(void) { return part(); }"
    cudnn = machine.library("torch/libcudnn.so.9", source, own, runpath="$ORIGIN")
    plugin = machine.plugin(cudnn, calls="cudnnCreate", runpath=cudnn.parent)
    finding = machine.trace(plugin, **env).only_finding(expected)
    if expected == "library-mismatch":
        assert finding["certainty"] == "seen"
        machine.assert_fix_works(finding, plugin, **env)


def test_call_fails_with_an_older_nvjitlink_bound_lazily(machine):
    new = machine.library("app/libnvJitLink.so.12", JIT_12_4, versions=True)
    env = {"LD_LIBRARY_PATH": toolkit_jit(machine, JIT_12_1.replace("0;", "7;"), "12.1.105").parent}
    source = """int __nvJitLinkCreate_12_1(void), __nvJitLinkCreate_12_4(void);
        int cusparseCreate(void) { return __nvJitLinkCreate_12_1(); }
        int never_called(void) { return __nvJitLinkCreate_12_4(); }"""
    sparse = machine.library("app/libcusparse.so.12", source, new, runpath="$ORIGIN")
    plugin = machine.plugin(sparse, calls="cusparseCreate", runpath="$ORIGIN")
    env["LAZY"] = 1
    finding = mismatch(machine, new.name, plugin, **env)
    assert "is older than the libcusparse.so.12" in finding["summary"]
    machine.assert_fix_works(finding, plugin, **env)


def test_mix_is_not_blamed_for_another_librarys_failure(machine):
    _, env = pair(machine, "cublas")
    fft = machine.library("app/libcufft.so.10", "int cufftPlan1d(void) { return 8; }")
    plugin = machine.plugin(fft, calls="cufftPlan1d", name="app/fft.so", runpath="$ORIGIN")
    cublas = machine.root / "opt/cuda/lib64/libcublas.so.11"
    machine.trace(cublas, plugin, **env).only_finding("call-failed")
