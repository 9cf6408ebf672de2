import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from tt_designs import SMALL_LIBERTY, delay_line, design, hide_liberty, info, write_project

from tecpatl.cli import cli

SMALL = ("--liberty", str(SMALL_LIBERTY))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hide_liberty(monkeypatch, tmp_path)


def check(*arguments, **files):
    for name, text in files.items():
        Path(f"{name}.v").write_bytes(text if isinstance(text, bytes) else text.encode())
    return CliRunner().invoke(cli, ["tt", "check", *arguments, *(f"{name}.v" for name in files)])


def test_the_report():
    result = check(*SMALL, x=design("assign uo_out = {7'd0, !ena};"))
    lines = [line for line in result.output.splitlines() if not line.startswith("Liberty file")]
    assert result.exit_code == 0
    assert lines == [
        "tt_um_x",
        "  contract pass",
        "  area     pass",
        "  build    skipped    only a task's designs are linked to builds",
        "",
        "Mapped area    2.0 µm² in 1 cell, 0 of them flip-flops or latches",
        "Built area     an estimated 483 to 485 µm², of 16,493 in 1x1 tiles",
        "Longest path   1 cell, from ena to uo_out[0]",
        "",
        "PASS",
    ]


def test_json_is_alone_on_standard_output():
    result = check("--json", "--tiles", "1x2", *SMALL, x=delay_line(2))
    report = json.loads(result.stdout)
    (gate,) = report["gates"]
    assert (report["verdict"], report["label"], report["top_module"]) == ("PASS", None, "tt_um_x")
    assert (gate["name"], gate["status"], gate["tier"]) == ("tapeout", "pass", "area")
    assert (gate["area"]["mapped_um2"], gate["area"]["core_um2"]) == (320, 34_255)


def test_without_a_liberty_file_it_says_how_to_get_one():
    result = check(x=design())
    assert result.exit_code == 0
    assert "area     skipped    There is no SKY130 liberty file. Fetch it" in result.output


def test_a_rejection_shows_the_line_as_text():
    result = check(x=design("assign uo_out = ; // \x1b[2J"))
    assert result.exit_code == 1
    assert "x.v:2: error:" in result.output
    assert "    2 | assign uo_out = ; // \\x1b[2J" in result.output
    assert result.output.endswith("TT_FAIL (tt_contract)\n")


def test_no_verdict_is_status_3():
    result = check(x=design("sky130_fd_sc_hd__conb_1 tie[7:0] (.LO(uo_out));"))
    assert result.exit_code == 3
    assert result.output.endswith("UNDECIDED (unsupported_construct)\n")


def test_the_top_is_found_in_any_order_and_a_file_counts_once():
    inner = design(name="tt_um_inner")
    outer = design("tt_um_inner i (.*);", tied="")
    assert check("b.v", a=inner, b=outer).output.startswith("tt_um_x\n  contract pass")


@pytest.mark.parametrize("argument", ["p", "p/info.yaml"])
def test_a_project_brings_its_own_tiles(argument):
    write_project(Path("p"), document=info(tiles="3x2"))
    assert "in 3x2 tiles" in check(argument, *SMALL).output


def test_broken_yaml_is_a_rejection_with_its_line():
    (write_project(Path("p")) / "info.yaml").write_text("project:\n  title: a\n\tauthor: b\n")
    result = check("p")
    assert result.exit_code == 1
    assert "info.yaml:3: error: not valid YAML" in result.output


def test_line_endings_and_odd_names_change_nothing():
    crlf = {"my chip; #[1]": delay_line(1).replace("\n", "\r\n")}
    assert check(*SMALL, **crlf).output == check(*SMALL, x=delay_line(1)).output


@pytest.mark.parametrize(
    ("text", "cause"),
    [(f"\ufeff{design()}", "byte-order mark"), (design().replace("\n", "\r"), "not CR")],
    ids=["BOM", "CR"],
)
def test_a_file_that_the_flow_would_misread_has_its_cause_named(text, cause):
    result = check(x=text)
    assert result.exit_code == 1
    assert cause in result.output


@pytest.mark.parametrize(
    ("arguments", "files", "words"),
    [
        (["lost.v"], {}, "Cannot read lost.v"),
        (["."], {}, "Cannot read info.yaml"),
        (["."], {"x": design()}, "Give . alone"),
        ([], {"x": "// module tt_um_x"}, "There is no Verilog module in x.v."),
        ([], {"x": design().encode("utf-16")}, "is not UTF-8"),
        ([], {'a"b': design()}, "Yosys cannot open"),
        ([], {"x": design(), "y": design(name="tt_um_y")}, "could be tt_um_x or tt_um_y"),
        (["--tiles", "2x1"], {"x": design()}, "There is no size '2x1'. The sizes: 1x1, 1x2"),
        (["--liberty", "x.v"], {"x": design()}, "x.v is no liberty file"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, files, words):
    result = check(*arguments, **files)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr
