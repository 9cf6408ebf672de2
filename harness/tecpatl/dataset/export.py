"""Write the traces out as a dataset: JSONL and Parquet, a data card, a manifest and checksums."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from tecpatl import __version__
from tecpatl.dataset.folder import regenerating
from tecpatl.dataset.pairs import Pairing
from tecpatl.dataset.provenance import may_be_from_altered_server
from tecpatl.dataset.rows import (
    TABLES,
    AttemptRow,
    PromptRow,
    repairs_a_reference_mismatch,
    rows,
)
from tecpatl.dataset.run import UNRECORDED, Run
from tecpatl.dataset.shards import Shards
from tecpatl.dataset.splits import SPLITS, TRAIN, family_of, split_by_name, splits
from tecpatl.dataset.summary import LeftOut, qualified, task_name
from tecpatl.errors import InputError
from tecpatl.tasks.native import OWN_SUITE
from tecpatl.tasks.task import Task
from tecpatl.templating import render

FORMAT_VERSION = 1

_OURS = [
    f"{table}/{split}.{end}" for table in TABLES for split in SPLITS for end in ("jsonl", "parquet")
]


def export(
    runs: Iterable[Run],
    tasks: Sequence[Task],
    folder: Path,
    *,
    version: str | None = None,
    include_scripted: bool = False,
    include_reference_mismatches: bool = False,
    include_reasoning: bool = False,
    exclude_altered_server: bool = False,
    held_out: Collection[str] | None = None,
    prompts: Iterable[PromptRow] = (),
) -> dict[str, Any]:
    """Returns the manifest. The same traces and tasks give the same bytes."""
    included = {
        "includes_scripted": include_scripted,
        "includes_reference_mismatches": include_reference_mismatches,
        "includes_reasoning": include_reasoning,
        "excludes_altered_server": exclude_altered_server,
    }
    with regenerating(folder, "export", _OURS) as draft:
        with closing(Shards(draft)) as shards:
            facts = _write_rows(runs, tasks, prompts, shards, held_out, **included)
        facts |= included
        if not facts["rows"].keys() - {"prompts"}:
            scripted = facts["left_out"][LeftOut.SCRIPTED]
            hint = (
                "--include-scripted takes the scripted ones."
                if scripted
                else "Make some with `tecpatl run`."
            )
            if facts["left_out"].get("altered_server"):
                hint = "--exclude-altered-server left out all that were chosen."
            raise InputError(f"There are no runs to export. {hint}")
        shards.write_parquet()
        texts = "".join(_checksums(draft, "*/*.jsonl"))
        digest = hashlib.sha256(texts.encode()).hexdigest()[:12]
        manifest = {
            "format_version": FORMAT_VERSION,
            "version": version or digest,
            "digest": digest,
            "tecpatl_version": __version__,
            **facts,
        }
        card = render(
            "tecpatl.dataset",
            "card.md.j2",
            own={*facts["suites"]} <= {OWN_SUITE, "generated"},
            **manifest,
        )
        (draft / "README.md").write_text(card, "utf-8")
        (draft / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
        (draft / "SHA256SUMS").write_text("".join(_checksums(draft, "**/*.*")), "utf-8")
    return manifest


def _write_rows(
    runs: Iterable[Run],
    tasks: Sequence[Task],
    prompts: Iterable[PromptRow],
    shards: Shards,
    held_out: Collection[str] | None,
    includes_scripted: bool,
    includes_reference_mismatches: bool,
    includes_reasoning: bool,
    excludes_altered_server: bool,
) -> dict[str, Any]:
    split_of, current = splits(tasks, held_out), {task.content_hash for task in tasks}
    may_be_held_out = set(split_of)
    unknown, suites = set(), set()
    models: Counter[str] = Counter()
    modes: Counter[str] = Counter()
    levels: Counter[str] = Counter()
    judges: Counter[str] = Counter()
    mismatches = altered = 0
    left_out = Counter[str]({LeftOut.SCRIPTED: 0})
    with closing(Pairing(includes_reasoning, includes_reference_mismatches)) as pairing:
        for run in runs:
            if run.head.scripted and not includes_scripted:
                left_out[LeftOut.SCRIPTED] += 1
                continue
            if may_be_from_altered_server(run):
                if excludes_altered_server:
                    left_out["altered_server"] += 1
                    continue
                altered += 1
            task = task_name(run)
            if run.head.kind == "core":
                split_of[task] = TRAIN  # cores share most of their text, so none can be held out
            elif task not in split_of:
                split_of[task] = split_by_name(task, held_out)
                unknown.add(task)
            suites.add(run.head.suite)
            models[run.head.model] += 1
            modes[run.head.mode] += 1
            doubtful = repairs_a_reference_mismatch(run)
            mismatches += doubtful
            lessons = includes_reference_mismatches or not doubtful
            is_current = run.head.task_hash in current
            for row in rows(
                run, task_is_current=is_current, lessons=lessons, reasoning=includes_reasoning
            ):
                if shards.add(row, split_of[task]) and isinstance(row, AttemptRow):
                    levels.update([row.assurance] if row.assurance else [])
                    judges[row.judge_digest or UNRECORDED] += 1
            pairing.add(run, task_is_current=is_current, repairs=lessons)
        names = may_be_held_out | unknown
        _require_tasks(held_out or (), names | {*map(family_of, names)})
        for pair in pairing.pairs():
            shards.add(pair, split_of[qualified(pair.suite, pair.task)])
    for prompt in prompts:
        suites.add(prompt.suite)
        shards.add(prompt, split_of[qualified(prompt.suite, prompt.task)])
    return {
        "rows": shards.sizes(),
        "splits": {s: sorted(task for task in split_of if split_of[task] == s) for s in SPLITS},
        "unknown_tasks": sorted(unknown),
        "suites": sorted(suites),
        "runs_by_model": dict(sorted(models.items())),
        "runs_by_mode": dict(sorted(modes.items())),
        "altered_server_runs": altered,
        "passes_by_assurance": dict(sorted(levels.items())),
        "attempts_by_judge": dict(sorted(judges.items())),
        "chosen_held_out": None if held_out is None else sorted(set(held_out)),
        "reference_mismatch_repairs": mismatches,
        "duplicates_dropped": shards.duplicates,
        "left_out": dict(left_out),
    }


def _require_tasks(names: Iterable[str], tasks: Collection[str]) -> None:
    """A misspelt name would leave the task that was meant in `train`."""
    known = sorted({*tasks, *(task.rpartition("/")[2] for task in tasks)})
    for name in names:
        if name not in known:
            nearest = ", ".join(get_close_matches(name, known, n=3, cutoff=0))
            raise InputError(f"There is no task {name!r} to hold out. The nearest: {nearest}.")


def _checksums(folder: Path, pattern: str) -> Iterable[str]:
    """In the form that `sha256sum --check` reads."""
    for path in sorted(folder.glob(pattern)):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        yield f"{digest}  {path.relative_to(folder).as_posix()}\n"
