import hashlib
import json
import shutil
from pathlib import Path

import pytest
from tapeout import flow_files
from tapeout.flow_files import GDS, RUN, SLOW, gate_level, green, job_log, logs, precheck
from tapeout.stand_in import GREEN, git

from tecpatl.dataset.builds import kept_folder, read_builds

PULL = ("tt", "pull", "tt_wrapper")
STOPPED = {"gds": "failure", "precheck": "skipped", "gl_test": "skipped"}
TRACES = Path("traces")
LINT_LOG = """\
%Warning-UNUSEDSIGNAL: /home/runner/work/chip/src/project.v:2:9: Signal is not used: 'ena'
%Error-LATCH: /home/runner/work/chip/src/project.v:9:3: Latch inferred for signal 'q'
    9 |   a line of source
%Error: Exiting due to 1 error(s)
"""


def builds():
    return read_builds([TRACES], pytest.fail)


def test_from_push_to_record(tecpatl, github, project, source, here):
    github.run("0" * 40, {}, STOPPED)  # the template's own, at its creation
    commit = tecpatl("tt", "push", project, "--repository", "chip", "--json")["commit"]
    github.run(commit, green())
    github.run(commit, {}, {"test": "failure"}, workflow="test.yaml")
    github.run(commit, {}, STOPPED, event="pull_request")
    github.run(commit, {}, GREEN | {"gds": "cancelled"})
    assert "\nPASS\n" in tecpatl(*PULL)

    (build,) = builds()
    assert (build.design.verilog, build.commit, build.jobs) == (source, commit, GREEN)
    assert (build.area_um2, build.cells, build.utilisation) == (500.5, 250, 0.0303)
    assert (build.corners[SLOW].setup_slack_ns, build.failing_paths) == (3.0, ())
    assert (build.precheck.passed, build.gate_level.passed, build.warnings) == (2, 2, ())
    assert build.versions == {"librelane": "3.0.3", "pdk": "sky130A", "support_tools": "0123abcd"}
    assert github.stored_requests
    assert not any("Authorization" in request.headers for request in github.stored_requests)

    folder = kept_folder(TRACES, build)
    assert (folder / "layout.gds").read_bytes() == GDS
    for name, kept in build.files.items():
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == kept.sha256
    git(here, "init")
    committed = {Path(p).name for p in git(here, "ls-files", "-o", "--exclude-standard").split()}
    assert committed >= {"render.png", "netlist.v", "metrics.csv", "precheck.xml"}
    assert "layout.gds" not in committed


def test_pulling_again_fetches_only_lost_files_and_a_rerun_is_a_new_build(tecpatl, github, pushed):
    run = github.run(pushed(), green())
    first = tecpatl(*PULL, "--json")
    github.stored_requests.clear()
    assert tecpatl(*PULL, "--json") == first
    assert not github.stored_requests
    shutil.rmtree(folder := kept_folder(TRACES, builds()[0]))
    assert tecpatl(*PULL, "--json") == first
    assert (folder / "layout.gds").read_bytes() == GDS
    run.attempt = 2
    tecpatl(*PULL)
    assert len(builds()) == len(list(TRACES.rglob("*.jsonl"))) == 2


def test_a_green_build_that_misses_the_slow_corner_says_so(tecpatl, github, pushed, here):
    github.run(pushed(), green(slow=-1.4))
    output = tecpatl(*PULL, "--summary", "summary.md")
    for text in (output, (here / "summary.md").read_text()):
        assert "PASS, but it misses timing at the slow corner" in text
        assert "19 paths from ui_in to registers miss by up to 1.4 ns" in text


@pytest.mark.parametrize(
    ("jobs", "artifacts", "log", "label", "words"),
    [
        (STOPPED, {"GDS_logs": logs(-9, -1.4)}, "", "tt_timing", "1.4 ns at the typical corner"),
        (STOPPED, {"GDS_logs": logs(hold=-0.2)}, "", "tt_timing", "Hold timing is missed by 0.2"),
        (STOPPED, {"GDS_logs": logs(design__lvs_error__count=3)}, "", "tt_build", "LVS errors: 3"),
        (
            STOPPED,
            {"GDS_logs": {f"{RUN}/error.log": "[GPL-0301] Utilization 130 % exceeds 100%.\n"}},
            "",
            "tt_area",
            "Utilization 130 %",
        ),
        (
            STOPPED,
            {
                "GDS_logs": {
                    f"{RUN}/error.log": "1 Lint errors found.\n",
                    f"{RUN}/01-verilator-lint/verilator-lint.log": LINT_LOG,
                }
            },
            "",
            "tt_build",
            "1 Lint errors found.\nError-LATCH: project.v:9:3: Latch inferred for signal 'q'",
        ),
        (
            STOPPED,
            {},
            job_log("tt_tool.py", "x - project    - ERROR    - [000] port 'ena' missing"),
            "tt_contract",
            "port 'ena' missing",
        ),
        (
            GREEN | {"precheck": "failure"},
            green() | {"precheck_reports": precheck(failed={"Pins": "Bad /home/me/a.gds"})},
            "",
            "tt_build",
            "Precheck `Pins` failed: Bad a.gds",
        ),
        (
            GREEN | {"gl_test": "failure"},
            green() | {"gatelevel_test_results": gate_level(failed={"t": "uo_out is x\nmore"})},
            "",
            "tt_build",
            "Gate-level test `t` failed: uo_out is x",
        ),
    ],
)
def test_a_failed_build_is_recorded_with_its_reason(
    tecpatl, github, pushed, jobs, artifacts, log, label, words
):
    github.run(pushed(), artifacts, jobs, logs={"gds": log})
    tecpatl(*PULL, status=1)
    (build,) = builds()
    assert (build.verdict, build.label) == ("TT_FAIL", label)
    assert words in build.reason
    assert "source" not in build.reason.replace("sources", "")


@pytest.mark.parametrize(
    ("jobs", "artifacts", "words"),
    [
        (STOPPED, {}, "no report blames the design.\nConnection reset\nProcess completed"),
        (STOPPED, {"GDS_logs": {f"{RUN}/error.log": "No space left on device"}}, "No space left"),
        (STOPPED | {"gds": "cancelled"}, {}, "gds job ended as cancelled"),
        (GREEN | {"gl_test": "failure"}, {"GDS_logs": logs()}, "gl_test job ended as failure"),
        (GREEN | {"precheck": "timed_out"}, green(), "precheck job ended as timed_out"),
        ({"gds": "success"}, green(), "precheck job ended as absent"),
    ],
)
def test_a_failure_with_no_evidence_is_not_the_designs(
    tecpatl, github, pushed, jobs, artifacts, words
):
    github.run(pushed(), artifacts, jobs, logs={"gds": job_log("docker pull", "Connection reset")})
    build = tecpatl(*PULL, "--json", status=3)["build"]
    assert (build["verdict"], build["label"]) == ("ERROR", "harness_error")
    assert words in build["reason"]


def test_a_green_job_that_ran_no_test_is_no_pass(tecpatl, github, pushed):
    github.run(pushed(), green() | {"gatelevel_test_results": gate_level(passed=())})
    assert "The gl_test job ran no test.\nUNDECIDED" in tecpatl(*PULL, status=3)


def test_half_a_report_does_not_keep_a_build_from_its_record(tecpatl, github, pushed):
    artifacts = green() | {"gatelevel_test_results": {"results.xml": "<testsuites><test"}}
    github.run(pushed(), artifacts, GREEN | {"gl_test": "failure"})
    assert "results.xml is not whole XML" in tecpatl(*PULL, status=3)
    assert (kept_folder(TRACES, builds()[0]) / "layout.gds").exists()


def test_expired_figures_are_unknown(tecpatl, github, pushed):
    github.run(pushed(), green(), expired=("GDS_logs", "gds_render"))
    github.mishaps.append(("/zip", (410, {}, {"message": "Gone"})))  # since it was listed
    build = tecpatl(*PULL, "--json")["build"]
    assert (build["verdict"], build["area_um2"], build["corners"]) == ("PASS", None, {})
    assert set(build["violations"].values()) == {None}
    assert build["warnings"] == [
        "No timing figures were seen, so the slow corner may be missed.",
        "These artifacts had expired, so their figures are unknown: "
        "GDS_logs, tt_submission, gds_render.",
    ]


def test_it_waits_for_the_run_to_start_and_to_end(tecpatl, github, pushed, clock):
    commit = pushed()
    assert "No gds run has started" in tecpatl(*PULL, status=3)
    run = github.run(commit, green(), {"gds": None})
    assert "gds in_progress" in tecpatl(*PULL, "--wait", 1, "--json", status=3)["waiting"]
    assert (clock.waits, builds()) == ([30, 30], [])
    # `viewer` is not waited for.
    steps = iter([GREEN | {"gl_test": None}, GREEN | {"viewer": None}])
    clock.on_wait = lambda: run.jobs.update(next(steps))
    tecpatl(*PULL, "--wait", 60)
    assert len(clock.waits) == 4


def test_the_schedule_collects_what_is_finished_whatever_else_is_wrong(tecpatl, github, pushed):
    pushed("1" * 40, "someone/deleted", "2020-01-01T00:00:00Z")
    pushed("2" * 40, time="2020-01-02T00:00:00Z")
    github.run(pushed("3" * 40, time="2020-01-03T00:00:00Z"), {"GDS_logs": logs(hold=-1)}, STOPPED)
    running = github.run(pushed("4" * 40), green(), {"gds": None})
    gone, never, failed, waiting = tecpatl("tt", "pull", "--json", status=3)
    assert "GitHub answered 404" in gone["error"]
    assert f"delete tt_wrapper/pushes/{'1' * 12}.json" in gone["error"]
    assert "No gds run started within a day" in never["build"]["reason"]
    assert (failed["build"]["verdict"], waiting["build"]) == ("TT_FAIL", None)

    (TRACES / "tt_wrapper" / "pushes" / f"{'1' * 12}.json").unlink()
    running.jobs = GREEN
    assert [each["commit"] for each in tecpatl("tt", "pull", "--json")] == ["4" * 40]
    assert tecpatl("tt", "pull", "--json") == []


def test_with_nothing_pushed_no_token_is_needed(tecpatl):
    assert tecpatl("tt", "pull") == "No push is waiting for its build.\n"
    assert "no note of a push of tt_wrapper" in tecpatl(*PULL, status=2)


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        ((429, {"Retry-After": "7"}, {}), 7),
        ((403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "600"}, {}), 601),
        ((403, {}, {"message": "You have exceeded a secondary rate limit."}), 60),
        ((502, {}, b"<html>"), 2),
        ((200, {"Content-Length": "999"}, b"cut short"), 2),
    ],
)
def test_limits_and_outages_are_waited_out(tecpatl, github, pushed, clock, answer, wait):
    github.run(pushed(), green())
    github.mishaps.append(("/zip", answer))
    tecpatl(*PULL)
    assert clock.waits == [wait]


@pytest.mark.parametrize(
    ("mishaps", "words"),
    [
        ([(503, {}, b"")] * 5, "GitHub answered 503"),
        ([(429, {"Retry-After": "99999"}, {})], "Try again later."),
        ([(403, {}, {"message": "Resource not accessible"})], "has the permissions"),
        ([(200, {}, flow_files.zipped({}))], "arrived damaged"),
    ],
)
def test_a_pull_that_fails_records_nothing_and_can_be_repeated(
    tecpatl, github, pushed, mishaps, words
):
    github.run(pushed(), green())
    github.mishaps += [("/zip", answer) for answer in mishaps]
    assert words in tecpatl(*PULL, status=3)
    assert builds() == []
    tecpatl(*PULL)


def test_a_release_that_was_cut_short_is_finished(tecpatl, github, pushed):
    github.run(pushed(), green())
    github.mishaps += [("POST .*/assets", None), ("POST .*/assets", (403, {}, {}))]
    release = (*PULL, "--release", "someone/home", "--json")
    assert tecpatl(*release, status=3)["build"]["verdict"] == "PASS"
    (made,) = github.releases.values()
    made["assets"].append({"id": 999, "name": "netlist.v", "state": "starter"})
    assert tecpatl(*release)["release"] == made["html_url"]
    assets = {asset["name"]: github.blobs[asset["id"]] for asset in made["assets"]}
    assert list(assets) == ["layout.gds", "netlist.v", "render.png", "reports.zip"]
    assert assets["layout.gds"] == GDS


def test_a_logs_words_stay_text_in_the_summary(tecpatl, github, pushed, here):
    github.run(pushed(), {}, STOPPED, logs={"gds": job_log("make", "```", "<img src=x> \x07")})
    tecpatl(*PULL, "--summary", "summary.md", status=3)
    before, inside, after = (here / "summary.md").read_text().split("````")
    assert "<img src=x> \\x07" in inside
    assert "img" not in before + after


def test_githubs_own_example_answers_are_understood(tecpatl, github, pushed, samples):
    runs, jobs, artifacts = (
        json.loads((samples / "github-rest" / f"{name}.json").read_text())
        for name in ("workflow-runs", "jobs", "artifacts")
    )
    (run,) = runs["workflow_runs"]
    run |= {"path": run["path"].replace("build.yml", "gds.yaml"), "status": "completed"}
    jobs["jobs"][0]["name"] = "gds"
    artifacts["artifacts"][0] |= {"name": "GDS_logs", "expired": True}
    for end, answer in [("runs", runs), ("jobs", jobs), ("artifacts", artifacts)]:
        github.mishaps.append((f"/{end}$", (200, {}, answer)))
    pushed()
    build = tecpatl(*PULL, "--json", status=3)["build"]
    assert (build["url"], build["jobs"]["gds"]) == (run["html_url"], "success")
    assert build["warnings"][-1].endswith("unknown: GDS_logs.")
