"""Number the runs that are started one at a time, so that each gets a seed of its own."""

from pathlib import Path

from tecpatl.dataset.reader import read_runs


def next_sample(traces: Path, task: str, model: str, spec_level: str) -> int:
    folder = traces / task
    heads = (run.head for run in read_runs([folder] if folder.is_dir() else [], lambda _: None))
    wanted = (None, model, spec_level)
    taken = [h.sample for h in heads if (h.sweep_id, h.model, h.spec_level) == wanted]
    return max(taken, default=-1) + 1
