import json
import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from tapeout.flow_files import RUN, SLOW, gate_level, green, logs, metrics, write, zipped

from tecpatl.dataset.builds import kept_folder, read_builds
from tecpatl.errors import InputError
from tecpatl.tapeout.metrics import read_metrics
from tecpatl.tapeout.reports import failing_paths, read_checks


@pytest.fixture
def ingest(tecpatl):
    return lambda folder, status=0: tecpatl("tt", "ingest", folder, "--json", status=status)


@pytest.mark.parametrize(
    ("name", "flow", "area", "percent", "slack", "setup", "between_registers", "slew"),
    [
        ("alu-1x1-full-run", "3.0.3", 1057.26, 6.4, 6.022, 0, 0, 0),
        ("counter-1x1", "3.0.0", 1425.12, 8.6, 10.971, 0, 0, 0),
        ("vga-1x1-setup-miss", "3.0.0", 12731, 77.2, -1.334, 18, 0, 618),
        ("cpu-2x2-librelane2", "2.4.2", 56352.8, 77.7, 26.887, 0, 0, 125),
        ("game-3x2-setup-miss", "3.0.0.dev52", 57956.8, 52.3, -4.636, 270, 270, 2929),
        ("soc-6x2-setup-miss", "3.0.0", 113809, 50.4, -5.288, 71, 65, 2846),
    ],
)
def test_real_builds_give_their_published_figures(
    ingest, samples, name, flow, area, percent, slack, setup, between_registers, slew
):
    build = ingest(samples / name)
    assert (build["versions"]["librelane"], build["area_um2"]) == (flow, area)
    assert round(100 * build["utilisation"], 1) == percent
    assert round(build["setup_slack_ns"], 3) == slack
    counts = [build["violations"][key] for key in ("setup", "setup_between_registers", "slew")]
    assert counts == [setup, between_registers, slew]
    assert (len(build["corners"]), build["tiles"]) == (9, name.split("-")[1])
    assert (build["jobs"]["gds"], build["verdict"]) == ("success", "UNDECIDED")
    assert any("at the slow corner" in warning for warning in build["warnings"]) == (slack < 0)
    assert "/home/" not in json.dumps(build)


def test_a_real_failed_precheck(ingest, samples):
    build = ingest(samples / "precheck-failed", status=1)
    assert build["precheck"]["passed"] == 12
    assert list(build["precheck"]["failed"]) == ["KLayout Checks", "Pin check"]
    assert "/home/" not in json.dumps(build)


@pytest.mark.parametrize("cocotb", ["2.0.1", "2.1.0"])
def test_real_gate_level_results(samples, cocotb):
    good, bad = (
        read_checks(samples / "gate-level-results" / f"cocotb-{cocotb}-{end}.xml")
        for end in ("pass", "fail")
    )
    assert (good.passed, good.skipped, good.failed) == (2, 0, {})
    assert (bad.passed, bad.skipped) == (2, 1)
    assert list(bad.failed.values()) == [
        "count did not advance",
        "tb contains no child object named no_such_signal",
    ]


def test_a_real_violator_list(samples):
    text = (samples / "sta-excerpts" / "hold-violated.violator_list.rpt").read_text()
    (kind,) = failing_paths("corner", text)
    assert (kind.check, kind.start, kind.end) == ("hold", "rst_n", "registers")
    assert (kind.count, kind.slack_ns) == (text.count(" -> "), -0.216374)


def test_zips_and_folders_are_the_same_build_and_link_to_its_design(ingest, project, here, source):
    artifacts = green(slow=-1.4)
    artifacts["GDS_logs"] |= {f"src/{p.name}": p.read_bytes() for p in (project / "src").iterdir()}
    build = ingest(write(here / "folders", artifacts))
    assert (build["verdict"], build["design"]["verilog"]) == ("PASS", source)
    assert build["failing_paths"] == [
        {"check": "setup", "corner": SLOW, "start": "ui_in", "end": "registers"}
        | {"count": 19, "slack_ns": -1.4}
    ]
    zips = {f"{name}.zip": zipped(files) for name, files in artifacts.items()}
    assert ingest(write(here / "zips", zips)) == build
    assert len(list(Path("traces/tt_wrapper").glob("*.build.jsonl"))) == 1


def test_a_run_is_linked_only_to_the_bytes_that_it_built(ingest, project):
    write(project, logs())
    assert ingest(project)["design"]["task"] == "tt_wrapper"
    for path in (project / "runs").rglob("*"):
        os.utime(path, (0, 0))
    assert "emitted after this run" in ingest(project)["warnings"][0]
    shutil.rmtree("traces")
    (project / "src" / "project.v").write_text("module edited; endmodule")
    build = ingest(project)
    assert build["design"] is None
    assert "not the ones that were emitted" in build["warnings"][0]


def test_a_copy_with_no_sources_is_linked_through_its_commit(ingest, pushed, here):
    stamp = {"commit": pushed(), "workflow_url": "https://example.test/someone/chip/actions/runs/1"}
    files = {"stats/metrics.csv": metrics(), "commit_id.json": json.dumps(stamp)}
    build = ingest(write(here / "copy", files))
    assert (build["design"]["task"], build["repository"]) == ("tt_wrapper", "someone/chip")


def test_an_rtl_test_is_not_a_gate_level_one(ingest, here):
    artifacts = green()
    artifacts["test-results"] = artifacts.pop("gatelevel_test_results")
    build = ingest(write(here / "build", artifacts))
    assert (build["verdict"], build["reason"]) == ("UNDECIDED", "There is no result of gl_test.")


def test_a_missing_or_infinite_metric_is_unknown(ingest, here):
    text = metrics(magic__drc_error__count=None, timing__hold__ws="inf", timing__setup__ws="1e39")
    build = ingest(write(here / "build", {"stats/metrics.csv": text}))
    assert (build["violations"]["drc"], build["violations"]["lvs"]) == (None, 0)
    assert (build["hold_slack_ns"], build["setup_slack_ns"]) == (None, None)


def test_a_report_that_names_a_users_folder_is_kept_out_of_git(ingest, here):
    files = {f"{RUN}/error.log": "1 Lint errors found. See /home/someone/chip/lint.log"}
    assert ingest(write(here / "build", files), status=1)["reason"].endswith("See lint.log")
    (build,) = read_builds([Path("traces")], pytest.fail)
    assert (kept_folder(Path("traces"), build) / ".gitignore").read_text() == "/error.log\n"


def test_a_dry_run_writes_nothing(tecpatl, here):
    assert "500.5 µm²" in tecpatl("tt", "ingest", write(here / "build", green()), "--dry-run")
    assert not Path("traces").exists()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "There is no folder"),
        ({"test": gate_level()}, "holds no metrics.csv"),
        ({"a": logs(1), "b": logs(2)}, "the metrics of several builds"),
        ({"stats/metrics.csv": "Metric;Value\n"}, "does not begin `Metric,Value`"),
        ({"stats/metrics.csv": "Metric,Value\na,1,5\n"}, "line 2 is not a metric and one value"),
        (logs() | {"pdk.json": "{"}, "pdk.json: line 1 is not JSON"),
        ({"GDS_logs.zip": zipped(logs())[:-30]}, "GDS_logs.zip cannot be unpacked"),
        ({"GDS_logs.zip": zipped({"../../error.log": "x"})}, "outside the archive"),
        ({"GDS_logs.zip": zipped({"error.log": "x" * 9999})}, "unpacks to more than"),
    ],
)
def test_bad_input_is_named_and_nothing_is_recorded(tecpatl, here, monkeypatch, files, words):
    monkeypatch.setattr("tecpatl.tapeout.archives.MOST_BYTES", 9000)
    assert words in tecpatl("tt", "ingest", write(here / "build", files), status=2)
    assert not Path("traces").exists()


def test_metrics_survive_any_saving_and_a_cut_never_crashes(here):
    path, chance = here / "metrics.csv", random.Random(1)
    for _ in range(100):
        values = {f"m{n}": chance.uniform(-1, 1) * 10 ** chance.randint(-9, 9) for n in range(5)}
        rows = ["Metric,Value", *(f"{key},{value}" for key, value in values.items()), "", ""]
        data = (chance.choice(["", "\ufeff"]) + chance.choice(["\n", "\r\n"]).join(rows)).encode()
        path.write_bytes(data)
        assert read_metrics(path).values == values
        path.write_bytes(data[: chance.randrange(len(data))])
        try:
            assert read_metrics(path).values.keys() <= values.keys()
        except InputError as error:
            assert "metrics.csv" in str(error)


def test_every_violator_is_counted_once_under_its_kind():
    chance = random.Random(1)
    starts = [("in", "ui_in[3]", "ui_in"), ("in", "rst_n", "rst_n"), ("reg", "_1_/Q", "registers")]
    ends = [("out", "uo_out[0]", "uo_out"), ("reg", r"a.b\[1\]/D", "registers")]
    for _ in range(50):
        lines, counts = ["Violator List"], Counter()
        for _ in range(chance.randrange(20)):
            check, start, end = map(chance.choice, (["setup", "hold"], starts, ends))
            slack = -chance.uniform(0.001, 9)
            lines.append(f"[{check} {start[0]}-{end[0]}] {start[1]} -> {end[1]} : {slack:f}")
            counts[check, start[2], end[2]] += 1
        kinds = failing_paths("corner", chance.choice(["\n", "\r\n"]).join(lines))
        assert {(kind.check, kind.start, kind.end): kind.count for kind in kinds} == counts
