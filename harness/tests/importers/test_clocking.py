import pytest
from small_suites import top

from tecpatl.gates.yosys import elaborate
from tecpatl.importers.clocking import Clocking, find_clocking
from tecpatl.tasks.task import Reset
from tecpatl.tools.limits import Limits


@pytest.mark.parametrize(
    ("other", "body", "expected"),
    [
        ("reset", "always @* q = c & reset;", Clocking()),
        ("d", "always @* if (c) q = d;", Clocking(unclear="the reference has state, and no clock")),
        ("first", "always @(negedge c) q <= first;", Clocking("c")),
        ("burst", "wire k = c; always @(posedge k) q <= burst;", Clocking("c")),
        (
            "rst",
            "always @(posedge c, negedge rst) if (~rst) q <= 0; else q <= !q;",
            Clocking("c", Reset("rst", 0, 1), False),
        ),
        (
            "resetn",
            "always @(posedge c) if (resetn) q <= !q; else q <= 0;",
            Clocking("c", Reset("resetn", 0, 1), False),
        ),
        (
            "RST",
            "always @(posedge c) q <= RST ? 0 : !q;",
            Clocking("c", Reset("RST", 1, 1), False),
        ),
        (
            "k",
            "reg s; always @(posedge c) s <= !s; always @(posedge k) q <= s;",
            Clocking(unclear="the reference has the clocks c, k"),
        ),
    ],
)
def test_the_clock_comes_from_the_circuit_and_the_reset_from_its_use(other, body, expected):
    source = top(f"input c, input {other}, output reg q", body)
    design = elaborate(source, "TopModule", Limits())
    assert find_clocking(design, {"c": 1, other: 1}, source) == expected
