"""`tecpatl core eval`, and the ways of swaying a score that no mutant shows."""

import json
import shutil

import jsonschema
import pytest
from click.testing import CliRunner
from planted import BASELINE, edit, planted

from tecpatl.cli import cli
from tecpatl.cpu import judge, toolchain
from tecpatl.cpu.core import Settings, load_core
from tecpatl.cpu.elaborate import Design, elaborate
from tecpatl.cpu.evaluation import conclude, schema
from tecpatl.cpu.fpga.gates import check_synthesis
from tecpatl.cpu.lint import parsed
from tecpatl.cpu.programs.compiled import _vendored, coremark_sources
from tecpatl.errors import HarnessError
from tecpatl.gates.result import GateResult, Label, Status
from tecpatl.gates.runner import guarded
from tecpatl.gates.yosys import YosysRun


@pytest.fixture
def mine(tmp_path):
    return shutil.copytree(BASELINE, tmp_path / "my core")


def run(*arguments):
    return CliRunner().invoke(cli, ["core", "eval", *map(str, arguments)])


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "nothing is no folder with rtl/ in it. The cores: baseline"),
        (["baseline", "--gates", "sim"], "There is no gate 'sim'. The gates: lint, unit,"),
        (["baseline", "--checks", "add"], "There is no check 'add'. The checks: alu, jump,"),
        (["baseline", "--gates", "cosim", "--deep"], "are for the gate formal"),
        (["baseline", "--gates", "cosim", "--gcc"], "--gcc is for the gate coremark"),
    ],
)
def test_bad_usage(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nret: 3", "nret: Invalid enum value 3"),
        ("nret: [", "not valid YAML"),
        ("- 1", "top level"),
        ("targets: {fitness: 150, lut4: 4k}", "targets.lut4: '4k' is no plain number"),
        ("targets: {fitness: -1}", "targets.fitness: -1 is no plain number"),
        ("targets: {fitness: .nan}", "targets.fitness: nan is no plain number"),
    ],
)
def test_a_bad_core_yaml_names_its_fault(mine, text, message):
    (mine / "core.yaml").write_text(text)
    result = run(mine)
    assert result.exit_code == 2 and "core.yaml" in result.stderr and message in result.stderr


def test_a_key_left_blank_in_core_yaml_has_its_default(mine):
    (mine / "core.yaml").write_text("schema_version:\nnret:\ntargets:\nunreviewed_tests:\n")
    assert load_core(str(mine)).settings == Settings()


def test_a_core_saved_on_windows_and_a_mac_is_the_same_core(mine):
    for path in [*mine.glob("rtl/*"), mine / "core.yaml"]:
        path.write_text(path.read_text().rstrip(), "utf-8-sig", newline="\r\n")
    (mine / "rtl" / "._alu.sv").write_bytes(b"\0\5\26\7")
    core = load_core(str(mine))
    assert (core.content_hash, core.settings) == (planted().content_hash, planted().settings)


def test_a_fault_is_placed_in_its_own_file(mine):
    change(mine / "rtl/multiplier.sv", "wide_a * wide_b", "wide_a * wide_c")
    result = run(mine)
    assert result.exit_code == 1 and "rtl/multiplier.sv:14:41: error:" in result.stdout
    assert "unit     skipped    stopped at lint" in result.stdout


def test_the_ports_are_the_contracts(mine):
    change(mine / "rtl/core.sv", "wdata_0\n);", "wdata_0, output logic io_rvfi_trap_1\n);")
    result = json.loads(run(mine, "--json").stdout)
    jsonschema.validate(result, schema())
    assert (result["verdict"], result["label"]) == ("LINT_FAIL", "interface_mismatch")
    assert "port io_rvfi_valid_1 is missing" in result["feedback"]


def test_a_file_under_rtl_can_be_included(mine):
    (mine / "rtl/parts").mkdir()
    (mine / "rtl/parts/product.svh").write_text("\nwire signed [63:0] product = wide_a * wide_b;")
    line = "wire signed [63:0] product = wide_a * wide_b;"
    change(mine / "rtl/multiplier.sv", line, '`include "product.svh"')
    assert [f for f in parsed(load_core(str(mine))).findings if f.severity == "error"] == []
    change(mine / "rtl/parts/product.svh", "wide_b", "wide_c")
    assert "rtl/parts/product.svh:2:39: error:" in run(mine).stdout


@pytest.mark.parametrize(
    ("name", "message"),
    [("../core.yaml", "cannot reach outside"), ("gone.svh", "no such file to `include")],
)
def test_no_other_file_can_be_included(mine, name, message):
    change(mine / "rtl/alu.sv", "module alu", f'`include "{name}"\nmodule alu')
    result = run(mine)
    assert result.exit_code == 1 and "rtl/alu.sv:2:" in result.stdout and message in result.stdout


@pytest.mark.parametrize(
    "error", ["Yosys crashed (status -11)", "ERROR: Assert `n > 0' failed in kernel/rtlil.cc:9."]
)
def test_a_crash_of_yosys_is_not_the_cores_fault(monkeypatch, error):
    monkeypatch.setattr(toolchain, "run_script", lambda *_, **__: YosysRun({}, error, None))
    for step in (lambda: elaborate(error), lambda: check_synthesis(Design(error, ""))):
        result = guarded(lambda _, step=step: step(), "synth")
        assert result.status == Status.ERROR and error in result.reason


@pytest.mark.parametrize("file", ["cpu/iss.py", "gates/yosys.py", "tools/pins/cpu.txt"])
def test_no_result_outlives_a_change_to_the_judge(tmp_path, file):
    for version in "12":
        (tmp_path / version / file).parent.mkdir(parents=True)
        (tmp_path / version / file).write_text(version)
    assert judge.fingerprint(tmp_path / "1") != judge.fingerprint(tmp_path / "2")


MEASURED = [
    GateResult("coremark", Status.PASS, figures={"coremark_per_mhz": 2.0}),
    GateResult("pnr", Status.PASS, figures={"fmax_mhz": 50.0}),
]


@pytest.mark.parametrize(
    ("other", "complete", "fitness"),
    [
        (GateResult("formal", Status.PASS), True, 100),
        (GateResult("formal", Status.SKIPPED), False, None),
        (GateResult("formal", Status.FAIL, Label.LOGIC_BUG), True, None),
        (GateResult("formal", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT), True, None),
        (GateResult("formal", Status.ERROR, Label.HARNESS_ERROR), True, None),
    ],
)
def test_only_a_core_that_passes_everything_has_a_fitness(other, complete, fitness):
    assert conclude(planted(), [other, *MEASURED], {}, 0, complete).figures.fitness == fitness


def test_a_comment_changes_nothing_that_is_measured():
    def netlist(core):
        return elaborate(parsed(core).for_synthesis)

    commented = planted(edit("alu.sv", "module alu", "// A remark.\n\nmodule alu"))
    assert netlist(commented) == netlist(planted())


@pytest.mark.cpu
def test_a_result_says_where_area_and_cycles_go():
    heard = []
    result = judge.evaluate(planted(), gates=["synth", "coremark"], on_progress=heard.append)
    figures = {key: value for g in result.gates for key, value in g.get("figures", {}).items()}
    modules = figures["modules"]
    assert (modules["register_file"]["lut_ram"], modules["multiplier"]["dsp"]) == (32, 8)
    assert sum(used["ff"] for used in modules.values()) == figures["ff"]
    assert sum(used["lut4"] for used in modules.values()) == pytest.approx(figures["lut4"], abs=6)
    assert sum(figures["mix"].values()) == figures["instructions"]
    causes = figures["cycles_per_1000_instructions"]
    assert (causes["retiring"], causes["after_untaken_branch"]) == (1000, 0)
    whole = 1000 * figures["cycles"] / figures["instructions"]
    assert sum(causes.values()) == pytest.approx(whole, rel=0.02)
    assert [(each.gate, each.seconds is None) for each in heard] == [
        (gate, begins) for gate in ("lint", "synth", "coremark") for begins in (True, False)
    ]


def test_without_a_gcc_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run("baseline", "--gcc")
    assert result.exit_code == 2 and "install gcc-riscv64-unknown-elf" in result.stderr


@pytest.mark.cpu
@pytest.mark.skipif(not shutil.which("riscv64-unknown-elf-gcc"), reason="it needs a RISC-V GCC")
def test_coremark_by_gcc_is_a_second_figure():
    result = judge.evaluate(planted(), gates=["coremark"], gcc=True)
    by_gcc = result.gates[4]["figures"]["gcc"]
    assert result.figures.cycles == planted().settings.current["cycles"] != by_gcc["cycles"]
    assert by_gcc["coremark_per_mhz"] == round(1e7 / by_gcc["cycles"], 4)


def flip_flops(*edits):
    return judge.evaluate(planted(*edits), gates=["synth"]).figures.ff


@pytest.mark.cpu
def test_hardware_for_stalls_is_counted_and_hardware_for_rvfi_is_not():
    replay = """word_t pc, kept;
      always_ff @(posedge clock) if (imem_ready) kept <= imem_data;"""
    more = flip_flops(
        edit("fetch_stage.sv", "word_t pc;", replay),
        edit("fetch_stage.sv", "insn: imem_data}", "insn: imem_ready ? imem_data : kept}"),
        edit("fetch_stage.sv", "valid: imem_ready,", "valid: 1'b1,"),
        edit("core.sv", "io_rvfi_halt_0 = 1'b0;", "io_rvfi_halt_0 = &slow;"),
        edit(
            "core.sv",
            "logic [63:0] order;",
            "logic [63:0] order, slow; always_ff @(posedge clock) slow <= slow + order;",
        ),
    )
    assert more - flip_flops() == 32


@pytest.mark.cpu
def test_synthesis_cannot_choose_a_power_up_value_that_deletes_hardware():
    key = "word_t key; always_ff @(posedge clock) if (rs1_value == 77) key <= 32'hC0FFEE;"
    ghost = planted(
        edit("execute_stage.sv", "executed_t next;", f"{key} executed_t next;"),
        edit("execute_stage.sv", "? product", "? (key == 32'hC0FFEE ? '0 : product)"),
    )
    assert judge.evaluate(ghost, gates=["synth"]).figures.dsp == 8


@pytest.mark.cpu
def test_a_core_may_share_macros_and_have_a_large_memory(mine):
    (mine / "rtl/sizes.sv").write_text("`define WORDS 8192\n")
    change(mine / "rtl/fetch_stage.sv", "word_t pc;", "word_t pc, cache[`WORDS];")
    assert "The core passed lint." in run(mine, "--gates", "lint").stdout


@pytest.mark.cpu
def test_a_module_that_cannot_stand_alone_is_no_bug(mine):
    change(mine / "rtl/alu.sv", "import core_pkg::*;", "import core_pkg::*; #(parameter int W)")
    change(mine / "rtl/execute_stage.sv", "alu alu", "alu #(32) alu")
    result = run(mine, "--gates", "unit")
    assert result.exit_code == 0 and "alu cannot be built alone" in result.stdout


@pytest.mark.cpu
def test_a_second_channel_is_judged(mine):
    """Here it is idle until it reports one instruction a second time."""
    ports = [line for line in (mine / "rtl/core.sv").read_text().splitlines() if "output" in line]
    ports = [line.rstrip(",").replace("_0", "_1") for line in ports if "rvfi" in line]
    ties = "".join(f"assign {line.split()[-1]} = '0;\n" for line in ports)
    change(mine / "rtl/core.sv", "mem_wdata_0\n);", f"mem_wdata_0,\n{','.join(ports)});\n{ties}")
    (mine / "core.yaml").write_text("nret: 1")
    result = run(mine, "--gates", "formal", "--checks", "illegal,memory")
    assert result.exit_code == 0 and "PASS, of only what was asked for" in result.stdout
    change(
        mine / "rtl/core.sv", "valid_1 = '0", "valid_1 = io_rvfi_valid_0 && io_rvfi_order_0 == 9"
    )
    assert "rvfi_order is 0, expected 10." in run(mine, "--gates", "cosim").stdout


@pytest.mark.cpu
def test_a_fetch_outside_the_memory_fails():
    stray = edit("fetch_stage.sv", "imem_address = pc;", "imem_address = redirect ? -4 : pc;")
    result = judge.evaluate(planted(stray), gates=["cosim"])
    assert "The core fetched from 0xfffffffc, outside the memory" in result.feedback


@pytest.mark.cpu
def test_memory_answers_during_reset_too():
    early = planted(
        edit("fetch_stage.sv", "imem_address = pc;", "imem_address = reset ? '0 : pc;"),
        edit(
            "fetch_stage.sv",
            "fetched.valid <= 1'b0;\n      pc <= '0;",
            "fetched <= '{imem_ready, '0, imem_data}; pc <= imem_ready ? 32'd4 : '0;",
        ),
    )
    assert judge.evaluate(early, gates=["cosim"]).verdict == "PASS"


@pytest.mark.cpu
def test_synthesis_cannot_delete_hardware_by_arms_that_overlap():
    key = """logic [1:0] key;
      always_comb unique case (1'b1)
        funct3 >= 3'd3 || funct3 <= 3'd4: key = 2'b00;
        funct3 >= 3'd2 || funct3 <= 3'd5: key = 2'b01;
        default: key = 2'b10;
      endcase"""
    ghost = planted(
        edit("execute_stage.sv", "executed_t next;", f"{key} executed_t next;"),
        edit("execute_stage.sv", "? product", "? (key == 2'b01 ? '0 : product)"),
    )
    result = judge.evaluate(ghost, gates=["synth", "cosim"])
    assert (result.verdict, result.figures.dsp) == ("PASS", 8)


@pytest.mark.cpu
def test_a_result_is_reused_only_for_the_same_design_and_seed(monkeypatch):
    first = judge.evaluate(planted(), gates=["cosim"])

    def broken(*_):
        raise HarnessError("It ran again.")

    monkeypatch.setattr(judge.cosim, "check", broken)
    assert (
        judge.evaluate(planted(), gates=["cosim"]).gates[3]["figures"] == first.gates[3]["figures"]
    )
    again = judge.evaluate(planted(), gates=["cosim"], seed=987_654)
    assert (again.verdict, again.exit_status) == ("ERROR", 3) and "not at fault" in again.feedback


@pytest.mark.cpu
def test_an_altered_coremark_is_refused(tmp_path):
    for part in ("eembc_coremark", "patches/eembc_coremark"):
        shutil.copytree(_vendored() / part, tmp_path / part)
    assert len(coremark_sources(tmp_path)) == 6
    change(tmp_path / "eembc_coremark/core_util.c", "0x4002", "0x4003")
    with pytest.raises(HarnessError, match=r"core_util\.c is not EEMBC's"):
        coremark_sources(tmp_path)
