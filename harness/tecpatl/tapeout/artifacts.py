"""Find a build's files: in its artifacts, zipped or not, or in a run folder of the flow."""

from collections.abc import Iterable
from pathlib import Path, PurePath

from tecpatl.errors import InputError
from tecpatl.tapeout.archives import unpack

NAMES = ("tt_submission", "GDS_logs", "gds_render", "precheck_reports", "gatelevel_test_results")
"""The artifacts of the template's `gds` workflow."""
JOB_LOGS = "job_logs"

# Other steps write reports of the same names, but only this one's are sign-off.
_SIGN_OFF = "*-openroad-stapostpnr"
_PLACES = {
    "metrics.csv": ("metrics.csv",),
    "synthesis-stats.txt": ("stats/synthesis-stats.txt", "*-yosys-synthesis/reports/stat.rpt"),
    "timing-summary.rpt": (f"{_SIGN_OFF}/summary.rpt",),
    "layout.gds": ("tt_submission/*.gds", "final/gds/*.gds", "tt_um_*/tt_um_*.gds"),
    "netlist.v": ("tt_submission/*.v", "final/pnl/*.v"),
    "render.png": ("gds_render.png",),
    "error.log": ("error.log",),
    "lint.log": ("*-verilator-lint/verilator-lint.log",),
    # The RTL test writes a results.xml too, which says nothing of the build.
    "gate-level.xml": ("gatelevel_test_results*/results.xml",),
    "precheck.xml": ("results.xml",),
    "pdk.json": ("pdk.json",),
    "commit_id.json": ("commit_id.json",),
    "resolved.json": ("resolved.json",),
    "config.json": ("src/config_merged.json",),
    "info.yaml": ("info.yaml",),
    "tecpatl.json": ("src/tecpatl.json",),
    **{f"{job}.log": (f"{JOB_LOGS}/{job}.log",) for job in ("gds", "precheck", "gl_test")},
}
_PER_CORNER = {"violators": "violator_list.rpt", "setup": "max.rpt", "hold": "min.rpt"}
_READ = [
    *(place for places in _PLACES.values() for place in places),
    *(f"{_SIGN_OFF}/*/{name}" for name in _PER_CORNER.values()),
    "src/*.v",
]


def find_files(place: Path, scratch: Path) -> dict[str, Path]:
    """Each file that is there, under our name for it. Zips are unpacked into `scratch`."""
    if not place.exists():
        raise InputError(f"There is no folder {place}.")
    place = place.resolve()
    for archive in sorted(place.glob("*.zip")) if place.is_dir() else [place]:
        unpack(archive, scratch / archive.stem, lambda path: _matches(path, _READ))
    found = [p for root in (place, scratch) for p in root.rglob("*") if not p.is_symlink()]
    paths = sorted(
        (path for path in found if _matches(path, _READ) and path.is_file()),
        key=lambda path: (len(path.parts), path),
    )
    files = {}
    for name, places in _PLACES.items():
        fitting = [path for path in paths if _matches(path, places)]
        if name == "precheck.xml":
            fitting = [path for path in fitting if b"Tiny Tapeout Prechecks" in path.read_bytes()]
        if name == "metrics.csv" and len({tuple(p.read_bytes().split()) for p in fitting}) > 1:
            raise InputError(f"{place} holds the metrics of several builds. Name one's folder.")
        if fitting:
            files[name] = fitting[0]
    for kind, report in _PER_CORNER.items():
        for path in paths:
            if path.match(f"{_SIGN_OFF}/*/{report}"):
                files.setdefault(f"{path.parent.name}.{kind}.rpt", path)
    return files


def _matches(path: PurePath, patterns: Iterable[str]) -> bool:
    return any(path.match(pattern) for pattern in patterns)
