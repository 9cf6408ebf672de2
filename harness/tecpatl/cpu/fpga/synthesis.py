"""Map a design to the GW2A's cells, and count them."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import msgspec

from tecpatl.cpu import toolchain
from tecpatl.cpu.fpga import ancestry
from tecpatl.cpu.store import digest, stored
from tecpatl.tools.eda import tool_versions

TEMPLATES = Path(__file__).with_name("templates")

CAPACITY = {"lut4": 20_736, "ff": 15_552, "lut_ram": 648, "block_ram": 46, "dsp": 96}
# A carry cell takes a LUT's place, and a LUT-RAM those of six. DSP is counted in 9-bit multipliers.
_USES = {
    **{f"LUT{inputs}": {"lut4": 1} for inputs in (1, 2, 3, 4)},
    "ALU": {"lut4": 1},
    **{f"DFF{kind}": {"ff": 1} for kind in ("", "E", "R", "RE", "S", "SE")},
    **{f"RAM16SDP{width}": {"lut_ram": 1, "lut4": 6} for width in (1, 2, 4)},
    **{kind: {"block_ram": 1} for kind in ("SP", "SPX9", "SDPB", "SDPX9B", "DPB", "DPX9B")},
    "MULT9X9": {"dsp": 1},
    "MULT18X18": {"dsp": 2},
    "MULT36X36": {"dsp": 8},
    **{kind: {} for kind in ("IBUF", "OBUF", "GND", "VCC")},
}


class SynthesisError(Exception):
    """Yosys refused the design, or met a limit."""


def synthesise(board: str, core: str | None = None, renaming: int = 0) -> Path:
    """The netlist of the module `board`, ready to route.

    `core` is RTLIL. `renaming` is a seed from which all its cells and signals get other names.
    """

    def fill(folder: Path) -> None:
        files = {"board.v": board, "core.il": ancestry.tagged(core or "")}
        values = {"has_core": core is not None, "renaming": renaming}
        result = toolchain.yosys(__package__, "synth.ys.j2", files, **values)
        if result.error:
            raise SynthesisError(result.error)
        netlist = json.loads(result.text("board.json"))
        module = netlist["modules"]["board"]
        module["cells"] = {n: c for n, c in module["cells"].items() if c["type"] != "$scopeinfo"}
        gates = json.loads(result.text("gates.json"))["modules"]["board"]
        sources = ancestry.ancestry_of(core or "", gates, module)
        (folder / "ancestry.json").write_bytes(msgspec.json.encode(sources))
        ancestry.untag(module)
        for cell in module["cells"].values():
            # Only LUT4 has delays in nextpnr, whose placer would take the others for free.
            if cell["type"] in ("LUT1", "LUT2", "LUT3"):
                rows = 1 << int(cell["type"][-1])
                cell["parameters"]["INIT"] = cell["parameters"]["INIT"][-rows:] * (16 // rows)
                cell["type"] = "LUT4"
        (folder / "board.json").write_text(json.dumps(netlist), "utf-8")

    files = (Path(__file__), Path(ancestry.__file__), TEMPLATES / "synth.ys.j2")
    recipe = [file.read_bytes() for file in files]
    key = digest(board, core or "", str(renaming), tool_versions()["yosys"], *recipe)
    return stored("netlists", key, fill) / "board.json"


def sources_of(netlist: Path) -> ancestry.Ancestry:
    stored_beside = netlist.with_name("ancestry.json").read_bytes()
    return msgspec.json.decode(stored_beside, type=ancestry.Ancestry)


def cells_of(netlist: Path) -> dict[str, int]:
    cells = json.loads(netlist.read_bytes())["modules"]["board"]["cells"]
    return dict(sorted(Counter(cell["type"] for cell in cells.values()).items()))


def area(cells: Mapping[str, int]) -> dict[str, int]:
    """A cell that is not known here is an error, so that none counts as nothing."""
    if unknown := cells.keys() - _USES.keys():
        raise SynthesisError(f"it needs a {min(unknown)}, which this judge cannot count or time")
    return {
        resource: sum(count * _USES[kind].get(resource, 0) for kind, count in cells.items())
        for resource in CAPACITY
    }
