"""Skips what cannot run on Arm, and tells CTest and scripts/test-arm how a run went."""

import os
from pathlib import Path

import pytest
from support.arm_skips import reason_to_skip
from support.programs import cut_short

ALL_SKIPPED = 77


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := reason_to_skip(item.nodeid):
            item.add_marker(pytest.mark.skip(reason=reason))


def pytest_runtest_logstart():
    cut_short.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.was_cut_short = cut_short.is_set()
    return report


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and outcomes.get("skipped") and not outcomes.get("passed"):
        session.exitstatus = ALL_SKIPPED
    failed = outcomes.get("failed", []) + outcomes.get("error", [])
    # qemu is slow enough to make a diagnosis pass its deadline. Any other failure stands.
    is_worker = hasattr(session.config, "workerinput")
    again = exitstatus == 1 and not is_worker and os.environ.get("CUDATRACE_TEST_TRY_AGAIN")
    if again and all(getattr(each, "was_cut_short", False) for each in failed):
        Path(again).write_text("".join(f"{each.nodeid}\n" for each in failed))
