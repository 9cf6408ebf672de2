"""An emitted project's test, run as Tiny Tapeout's workflows run it: by cocotb's makefiles."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest
from tapeout.flow_files import write

from tecpatl.tapeout.reports import read_checks
from tecpatl.tools.eda import toolchain

CELLS = "sky130A/libs.ref/sky130_fd_sc_hd/verilog"
LIBERTY = """
library(small) {
  cell(b) { area: 1; pin(A) { direction: input; } pin(Y) { direction: output; function: "A"; } }
  cell(i) { area: 1; pin(A) { direction: input; } pin(Y) { direction: output; function: "!A"; } }
  cell(n) {
    area: 1;
    pin(A) { direction: input; }
    pin(B) { direction: input; }
    pin(Y) { direction: output; function: "!(A&B)"; }
  }
  cell(flop) {
    area: 4;
    ff(IQ, IQN) { clocked_on: "C"; next_state: "D"; }
    pin(C) { direction: input; clock: true; }
    pin(D) { direction: input; }
    pin(Q) { direction: output; function: "IQ"; }
  }
}
"""
MAP = """
read_liberty -ignore_miss_func cells.lib; write_verilog -noattr models.v; design -reset
read_verilog ../src/project.v ../src/counter_4bit.v; synth -flatten -top tt_um_counter
dfflibmap -liberty cells.lib; abc -liberty cells.lib; opt_clean -purge
add -input VPWR 1; add -input VGND 1; write_verilog -noattr gate_level_netlist.v
"""


def make(project, *settings):
    folders = [Path(sys.executable).parent, toolchain().iverilog.parent, os.environ["PATH"]]
    env = {"PATH": os.pathsep.join(map(str, folders)), "PDK_ROOT": str(project / "pdk")}
    test = project / "test"
    done = subprocess.run(["make", *settings], cwd=test, env=env, capture_output=True, timeout=300)
    assert (test / "results.xml").exists(), done.stdout + done.stderr
    return read_checks(test / "results.xml")


def test_it_passes_on_the_rtl_with_the_helpers_that_it_carries(project, task):
    checks = make(project)
    assert (checks.passed, checks.failed) == (len(task.tests), {})
    assert (project / "test" / "tecpatl" / "testbench" / "__pycache__").is_dir()


def test_it_carries_the_spec_whose_example_it_plays(tecpatl, here):
    tecpatl("tt", "emit", "tt_pwm", "--reference")
    checks = make(here / "tt_projects" / "tt_pwm")
    assert checks.passed and not checks.failed


def test_it_fails_on_wrong_rtl(project, source):
    (project / "src" / "project.v").write_text(source.replace("ui_in[0]", "ui_in[0] & ena"))
    assert "ena_is_ignored" in make(project).failed


@pytest.mark.parametrize("library", ["ours", "sky130"])
def test_it_passes_on_a_mapped_netlist(project, task, request, library):
    liberty = LIBERTY
    if library == "sky130":
        (packed,) = (request.getfixturevalue("samples").parent / "sky130").glob("*.lib.gz")
        liberty = gzip.decompress(packed.read_bytes())
    test = write(project / "test", {"cells.lib": liberty, "map.ys": MAP})
    subprocess.run([toolchain().yosys, "-q", "map.ys"], cwd=test, check=True, capture_output=True)
    # As in the PDK's own models, only a flip-flop has a delay.
    models = (test / "models.v").read_text().replace(" <= ", " <= `UNIT_DELAY ")
    write(project / "pdk" / CELLS, {"primitives.v": "", "sky130_fd_sc_hd.v": models})
    (project / "src" / "project.v").unlink()
    checks = make(project, "GATES=yes")
    assert (checks.passed, checks.failed) == (len(task.tests), {})
