"""A task's ports and clock domains, and a message for each way to get `clocks` wrong."""

import pytest
from small_designs import write_inverter

from tecpatl.errors import InputError
from tecpatl.tasks.interface import Domain, Reset
from tecpatl.tasks.task import read_task

INPUTS = {"a_clk": 1, "a_rst": 1, "a": 2, "y_clk": 1, "y_rst": 1}
CHECKER = {"checker.v": "// Loading a task does not parse it."}


def domain(reset, *ports):
    return {"reset": {"port": reset, "active": 1, "cycles": 2}, "ports": [*ports]}


CLOCKS = {"a_clk": domain("a_rst", "a"), "y_clk": domain("y_rst", "y")}


def test_each_port_belongs_to_one_domain(tmp_path):
    task = read_task(write_inverter(tmp_path, inputs=INPUTS, clocks=CLOCKS, files=CHECKER))
    assert (task.clock, task.reset, task.interface.clocks) == (None, None, ("a_clk", "y_clk"))
    assert task.interface.domain_of("y") == Domain("y_clk", Reset("y_rst", 1, 2), ("y",))
    assert task.interface.driven_inputs == {"a_rst": 1, "a": 2, "y_rst": 1}


def test_several_clocks_need_a_checker(tmp_path):
    with pytest.raises(InputError, match=r"clocks: several clocks need a checker\.v"):
        read_task(write_inverter(tmp_path, inputs=INPUTS, clocks=CLOCKS))


def test_one_entry_is_the_same_as_a_clock_and_a_reset(tmp_path):
    inputs, entry = {"clk": 1, "rst": 1, "a": 2}, domain("rst", "a", "y")
    new = read_task(write_inverter(tmp_path / "new", inputs=inputs, clocks={"clk": entry}))
    old = read_task(
        write_inverter(tmp_path / "old", inputs=inputs, clock="clk", reset=entry["reset"])
    )
    assert (new.clock, new.reset, new.interface) == (old.clock, old.reset, old.interface)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y_clk": domain("y_rst")}, "clocks: list 'y' under the `ports` of its clock"),
        ({"y_clk": domain("y_rst", "y", "a")}, "'a' is already under clocks.a_clk.ports"),
        ({"y_clk": domain("a_rst", "y")}, "'a_rst' is already under clocks.a_clk.reset.port"),
        ({"y_clk": domain("y_rst", "z")}, "clocks.y_clk.ports: 'z' is not a port"),
        ({"y": domain("y_rst")}, "clocks: 'y' is not a one-bit input"),
    ],
)
def test_a_wrong_domain_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_task(write_inverter(tmp_path, inputs=INPUTS, clocks=CLOCKS | change))
