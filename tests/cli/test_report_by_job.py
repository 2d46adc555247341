"""`cudatrace report --by job`, `--since` and `--job`."""

import math
import random
import shlex
import time
from datetime import datetime

import pytest
from support.command import ids_in, shown_on_terminal
from support.fake_driver import FOLDER, fake_driver
from support.paths import COMMAND
from support.programs import preloaded, run
from support.records import FIXTURE, end, report
from support.sites import LAUNCH, Site, faults_on, healthy, lacks_code

DAY = 86_400


def by_job(*arguments, env=None):
    return report("--by", "job", *arguments, env=env)


def of_type(result, kind):
    return [record for record in result.records if record["type"] == kind]


def outcomes(result):
    return {job["job_ids"][0]: job["outcome"] for job in of_type(result, "job") if job["job_ids"]}


def outliers(site):
    return [(each["host"], each.get("gpu")) for each in of_type(by_job(site.folder), "outlier")]


def text(*arguments):
    return run([COMMAND, "report", *arguments])


def test_69_real_jobs_in_one_folder_are_counted_by_cause(tmp_path):
    kinds = [("launches=1", 40), ("allocate=900", 9), ("launch=1,2048,0", 20)]
    steps = [step for step, jobs in kinds for _ in range(jobs)]
    for job, step in enumerate(steps, 1):
        env = {"CUDATRACE_DIR": tmp_path, "CUDATRACE_RECORD": "cuda", "SLURM_JOB_ID": job}
        script = f"/bin/true; {FOLDER / 'client'} init context=0 {step}; :"
        preloaded(["sh", "-c", script], fake_driver() | env)
    assert len(list(tmp_path.iterdir())) == 69
    result = by_job(tmp_path)
    causes = [(cause["id"], cause["job_ids"]) for cause in of_type(result, "cause")]
    assert causes == [
        ("bad-launch", [str(job) for job in range(69, 49, -1)]),
        ("out-of-memory", [str(job) for job in range(49, 40, -1)]),
    ]
    counts = result.records[-1]["outcomes"]
    assert (result.returncode, counts["healthy"], counts["failed"]) == (1, 40, 29)

    lines = text("--by", "job", tmp_path).stdout.splitlines()
    assert lines[1:3] == ["    29  had a CUDA error", "    40  healthy"]
    assert "20 jobs: 69, 68, 67, 66, 65, 64 and 14 more" in map(str.strip, lines)
    pasted = run([COMMAND, *shlex.split(lines[-1])[1:]]).stdout
    assert ids_in(pasted) == ["bad-launch"] and "job 69: 1 process recorded" in pasted
    assert "`--by job` judges each apart" in text(tmp_path).stdout


def test_a_job_is_healthy_only_if_its_records_show_it(tmp_path):
    site = Site(tmp_path)
    for job, fate in enumerate([healthy, lacks_code, lambda _: [LAUNCH], lambda _: [end(3)]], 1):
        site.process(job, "a", healthy)
        site.process(job, "b", fate, rank=1)
    with site.process(5, "a").open("a") as file:
        file.write('{"format":1,"type":"ev')
    preloaded(["/bin/true"], {"CUDATRACE_DIR": tmp_path, "SLURM_JOB_ID": 6})
    result = by_job(tmp_path)
    expected = ["healthy", "failed", "unknown", "other-failure", "unknown", "no-cuda"]
    assert outcomes(result) == {str(job): outcome for job, outcome in enumerate(expected, 1)}
    assert "is cut short" in result.stderr and result.records[-1]["records_missing"]
    assert of_type(by_job(tmp_path, env={"CUDATRACE_IGNORE": "no-code-for-gpu"}), "cause") == []


def test_a_job_counts_once_however_many_ranks_and_folders_it_has(tmp_path):
    sites = [Site(tmp_path / host) for host in "ab"]
    for rank in range(6):
        sites[rank % 2].process(1, "ab"[rank % 2], lacks_code, rank)
    for job in (2, 3):
        sites[0].process(job, "a", faults_on(0))
    causes = of_type(by_job(*(site.folder for site in sites)), "cause")
    assert [(c["id"], c["jobs"]) for c in causes] == [("kernel-fault", 2), ("no-code-for-gpu", 1)]


def test_processes_outside_any_job_are_shown_but_are_no_job(tmp_path):
    site = Site(tmp_path)
    site.process(1, "a")
    site.process(None, "login", lacks_code)
    result = text("--by", "job", tmp_path)
    assert result.stdout.startswith("cudatrace: 1 job: 2 processes on 2 hosts\n     1  healthy\n")
    assert result.returncode == 1 and "1 process outside any job" in result.stdout


def test_a_bundle_without_job_ids_is_one_job(tmp_path):
    Site(tmp_path).process(1, "a")
    assert outcomes(by_job(FIXTURE, tmp_path)) == {"1": "healthy", str(FIXTURE): "failed"}
    assert report("--since", "1990-01-01", FIXTURE).findings == report(FIXTURE).findings


def test_since_takes_a_job_whole_or_not_at_all(tmp_path):
    site, now = Site(tmp_path), time.time()
    site.process(1, "a", faults_on(0), time=now - 9 * DAY)
    site.process(2, "a", lacks_code, time=now - 8 * DAY)
    site.process(2, "b", healthy, rank=1, time=now - 6 * DAY)
    site.process(None, "c", faults_on(0), time=now - 9 * DAY)
    site.process(None, "c", healthy, time=now - DAY)
    assert outcomes(by_job("--since", "7d", tmp_path)) == {"2": "failed"}
    alone = report("--since", "7d", tmp_path)
    alone.only_finding("no-code-for-gpu")
    assert alone.records[-1]["processes"] == 3
    for flags in ([], ["--by", "job"]):
        nothing = text(*flags, "--since", "1h", tmp_path)
        assert nothing.returncode == 0 and " recorded since " in nothing.stdout


def since(tmp_path, value):
    Site(tmp_path).process(1, "a")
    result = by_job("--since", value, tmp_path, env={"TZ": "CET-1"})
    return datetime.fromisoformat(result.records[-1]["since"]).timestamp()


@pytest.mark.parametrize(
    "value", ["7d", "7D", " 7 days", "7days ago", "1 Week", "168h", "6.5d 12h", "6d24h", "10080min"]
)
def test_a_span_as_people_type_it(tmp_path, value):
    before = int(time.time())
    assert before <= since(tmp_path, value) + 7 * DAY <= time.time()


@pytest.mark.parametrize(
    "value",
    [
        "2025-01-31",
        "2025/1/31",
        "2025-01-31 00:00",
        "2025-01-30T23:00:00.000Z",
        "2025-01-30 23:00 UTC",
        "2025-01-30T18:00:00-05:00",
    ],
)
def test_a_date_is_local_unless_it_names_a_zone(tmp_path, value):
    assert since(tmp_path, value) == datetime.fromisoformat("2025-01-30T23:00Z").timestamp()


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        *((f"--since={v}", "expected a span such as 7d") for v in ["7", "d", "-7d", "7x", "nand"]),
        *((f"--since={v}", "or a date such as") for v in ["2025-02-30", "01/02/03", "2025-01-31x"]),
        ("--since=2999-01-01", "is in the future"),
        ("--since= ", "the value is empty"),
        ("--by=host", "expected job"),
        ("--job=47", "there is no record of job 47"),
    ],
)
def test_bad_input_gets_a_clear_error(tmp_path, flag, message):
    Site(tmp_path).process(4711, "a")
    result = text(flag, tmp_path)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_a_bad_host_is_named_with_fishers_p(tmp_path):
    site = Site(tmp_path)
    for job in range(40):
        host = "abcd"[job % 4]
        site.process(job + 1, host, faults_on(job // 4 % 4) if host == "c" else healthy)
    [outlier] = of_type(by_job(tmp_path), "outlier")
    assert (outlier["host"], outlier["failed"], outlier["cause"]) == ("c", 10, "kernel-fault")
    places_and_tests = 4 * 5 * 2
    assert outlier["p"] == pytest.approx(places_and_tests / math.comb(40, 10))
    line = "10 of its 10 jobs failed on it (100%, against 0% on the other hosts)"
    assert line in text("--by", "job", tmp_path).stdout


def test_a_bad_gpu_is_named(tmp_path):
    site = Site(tmp_path)
    for job in range(40):
        site.process(job + 1, "abcd"[job % 4], faults_on(2) if job % 4 == 1 else healthy)
    assert [place for place in outliers(site) if place[1]] == [("b", "GPU-b-2")]


def test_the_host_that_always_fails_within_jobs_that_use_every_host(tmp_path):
    site = Site(tmp_path)
    for job in range(1, 9):
        for rank, host in enumerate("abcd"):
            site.process(job, host, lacks_code if host == "d" else healthy, rank)
    assert outliers(site) == [("d", None)]


def test_the_host_on_which_an_arrays_tasks_fail(tmp_path):
    site = Site(tmp_path)
    for task in range(40):
        site.process(f"9_{task}", "abcd"[task % 4], healthy if task % 4 else lacks_code)
    assert ("a", None) in outliers(site) and {host for host, _ in outliers(site)} == {"a"}


def test_bad_luck_is_not_reported(tmp_path):
    site, dice = Site(tmp_path), random.Random(1)
    for job in range(1, 201):
        fate = faults_on(0) if dice.random() < 0.2 else healthy
        site.process(job, f"node{dice.randrange(30)}", fate)
    site.process(201, "used-once", lacks_code)
    assert "No host or GPU fails more often than chance" in text("--by", "job", tmp_path).stdout


@pytest.mark.parametrize(("name", "program"), [("{}", "/home/a/broken"), ("99_{}", "/opt/app")])
def test_retries_and_a_broken_array_are_not_their_hosts_fault(tmp_path, name, program):
    site = Site(tmp_path)
    for job in range(1, 31):
        site.process(job, "abc"[job % 3], program="/opt/app")
        site.process(name.format(100 + job), "a", faults_on(0), program=program)
    assert outliers(site) == []


def test_users_text_stays_text(tmp_path):
    site = Site(tmp_path / "my records")
    job = '7"$(id)\x1b[2J<b>'
    site.process(job, "a", lacks_code, program='/opt/"job":"8"')
    page = tmp_path / "page.html"
    output = text("--by", "job", "--html", page, site.folder).stdout
    assert "\x1b" not in output + page.read_text() and "[2J<b>" not in page.read_text()
    command = output.splitlines()[-1].replace("cudatrace", shlex.quote(str(COMMAND)), 1)
    assert ids_in(run(["bash", "-c", command]).stdout) == ["no-code-for-gpu"]


def test_a_terminal_sees_the_progress(tmp_path):
    for number in range(1000):
        (tmp_path / f"a.{number}.jsonl").write_text('{"format":1,"type":"start","job":"1"}\n')
    shown = shown_on_terminal("report", "--by", "job", tmp_path)
    assert "reading the jobs: 1000 of 1000 files" in shown and shown.endswith("\r\x1b[K")
