"""The results of real GDS builds, which lie beside the traces of their task."""

from collections.abc import Iterable
from pathlib import Path

from tecpatl.dataset.reader import OnDamage, read_records, trace_files
from tecpatl.dataset.records import Build


def read_builds(places: Iterable[Path], on_damage: OnDamage) -> list[Build]:
    """Every build, oldest first. One that two machines both recorded counts once."""
    records = [
        record
        for path in trace_files(places)
        if path.name.endswith(".build.jsonl")
        for _, record in read_records(path, on_damage)
        if isinstance(record, Build)
    ]
    first: dict[str, Build] = {}
    for build in sorted(records, key=lambda build: build.time):
        first.setdefault(build.build_id, build)
    return list(first.values())
