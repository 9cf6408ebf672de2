"""Each gate, on each core in cores/. Try `pytest -m "cpu or cpu_full" -k "baseline and cosim"`."""

import json

import jsonschema
import msgspec
import pytest
from planted import ROOT

from tecpatl.cpu.core import load_core
from tecpatl.cpu.evaluation import schema
from tecpatl.cpu.judge import GATES, evaluate

CORES = pytest.mark.parametrize("name", sorted(p.parent.name for p in ROOT.glob("cores/*/rtl")))
SLOW = ("formal", "pnr")
MEASURES = {
    "synth": {"lut4", "ff", "lut_ram", "block_ram", "dsp"},
    "coremark": {"coremark_per_mhz", "cycles"},
    "pnr": {"fmax_mhz"},
}


@pytest.mark.parametrize(
    "gate",
    [pytest.param(g, marks=pytest.mark.cpu_full if g in SLOW else pytest.mark.cpu) for g in GATES],
)
@CORES
def test_gate(name, gate):
    core = load_core(str(ROOT / "cores" / name))
    result = evaluate(core, gates=[gate])
    assert result.verdict == "PASS", result.feedback
    measured = {k: v for k, v in msgspec.to_builtins(result.figures).items() if v is not None}
    assert measured.keys() == MEASURES.get(gate, set())
    if measured and core.settings.current is None:
        pytest.skip("it passes, but has no figures on record to compare")
    assert measured == {key: core.settings.current[key] for key in measured}


@CORES
def test_its_current_figures_are_those_of_its_recorded_result(name):
    core = load_core(str(ROOT / "cores" / name))
    if core.settings.current is None:
        pytest.skip("it has not been measured")
    result = json.loads((core.folder / "result.json").read_bytes())
    jsonschema.validate(result, schema())
    assert result["content_hash"] == core.content_hash, "measure it again: see docs/cores.md"
    assert (result["verdict"], result["complete"]) == ("PASS", True)
    assert result["figures"] == core.settings.current


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "docs/core-result.schema.json").read_bytes()) == schema()
