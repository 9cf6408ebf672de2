"""Record a build from its artifacts, or from a run folder, on disk."""

import re
from pathlib import Path

from tecpatl.dataset.builds import UNLINKED, builds_of
from tecpatl.dataset.reader import OnDamage
from tecpatl.dataset.records import Build
from tecpatl.errors import InputError
from tecpatl.tapeout.artifacts import find_files
from tecpatl.tapeout.project import Manifest, holds_its_design, read_json
from tecpatl.tapeout.pushes import read_pushes
from tecpatl.tapeout.record import Files, build_id, checksums, describe, keep, read_object, store
from tecpatl.tapeout.reports import read_checks, read_report
from tecpatl.tapeout.verdict import FAILURE, SUCCESS, UNKNOWN
from tecpatl.tools.process import scratch_folder

_EVIDENCE = {"metrics.csv", "error.log", "precheck.xml", "gate-level.xml"}
_RUN_URL = re.compile(r"https://[\w.-]+/([\w-]+/[\w.-]+)/actions/runs/\d+")


def ingest(
    place: Path, traces: Path, on_damage: OnDamage, *, dry_run: bool = False
) -> tuple[Build, Path | None]:
    """The build, and its record's file. That is None for one that was already recorded."""
    with scratch_folder() as scratch:
        files = find_files(place, scratch)
        if not _EVIDENCE & files.keys():
            raise InputError(
                f"{place} holds no metrics.csv, error.log or results.xml of a build.\nName a "
                "folder of the gds workflow's artifacts, zipped or not, or the flow's runs/wokwi."
            )
        built = read_object(files.get("commit_id.json"))
        # Outside Actions, the commit is only what was checked out: it may not be what was built.
        run = _RUN_URL.fullmatch(str(built.get("workflow_url")))
        commit = str(built["commit"]) if run and "commit" in built else None
        project, warnings = _project(files, commit, traces)
        contents = {name: kept.sha256 for name, kept in checksums(files).items()}
        build = describe(
            files,
            build_id(contents, project and project.design.sources_sha256),
            _jobs(files),
            project,
            repository=run[1] if run else None,
            commit=commit,
            url=run[0] if run else None,
            warnings=warnings,
        )
        if dry_run:
            return build, None
        for known in builds_of(project.design.task if project else UNLINKED, traces, on_damage):
            if known.build_id == build.build_id:
                keep(known, files, traces)
                return known, None
        return build, store(build, files, traces)


def _project(
    files: Files, commit: str | None, traces: Path
) -> tuple[Manifest | None, tuple[str, ...]]:
    """Whose design was built, or a warning where the files mislead."""
    if (path := files.get("tecpatl.json")) is None:
        return next((p.project for p in read_pushes(traces) if p.commit == commit), None), ()
    manifest, folder = read_json(path, Manifest), path.parents[1]
    if not holds_its_design(folder, manifest):
        return None, ("The sources are not the ones that were emitted, so no design is linked.",)
    # Artifacts have no test/. A working folder does, and it can outlive its run.
    ran = min(files[name].stat().st_mtime for name in _EVIDENCE & files.keys())
    if (folder / "test").is_dir() and path.stat().st_mtime > ran:
        return None, ("The project was emitted after this run, so no design is linked.",)
    return manifest, ()


def _jobs(files: Files) -> dict[str, str]:
    """What each job would have concluded, as far as its files show."""
    # Tiny Tapeout's tools write commit_id.json only after a flow that ended well.
    stamp = files.get("commit_id.json") if "metrics.csv" in files else None
    errors = read_report(files.get("error.log")).strip()
    jobs = {"gds": SUCCESS if stamp else FAILURE if errors else UNKNOWN}
    for job, name in [("precheck", "precheck.xml"), ("gl_test", "gate-level.xml")]:
        jobs[job] = UNKNOWN
        if name in files and ((checks := read_checks(files[name])).failed or checks.passed):
            jobs[job] = FAILURE if checks.failed else SUCCESS
    return jobs
