"""Choose runs by what their first line says."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from tecpatl.dataset.outcome import task_name
from tecpatl.dataset.run import Run
from tecpatl.errors import InputError


@dataclass(frozen=True)
class Selection:
    """An empty field takes every value."""

    task: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    spec_level: tuple[str, ...] = ()
    task_hash: tuple[str, ...] = ()

    def of(self, runs: Iterable[Run]) -> Iterator[Run]:
        """The chosen runs. At their end, a value that no run has is an error, not an empty result."""
        wanted = {field: values for field, values in vars(self).items() if values}
        seen: dict[str, set[str]] = {field: set() for field in wanted}
        for run in runs:
            chosen = True
            for field, values in wanted.items():
                names = {getattr(run.head, field), *([task_name(run)] if field == "task" else [])}
                seen[field] |= names
                chosen &= not names.isdisjoint(values)
            if chosen:
                yield run
        for field, values in wanted.items():
            for value in values:
                if seen[field] and value not in seen[field]:
                    nearest = get_close_matches(value, sorted(seen[field]), n=5, cutoff=0)
                    raise InputError(
                        f"No run has the {field.replace('_', ' ')} {value!r}. "
                        f"The nearest in the traces: {', '.join(map(repr, nearest))}."
                    )
