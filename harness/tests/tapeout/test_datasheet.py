"""Datasheets, designs that have no task, and the top module's name."""

import random
import re
from pathlib import Path

import pytest
import yaml
from small_drafts import OPEN, lamp
from tapeout.flow_files import logs, write
from tapeout.test_makefile import make

from tecpatl.errors import InputError
from tecpatl.gates.tapeout.info import check_info, is_placeholder
from tecpatl.tapeout.datasheet import read_datasheet
from tecpatl.tapeout.emit import emit, unique_name
from tecpatl.tapeout.project import holds_its_design, read_manifest
from tecpatl.tasks.suite import load_task


def test_a_datasheet_gives_the_shuttle_its_fields():
    sheet = read_datasheet(OPEN)
    assert (sheet.title, sheet.tapeout["description"]) == ("Lamp", "A lamp with two buttons.")
    assert sheet.tapeout["pinout"] == {"ui[0]": "on", "ui[1]": "off", "uo[0]": "lamp"}
    assert (sheet.tapeout["clock_hz"], len(sheet.example)) == (1000, 3)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("A lamp with two buttons.\n\nClock: 1,000 Hz", "", "a sentence"),
        ("## How to test", "## Testing", "`## How to test`"),
        ("1,000 Hz", "1 kHz", "whole number of Hz"),
        ("Clock:", "Tiles: 3x3\nClock:", "must be one of 1x1"),
        ("uo[0]", "uo[7:0]", "each pin one row"),
        ("ui_in[1]", "ui[0]", "each pin one row"),
        ("| lamp |", "| <b>lamp |", "plain and short"),
        ("| 3 | 00", "| 30 | 00", "a row for each cycle"),
        ("| 02 |", "| 102 |", "fit 8 bits"),
        ("| 02 |", "| two |", "must be hexadecimal"),
        ("`ui_in`", "`rst_n`", "may have only"),
        ("`uo_out`", "lamp", "checks no output"),
        ("A lamp with two buttons.", "", "a sentence"),
        ("## Timing example", "## Timing examples", "goes in a section `## Timing example`"),
        ("Press the buttons.", "| cycle | `uo_out` |\n|-|-|\n| 1 | 01 |", "Only one table"),
        ("`ui_in`", "ui_in", "ui_in in backticks"),
        ("| 3 | 00", "\n| 3 | 00", "no empty line"),
        ("uo[0]", "uo0", "each pin one row"),
        ("## Pinout", "## How it works\n\nMore.\n\n## Pinout", "two sections"),
    ],
)
def test_what_is_wrong_with_a_datasheet_is_named(old, new, words):
    with pytest.raises(InputError, match=re.escape(words)):
        read_datasheet(OPEN.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Clock:", "**Clock:**"),
        ("Clock:", "- **Clock frequency**:"),
        ("Clock:", "clock:"),
        (" ", "\N{NO-BREAK SPACE}"),
        ("\n\nClock:", "\nClock:"),
        ("| uo[0] | lamp |", "  | **UO[0]** | **lamp** |\n| clk | the clock |"),
        ("| uo[0] |", "\n| Pin | Direction | Name |\n|---|---|---|\n| uo[0] | out |"),
    ],
)
def test_a_datasheet_may_be_typed_in_other_ways(old, new):
    assert read_datasheet(OPEN.replace(old, new)).tapeout == read_datasheet(OPEN).tapeout


def test_no_section_or_setting_is_lost():
    sheet = read_datasheet(f"{OPEN}\n## Size\n\n- Clock: the rising edge\n- **Tiles:** 1x2\n")
    assert (sheet.tapeout["tiles"], sheet.tapeout["clock_hz"]) == ("1x2", 1000)
    assert "### Size\n\n- Clock: the rising edge" in "\n".join(sheet.tapeout["how_it_works"])


@pytest.mark.parametrize("title", ["a" * 300, "灯", "`x`; $(y) ../.."])
def test_any_title_gives_a_legal_name(title):
    assert re.fullmatch(r"tt_um_[a-z0-9]\w{5,70}", unique_name("李", title, ""), re.A)


def test_a_build_is_of_the_design_only_while_its_wrapper_is_unedited(
    tecpatl, github, project, task
):
    def built():
        return tecpatl("tt", "ingest", project, "--dry-run", "--json")["design"]

    design = read_manifest(project).design
    emit(task, design, project, author="Our club", top="tt_um_ours")
    push = ("tt", "push", project, "--repository", "someone/chip")
    tecpatl(*push)
    assert "module tt_um_ours" in github.show("someone/chip", "src/top-module.v")
    write(project, logs())
    assert built()["verilog"] == design.verilog
    wrapper = project / "src" / "top-module.v"
    wrapper.write_text(wrapper.read_text().replace("(ui_in)", "(~ui_in)"))
    assert "is not what the gates passed" in tecpatl(*push, status=2)
    assert built() is None


def test_a_damaged_datasheet_is_read_or_refused():
    rng, refused = random.Random(1), 0
    for _ in range(1500):
        at = rng.randrange(len(OPEN))
        junk = rng.choice(["", "|", "\n", "#", "`", " ", "\n## ", "-", "9"])
        try:
            sheet = read_datasheet(OPEN[:at] + junk + OPEN[at + rng.randrange(12) :])
        except InputError:
            refused += 1
        else:
            assert sheet.title and sheet.tapeout["pinout"]
    assert 0 < refused < 1500


def test_the_scaffold_s_datasheet_is_not_shipped(tecpatl):
    tecpatl("new", "tt_die", "--tapeout")
    tapeout = load_task("tt_die").tapeout
    assert all(
        map(is_placeholder, (tapeout.description, tapeout.how_it_works, tapeout.how_to_test))
    )
    assert "`tecpatl new` wrote" in tecpatl("tt", "emit", "tt_die", "--reference", status=2)
    findings = check_info({"project": {"description": tapeout.description}}, Path())
    assert any("still the example's" in finding.message for finding in findings)


@pytest.mark.thorough
def test_a_design_with_no_task_is_emitted_under_a_unique_name(tecpatl):
    Path("lamp.md").write_bytes(b"\xef\xbb\xbf" + OPEN.replace("\n", "\r\n").encode())
    emit = ("tt", "emit", "--design", "lamp.v", "--datasheet", "lamp.md", "--out", "chip")
    Path("lamp.v").write_text(lamp("on && off", "tt_um_lamp"))
    assert "SIM_FAIL" in tecpatl(*emit, status=1)
    Path("lamp.v").write_text(source := lamp("(on || lamp) && !off", "tt_um_lamp"))
    tecpatl(*emit, "--top", "auto", "--author", "Our club")
    project = yaml.safe_load(Path("chip/info.yaml").read_text())["project"]
    assert re.fullmatch(r"tt_um_our_club_lamp_[0-9a-f]{6}", project["top_module"])
    assert Path("chip/src/project.v").read_text() == source
    assert holds_its_design(Path("chip"), read_manifest(Path("chip")))
    assert tecpatl("tt", "check", "chip", "--json")["top_module"] == project["top_module"]
    checks = make(Path("chip").resolve())
    assert (checks.passed, checks.failed) == (2, {})
