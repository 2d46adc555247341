"""What `run --pinpoint` reads from a core dump. The dumps are laid out around real cubins."""

import json
import struct
import subprocess

import pytest
from support.core_dumps import (
    ASSERTION,
    DEVICE_ADDRESS,
    FAULTS_SOURCE,
    ILLEGAL_ADDRESS,
    INVALID_PC,
    MISALIGNED,
    ROW_SIZES,
    SECTION,
    TYPES,
    Device,
    LoadedCubin,
    Sm,
    Warp,
    core_dump,
    dump_of_fault,
    marked_line,
)
from support.fake_driver import fake_driver
from support.paths import DEPS, LIBRARY, TOOLCHAIN
from support.pinpointing import pinpoint
from support.programs import run, told

BAD_ADDRESS = "_Z11bad_addressPil"
DRIVER_CODE = 0x7F00_9000_0000


@pytest.fixture(scope="module")
def cubin():
    return LoadedCubin("lineinfo")


def run_leaving(folder, dumps, **options):
    """Each dump is left in the name of a process of its own, numbered from 1."""
    (folder / "dumps").mkdir(exist_ok=True)
    for number, dump in enumerate(dumps, 1):
        (folder / f"dumps/elsewhere.{number}").write_bytes(dump)
    script = f'mv {folder}/dumps/* "${{CUDA_COREDUMP_FILE%/*}}"'
    return pinpoint(["sh", "-c", script], fake_driver(), **options)


@pytest.fixture
def finding_of(tmp_path):
    return lambda dump: run_leaving(tmp_path, [dump]).only_finding("kernel-fault")


def facts_of_each(folder, dumps):
    """From the records, as equal findings are merged."""
    run_leaving(folder, dumps, options=["--dir", folder / "records"])
    for number in range(1, len(dumps) + 1):
        lines = (folder / f"records/elsewhere.{number}.dump.jsonl").read_text().splitlines()
        [event] = [line for line in map(json.loads, lines) if line["type"] == "event"]
        yield event["facts"]["core_dump"]


def places(dump):
    frames = dump.get("frames", [])
    return [(line["file"], line["line"]) for frame in frames for line in frame.get("lines", [])]


def marks(*names):
    return [(str(FAULTS_SOURCE), marked_line(name)) for name in names]


def patched(dump, kind, **changes):
    """Changes the header of the last section of that kind."""
    dump = bytearray(dump)
    (table,), (count,) = struct.unpack_from("<Q", dump, 40), struct.unpack_from("<H", dump, 60)
    starts = range(table, table + 64 * count, 64)
    at = [at for at in starts if SECTION.unpack_from(dump, at)[1] == 2**31 + TYPES[kind]][-1]
    names = "name type flags address offset size link info align row"
    header = dict(zip(names.split(), SECTION.unpack_from(dump, at), strict=True)) | changes
    SECTION.pack_into(dump, at, *header.values())
    return dump


@pytest.mark.parametrize("driver", ROW_SIZES)
def test_the_kernel_line_and_thread_are_named_whatever_the_size_of_rows(finding_of, cubin, driver):
    pc = cubin.find("bad_address")
    finding = finding_of(
        dump_of_fault(cubin, "bad_address", pc, driver=driver, block=(3, 1, 0), marked=(5,))
    )
    line = marked_line("bad_address")
    assert finding["summary"] == (
        f"the kernel bad_address read or wrote an illegal address, at faults.cu:{line}"
    )
    assert (finding["subject"], finding["certainty"]) == ("CUDA_ERROR_ILLEGAL_ADDRESS", "seen")
    assert finding["evidence"][:3] == [
        "kernel: bad_address(int*, long)",
        f"line: {FAULTS_SOURCE}:{line}",
        "thread: (5,0,0) in block (3,1,0)",
    ]


def check_against_nvdisasm(folder, loaded, instructions):
    dumps = [
        core_dump(Device([loaded], [Sm([], ILLEGAL_ADDRESS, each.address)]))
        for each in instructions
    ]
    assert len(instructions) > 20
    for each, dump in zip(instructions, facts_of_each(folder, dumps), strict=True):
        assert (dump["frames"][0]["function"], places(dump)) == (each.function, each.lines), each


@pytest.mark.parametrize("build", ["plain", "lineinfo", "debug"])
def test_every_instruction_has_the_function_and_lines_that_nvdisasm_gives(tmp_path, build):
    loaded = LoadedCubin(build)
    own = [each for each in loaded.instructions() if "__assert" not in each.function]
    check_against_nvdisasm(tmp_path, loaded, [each for each in own if "NOP" not in each.text])


@pytest.mark.parametrize(
    ("toolkit", "sm"), [(TOOLCHAIN, 75), (TOOLCHAIN, 120), (DEPS / "nvcc-13.2", 90)], ids=str
)
def test_lines_agree_with_nvdisasm_for_other_gpus_and_toolkits(tmp_path, toolkit, sm):
    compiler = ["-ccbin", TOOLCHAIN / "bin/x86_64-conda-linux-gnu-g++"]
    flags = ["-cubin", "-lineinfo", f"-arch=sm_{sm}", "-o", tmp_path / "other.cubin"]
    subprocess.run([toolkit / "bin/nvcc", *compiler, *flags, FAULTS_SOURCE], check=True)
    loaded = LoadedCubin(tmp_path / "other.cubin")
    check_against_nvdisasm(
        tmp_path, loaded, [each for each in loaded.instructions() if "NOP" not in each.text]
    )


def test_without_line_information_the_offset_is_given(finding_of):
    plain = LoadedCubin("plain")
    pc = plain.find("misaligned", r"\bSTG")
    finding = finding_of(dump_of_fault(plain, "misaligned", pc, MISALIGNED))
    assert finding["summary"] == "the kernel misaligned used a misaligned address"
    assert f"offset: misaligned+{pc - plain.entry('misaligned'):#x}" in finding["evidence"]
    assert "-lineinfo" in finding["fixes"][0]["text"]


@pytest.mark.parametrize("unloaded", [(), ("calling", "asserting")])
def test_an_inlined_line_leads_back_to_the_kernel(finding_of, unloaded):
    loaded = LoadedCubin("lineinfo", unloaded=unloaded)
    finding = finding_of(dump_of_fault(loaded, "inlining", loaded.find("inlining")))
    assert places(finding["facts"]["core_dump"]) == marks("store", "store_far", "inlining")
    assert f"{FAULTS_SOURCE}:{marked_line('inlining')}" in finding["evidence"]


@pytest.mark.parametrize("build", ["lineinfo", "debug"])
def test_a_fault_in_a_called_function_names_the_kernel_and_the_call(finding_of, build):
    loaded = LoadedCubin(build)
    back = loaded.find("calling", "CALL") + 16
    dump = dump_of_fault(loaded, "calling", loaded.find("called"), returns=(back,))
    facts = finding_of(dump)["facts"]["core_dump"]
    assert (facts["kernel"], places(facts)) == ("_Z7callingPil", marks("called", "calling"))


def test_calls_of_a_thread_that_has_left_the_function_are_not_shown(finding_of, cubin):
    kernel = cubin.entry("calling")
    warp = Warp(kernel, cubin.find("calling", "BAR"), ILLEGAL_ADDRESS, cubin.find("called"))
    finding = finding_of(core_dump(Device([cubin], [Sm([warp])])))
    assert places(finding["facts"]["core_dump"]) == marks("called")


@pytest.mark.parametrize("build", ["lineinfo", "debug"])
def test_an_assertion_is_placed_outside_the_drivers_code(finding_of, build):
    loaded = LoadedCubin(build)
    callers = ["__assert_fail", "asserting"] if build == "debug" else ["asserting"]
    returns = tuple(loaded.find(function, "CALL") + 16 for function in callers)
    warp = Warp(loaded.entry("asserting"), DRIVER_CODE, ASSERTION, returns=returns, driver_frames=1)
    finding = finding_of(core_dump(Device([loaded], [Sm([warp])])))
    assert finding["summary"] == (
        f"the kernel asserting failed an assertion, at faults.cu:{marked_line('asserting')}"
    )


def test_an_assertion_is_placed_at_its_call_if_the_dump_has_only_the_return(finding_of, cubin):
    """As driver 580 writes it."""
    back = cubin.find("asserting", "CALL") + 16
    warp = Warp(cubin.entry("asserting"), back, ASSERTION)
    finding = finding_of(core_dump(Device([cubin], [Sm([warp])])))
    assert finding["summary"].endswith(f", at faults.cu:{marked_line('asserting')}")


def test_a_warp_that_has_exited_is_found_by_its_sm(finding_of, cubin):
    innocent = Warp(cubin.entry("innocent"), cubin.entry("innocent"))
    sm = Sm([innocent], ILLEGAL_ADDRESS, cubin.find("bad_address"))
    facts = finding_of(core_dump(Device([cubin], [Sm(), sm])))["facts"]["core_dump"]
    assert (facts["kernel"], places(facts)) == (BAD_ADDRESS, marks("bad_address"))
    assert "threads" not in facts


def test_a_thread_of_another_kernel_is_not_given_the_sms_address(finding_of, cubin):
    other = Warp(cubin.entry("inlining"), cubin.find("inlining"), ILLEGAL_ADDRESS)
    sm = Sm([other], ILLEGAL_ADDRESS, cubin.find("bad_address"))
    facts = finding_of(core_dump(Device([cubin], [sm])))["facts"]["core_dump"]
    assert (facts["kernel"], "threads" in facts) == (BAD_ADDRESS, False)


def test_a_shared_function_whose_warp_has_exited_blames_no_kernel(finding_of):
    debug = LoadedCubin("debug")
    sm = Sm([], ILLEGAL_ADDRESS, debug.find("called"))
    running = (debug.entry("calling"), debug.entry("innocent"))
    finding = finding_of(core_dump(Device([debug], [sm], running)))
    assert finding["summary"].startswith("a kernel read or wrote")
    assert "running: calling, innocent" in finding["evidence"]


def test_a_threads_own_address_is_not_called_exact(finding_of, cubin):
    warp = Warp(cubin.entry("bad_address"), cubin.find("bad_address"), DEVICE_ADDRESS)
    warp.marked = tuple(range(32))
    finding = finding_of(core_dump(Device([cubin], [Sm([warp])])))
    assert (finding["certainty"], ", near faults.cu:" in finding["summary"]) == ("likely", True)
    assert "thread: one or more of 32 from (0,0,0) in block (0,0,0)" in finding["evidence"]


def test_a_jump_to_null_is_not_blamed_on_code_that_was_never_loaded(finding_of):
    loaded = LoadedCubin("lineinfo", unloaded=["misaligned"])
    back = loaded.find("calling", "CALL") + 16
    finding = finding_of(dump_of_fault(loaded, "calling", 0, INVALID_PC, returns=(back,)))
    assert f"line: {FAULTS_SOURCE}:{marked_line('calling')}, in a call made here" in told(finding)


def test_only_the_cubins_of_the_gpu_that_faulted_count(finding_of, cubin):
    same_addresses = LoadedCubin("debug")
    sm = Sm([], ILLEGAL_ADDRESS, cubin.find("bad_address"))
    others = LoadedCubin("plain", base=0x7F00_2000_0000)
    dump = core_dump(Device([same_addresses], [Sm()]), Device([others, cubin], [sm]))
    assert places(finding_of(dump)["facts"]["core_dump"]) == marks("bad_address")


def test_a_full_gpu_has_more_sections_than_an_elf_header_can_count(finding_of, cubin):
    busy = Warp(cubin.entry("innocent"), cubin.entry("innocent"), marked=tuple(range(32)))
    pc = cubin.find("bad_address")
    sms = [Sm([busy] * 8) for _ in range(132)]
    dump = core_dump(Device([cubin], [*sms, Sm([Warp(cubin.entry("bad_address"), pc, 14, pc)])]))
    assert dump[60:62] == b"\0\0"
    assert finding_of(dump)["facts"]["core_dump"]["kernel"] == BAD_ADDRESS


def test_a_dump_without_an_exception_says_so(finding_of, cubin):
    finding = finding_of(core_dump(Device([cubin], [Sm()], (cubin.entry("calling"),)), driver=550))
    assert finding["certainty"] == "likely"
    assert finding["evidence"][:2] == [
        "running: calling",
        "dump: the driver's core dump names no exception",
    ]


def test_a_process_without_records_gets_a_fix_for_the_whole_command(finding_of, cubin):
    finding = finding_of(dump_of_fault(cubin, "bad_address", cubin.find("bad_address")))
    assert (finding["host"], finding["pid"]) == ("elsewhere", 1)
    assert finding["fixes"][0]["command"].startswith("compute-sanitizer sh -c ")


def test_an_unknown_exception_is_only_called_a_fault(finding_of, cubin):
    finding = finding_of(dump_of_fault(cubin, "bad_address", cubin.find("bad_address"), 4711))
    assert finding["summary"].startswith("the kernel bad_address faulted, at")


@pytest.mark.parametrize("headers_first", [False, True])
def test_a_cut_dump_gets_a_clear_error_or_the_right_answer(tmp_path, cubin, headers_first):
    sm = Sm([], ILLEGAL_ADDRESS, cubin.find("bad_address"))
    whole = core_dump(Device([cubin], [sm]), headers_first=headers_first)
    sizes = [0, 3, 63, 64, *range(100, len(whole), 397), len(whole) - 1]
    for size, facts in zip(sizes, facts_of_each(tmp_path, [whole[:n] for n in sizes]), strict=True):
        if facts["state"] == "read":  # Only the names of the sections are lost.
            assert (size > len(whole) - 200, facts["kernel"]) == (True, BAD_ADDRESS)
        else:
            assert facts["problem"].startswith("cut short"), size


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("lntbl", {"row": 0}),
        ("lntbl", {"row": 8}),
        ("lntbl", {"link": 1}),
        ("lntbl", {"link": 2**32 - 1}),
        ("wptbl", {"info": 99}),
        ("smtbl", {"offset": 2**64 - 8}),
        ("relfimg", {"size": 2**63}),
    ],
    ids=str,
)
def test_a_damaged_dump_gets_a_clear_error(finding_of, cubin, kind, change):
    dump = patched(dump_of_fault(cubin, "bad_address", cubin.find("bad_address")), kind, **change)
    finding = finding_of(dump)
    assert finding["summary"] == "a kernel faulted: the driver began a core dump"
    assert "core dump cannot be read" in told(finding) and "damaged" in told(finding)


def test_a_damaged_cubin_costs_the_names_but_not_the_exception(finding_of):
    loaded = LoadedCubin("lineinfo")
    pc = loaded.find("bad_address")
    loaded.bytes[40:48] = b"\xff" * 8
    finding = finding_of(dump_of_fault(loaded, "bad_address", pc))
    assert finding["summary"] == "a kernel read or wrote an illegal address"
    assert "dump: a cubin in it is damaged" in finding["evidence"]


def test_a_damaged_line_table_costs_only_the_line(finding_of):
    loaded = LoadedCubin("lineinfo")
    start = loaded.named[".debug_line"][4]
    loaded.bytes[start + 4 : start + 40] = b"\xff" * 36
    finding = finding_of(dump_of_fault(loaded, "bad_address", loaded.find("bad_address")))
    assert finding["summary"] == "the kernel bad_address read or wrote an illegal address"
    assert "-lineinfo" not in told(finding)


def test_a_line_table_that_crashes_libdw_costs_only_the_line(finding_of):
    loaded = LoadedCubin("lineinfo")
    start = loaded.named[".debug_line"][4]
    program = start + 10 + struct.unpack_from("<I", loaded.bytes, start + 6)[0]
    # DW_LNE_define_file, in the folder of the compilation, which no unit names.
    loaded.bytes[program : program + 8] = b"\0\6\3a\0\0\0\0"
    finding = finding_of(dump_of_fault(loaded, "bad_address", loaded.find("bad_address")))
    assert finding["summary"] == "the kernel bad_address read or wrote an illegal address"
    assert "its line information cannot be read" in told(finding)


def test_the_library_holds_no_dwarf_reader():
    assert b"libdw" not in LIBRARY.read_bytes()
    assert "dwarf_begin" not in run(["nm", LIBRARY]).stdout
