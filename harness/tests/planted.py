"""The baseline core, with text replaced."""

from dataclasses import replace
from pathlib import Path

from tecpatl.cpu.core import load_core

ROOT = Path(__file__).parents[2]
BASELINE = ROOT / "cores" / "baseline"


def planted(*edits, files=None):
    """Each edit has `file`, `old` and `new`. `files` are put in rtl/ first."""
    core = load_core(str(BASELINE))
    rtl = {**core.rtl, **{f"rtl/{name}": text for name, text in (files or {}).items()}}
    for edit in edits:
        file = f"rtl/{edit['file']}"
        assert rtl[file].count(edit["old"]) == 1, f"{file} must hold this once: {edit['old']}"
        rtl[file] = rtl[file].replace(edit["old"], edit["new"])
    return replace(core, rtl=rtl)


def edit(file, old, new):
    return {"file": file, "old": old, "new": new}
