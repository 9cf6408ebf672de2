import pytest
from small_designs import counter
from small_proofs import counter_task

from tecpatl.gates.formal import gate
from tecpatl.gates.job import Job
from tecpatl.mutation import strength
from tecpatl.mutation.mutants import Mutant
from tecpatl.tools.limits import Limits

PORTS = "input clk, input rst, input en, output [3:0] count"
# It counts, and keeps each count in a new word of a memory.
LOGS = counter(
    """
    reg [3:0] log[0:4095];
    reg [11:0] newest;
    wire [11:0] place = rst ? 12'd0 : newest + 12'd1;
    wire [3:0] word = rst ? 4'd0 : count + en;
    assign count = log[newest];
    always @(posedge clk) log[place] <= word;
    always @(posedge clk) newest <= place;
    """,
    ports=PORTS,
)


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return counter_task(tmp_path_factory.mktemp("logs"), LOGS)


def edited(old, new):
    assert old in LOGS
    return LOGS.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("newest + 12'd1", "newest - 12'hFFF", "pass"),
        ("count + en", "en ? count + 4'd1 : count", "pass"),
        ("count + en", "count + (en && newest != 4000)", "undecided"),
        ("count + en", "newest == 4000 ? 4'bx : count + en", "undecided"),
        ("log[place] <=", "log[place[10:0]] <=", "undecided"),
        ("log[place] <=", "if (place != 4000) log[place] <=", "undecided"),
        ("log[newest]", "log[newest[10:0]]", "undecided"),
        ("log[newest]", "log[newest] ^ &newest", "undecided"),
        ("newest <= place", "newest <= place[10:0]", "undecided"),
        ("0:4095", "0:4094", "undecided"),
        ("posedge clk) log", "negedge clk) log", "undecided"),
        ("posedge clk) newest", "negedge clk) newest", "undecided"),
    ],
)
def test_only_an_edit_that_takes_the_same_steps_is_proven(task, old, new, status):
    job = Job(task, edited(old, new), "full", Limits())
    assert gate.check_edit(job, only_if_provable=True).status == status


@pytest.mark.thorough
def test_an_excuse_hides_no_fault_that_the_netlist_shows(task, monkeypatch):
    unknown = "reg [3:0] word; reg unset; always @* if (unset) word = 7; else word ="
    mutants = [
        Mutant(
            "masked",
            "operator",
            1,
            edited("wire [3:0] word =", unknown).replace(
                "reg unset;", "reg unset; always @(posedge clk) unset <= !unset;"
            ),
        ),
        Mutant("strides", "operator", 1, edited("newest + 12'd1", "newest + 12'd3")),
    ]
    monkeypatch.setattr(strength, "generate", lambda *_: mutants)
    monkeypatch.setattr(
        strength, "undecided_mutants", lambda _: {"masked": "No.", "strides": "Yes."}
    )
    masked, strides = strength.measure(task).trials
    assert (masked.fate, masked.reason) == ("killed", "as a netlist")
    assert (strides.fate, strides.excuse) == ("undecided", "Yes.")
