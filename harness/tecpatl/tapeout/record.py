"""Turn a build's files into its record, and keep the ones that matter: artifacts expire."""

import hashlib
import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import yaml

from tecpatl.dataset.builds import kept_folder, record_folder
from tecpatl.dataset.records import Build, KeptFile, now
from tecpatl.dataset.writer import write_addendum
from tecpatl.errors import InputError
from tecpatl.gates.result import Verdict
from tecpatl.tapeout.metrics import Metrics, read_metrics
from tecpatl.tapeout.project import Manifest
from tecpatl.tapeout.reports import failing_paths, lint_errors, read_checks, read_report
from tecpatl.tapeout.verdict import JOBS, conclude
from tecpatl.tasks.files import read_text

SMALL_BYTES = 256 << 10
_VIOLATORS = ".violators.rpt"
_ONLY_READ = ("resolved.json", "config.json", "info.yaml", "tecpatl.json")
_ALWAYS_LARGE = (".gds", ".setup.rpt", ".hold.rpt")
_A_USERS_FOLDER = re.compile(rb"/(?:home|Users)/(?!runner/)")

Files = Mapping[str, Path]


class _Settings(msgspec.Struct):
    CLOCK_PERIOD: float | None = None
    SYNTH_MUL_BOOTH: bool | None = None
    DESIGN_NAME: str | None = None


def build_id(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def describe(
    files: Files,
    identity: str,
    jobs: Mapping[str, str],
    project: Manifest | None,
    *,
    repository: str | None,
    commit: str | None,
    url: str | None,
    warnings: tuple[str, ...] = (),
) -> Build:
    """What the flow says it used comes before what `project` asked of it."""
    metrics = read_metrics(files["metrics.csv"]) if "metrics.csv" in files else Metrics()
    settings, info, overall = _settings(files, project), _info(files), metrics.corner()
    build = Build(
        schema_version=1,
        build_id=identity,
        time=now(),
        design=project.design if project else None,
        top_module=settings.DESIGN_NAME or info.get("top_module"),
        tiles=info.get("tiles", project.tiles if project else None),
        clock_period_ns=settings.CLOCK_PERIOD,
        booth=settings.SYNTH_MUL_BOOTH,
        repository=repository,
        commit=commit,
        url=url,
        jobs=dict(jobs),
        verdict=Verdict.UNDECIDED.value,
        label=None,
        reason=None,
        warnings=warnings,
        area_um2=metrics.amount("design__instance__area__stdcell"),
        cells=metrics.count("design__instance__count__stdcell"),
        utilisation=metrics.amount("design__instance__utilization"),
        setup_slack_ns=overall.setup_slack_ns,
        hold_slack_ns=overall.hold_slack_ns,
        corners=metrics.corners,
        failing_paths=tuple(
            kind
            for name, path in files.items()
            if name.endswith(_VIOLATORS)
            for kind in failing_paths(name.removesuffix(_VIOLATORS), read_report(path))
        ),
        violations=metrics.violations,
        precheck=read_checks(files["precheck.xml"]) if "precheck.xml" in files else None,
        gate_level=read_checks(files["gate-level.xml"]) if "gate-level.xml" in files else None,
        versions=_versions(files),
        files=checksums(files),
    )
    logs = {job: read_report(files.get(f"{job}.log")) for job in JOBS}
    errors = [read_report(files.get("error.log")), *lint_errors(read_report(files.get("lint.log")))]
    return conclude(build, "\n".join(errors), logs)


def checksums(files: Files) -> dict[str, KeptFile]:
    return {
        name: _checksum(path)
        for name, path in sorted(files.items())
        if name not in _ONLY_READ and path.stat().st_size
    }


def store(build: Build, files: Files, traces: Path) -> Path:
    """The record comes last, so that there is none whose files were not kept."""
    keep(build, files, traces)
    return write_addendum(record_folder(traces, build), "build", [build])


def keep(build: Build, files: Files, traces: Path) -> None:
    """Copy the files that the record lists, and have git ignore those not to be committed."""
    folder = kept_folder(traces, build)
    for name in lacking(build, traces):
        if name in files and _checksum(files[name]) == build.files[name]:
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files[name], folder / name)
    if build.files and folder.is_dir():
        ignored = [name for name in build.files if not _is_for_git(folder / name)]
        (folder / ".gitignore").write_text("".join(f"/{name}\n" for name in ignored), "utf-8")


def lacking(build: Build, traces: Path) -> list[str]:
    """The record's files that are not on this machine, or not whole."""
    folder = kept_folder(traces, build)
    return [
        name
        for name, kept in build.files.items()
        if not (folder / name).is_file() or _checksum(folder / name) != kept
    ]


def read_object(path: Path | None) -> dict[str, Any]:
    """One of the flow's JSON files. They can hold a bare `Infinity`, which `json` accepts."""
    try:
        value = json.loads(read_text(path)) if path else {}
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: line {error.lineno} is not JSON: {error.msg}.") from error
    return value if isinstance(value, dict) else {}


def _is_for_git(path: Path) -> bool:
    if path.name.endswith(_ALWAYS_LARGE) or not path.exists() or path.stat().st_size > SMALL_BYTES:
        return False
    return not _A_USERS_FOLDER.search(path.read_bytes())


def _checksum(path: Path) -> KeptFile:
    with path.open("rb") as file:
        return KeptFile(sha256=hashlib.file_digest(file, "sha256").hexdigest(), size=file.tell())


def _settings(files: Files, project: Manifest | None) -> _Settings:
    asked = project and _Settings(project.clock_period_ns, project.booth, project.top_module)
    used = read_object(files.get("config.json")) | read_object(files.get("resolved.json"))
    try:
        merged = msgspec.structs.asdict(asked or _Settings()) | used

        return msgspec.convert(merged, _Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The build's configuration cannot be read: {error}.") from error


def _info(files: Files) -> dict[str, str]:
    """An info.yaml that is broken is a reason for a build to fail, not for its record to."""
    try:
        project = yaml.safe_load(read_report(files.get("info.yaml")))["project"]
        return {key: value for key, value in project.items() if isinstance(value, str)}
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        return {}


def _versions(files: Files) -> dict[str, str]:
    pdk, tools = read_object(files.get("pdk.json")), read_object(files.get("commit_id.json"))
    # A build that failed has no pdk.json.
    meta = read_object(files.get("resolved.json")).get("meta", {})
    versions = {
        "librelane": pdk.get("FLOW_VERSION") or meta.get("librelane_version"),
        "pdk": pdk.get("PDK"),
        "pdk_commit": pdk.get("PDK_VERSION"),
        "support_tools": str(tools.get("app", "")).rpartition(" ")[2],
    }
    return {name: str(version) for name, version in versions.items() if version}
