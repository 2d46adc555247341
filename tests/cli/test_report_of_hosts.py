"""`report` compares the ranks' counts of collectives across hosts, from their records alone."""

import pytest
from support.programs import told
from support.records import end, event, facts, failed_call, report, time_of, write_process


def seen(rank, entered, seconds_ago, second=50, **more):
    """Its activity, with its latest collective so long before."""
    latest = [{"number": entered, "name": "ncclAllReduce", "ms_ago": int(seconds_ago * 1000)}]
    group = {"id": 7, "rank": rank, "size": 4, "latest": latest}
    activity = {"time": time_of(second), "communicators": [group]} | more
    return {"type": "activity", "facts": {"event": {"kind": "wait", "activity": activity}}}


def job(folder, records_of):
    for rank in range(4):
        write_process(folder, facts(rank, f"node{rank // 2}"), *records_of(rank))
    return report(folder)


def test_the_rank_behind_on_another_host_is_named(tmp_path):
    def records(rank):
        return [seen(rank, 41 if rank == 3 else 42, 600, stop_signal=15)]

    finding = job(tmp_path, records).only_finding("stalled")
    assert finding["summary"] == (
        "rank 3 never entered the all-reduce in which ranks 0-2 waited for 10 min"
    )
    assert (finding["severity"], finding["host"]) == ("error", "node1")
    assert "number 42" in told(finding)


@pytest.mark.parametrize(
    "records",
    [
        # A healthy job, of which one host was stopped a moment after the other.
        lambda rank: [seen(rank, 41 + rank // 2, 0.1, 50 + rank // 2, stop_signal=15)],
        # The second host was stopped much later, and until then waited for the first.
        lambda rank: [
            seen(rank, 41 + rank // 2, 30 * (rank // 2), 20 + rank // 2 * 30, stop_signal=15)
        ],
        # Rank 0 saved for long and then raised, and the launcher stopped the others.
        lambda rank: [seen(rank, 41 + bool(rank), 40), end(1) if rank == 0 else end(15, "killed")],
        lambda rank: [seen(rank, 41 + bool(rank), 40), end()],
    ],
)
def test_unequal_counts_alone_are_no_stall(tmp_path, records):
    assert job(tmp_path, records).findings == []


@pytest.mark.parametrize(("waited", "summaries"), [(2.05, []), (3, ["rank 3 never entered"])])
def test_no_vaguer_finding_comes_just_before_that_of_the_late_rank(tmp_path, waited, summaries):
    def records(rank):
        if rank == 3:
            return [seen(rank, 41, 30, stop_signal=15)]
        wait = {"name": "cuStreamSynchronize", "ms": int(waited * 1000)}
        return [seen(rank, 42, waited, second=50.1, stop_signal=15, calls=[wait])]

    assert [found["summary"][:20] for found in job(tmp_path, records).findings] == summaries


def test_a_rank_that_failed_is_the_cause_of_the_wait_for_it(tmp_path):
    def records(rank):
        if rank != 2:
            return [seen(rank, 42, 40, calls=[{"name": "cudaFree", "ms": 40000}]), end(0, "abort")]
        return [event(failed_call(facts(2, "node1"))), seen(2, 41, 1, second=10), end(1)]

    finding = job(tmp_path, records).only_finding("call-failed")
    assert "then: ranks 0-1,3" in told(finding)


def test_a_rank_with_no_end_is_suspected_once_its_peers_have_lost_one(tmp_path):
    def records(rank):
        lost = failed_call(facts(rank, f"node{rank // 2}"), "ncclCommGetAsyncError", 6)
        lost["event"]["library_reason"] = "Connection closed by remote peer node1<4711>"
        return [] if rank == 3 else [event(lost), end(1)]

    finding = job(tmp_path, records).only_finding("process-killed")
    assert (finding["rank"], finding["certainty"]) == (3, "likely")


def test_a_signal_that_another_parent_reports_is_not_this_processs(tmp_path):
    def records(rank):
        return [{"type": "reaped", "pid": 99, "status": 9}] if rank == 1 else [end()]

    assert job(tmp_path, records).findings == []
