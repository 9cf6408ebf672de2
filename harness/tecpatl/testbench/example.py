"""Play the timing example of a spec, so that the table and the testbench cannot disagree."""

from pathlib import Path

from .bench import Bench, Harness
from .setting import parameter

_ANY = "-"


def read_example(spec: str) -> list[dict[str, int | None]]:
    """The rows of the table whose first heading is `cycle`, each as port name to value.

    A heading in backticks is a port. Its values are hexadecimal, or binary if the heading ends
    in `(binary)`; `-` reads as None. Other columns are remarks.
    """
    headings: list[str] = []
    rows: list[dict[str, int | None]] = []
    for line in map(str.strip, spec.splitlines()):
        cells = [cell.strip() for cell in line.removeprefix("|").removesuffix("|").split("|")]
        if not headings:
            headings = cells if "|" in line and cells[0] == "cycle" else []
        elif "|" not in line:
            break
        elif rows or line.strip("|-: \t"):  # all but the rule under the headings
            rows.append(_row(headings, cells))
    if not rows:
        raise ValueError("the spec has no table whose first heading is `cycle`")
    return rows


async def play_example(tb: Harness, bench: Bench, file: str) -> None:
    """Run one cycle for each row of the example in the spec.md beside `file`.

    The outputs are those before the edge that ends the cycle. An input of `-` is driven with
    ones, which shows more faults than zeros do. It is for the default parameters, and is left out
    at any other setting.
    """
    if any(parameter(n) != each["default"] for n, each in bench.task.get("parameters", {}).items()):
        return
    inputs = bench.task["inputs"]
    for row in read_example(Path(file).with_name("spec.md").read_text("utf-8-sig")):
        await tb.cycle(**{n: -1 if v is None else v for n, v in row.items() if n in inputs})
        tb.expect_before(**{n: v for n, v in row.items() if n not in inputs and v is not None})


def _row(headings: list[str], cells: list[str]) -> dict[str, int | None]:
    where = f"cycle {cells[0]} of the example"
    if len(cells) != len(headings):
        raise ValueError(f"{where} must have {len(headings)} cells")
    row: dict[str, int | None] = {}
    for heading, cell in zip(headings, cells, strict=True):
        if heading.startswith("`"):
            port = heading.split("`")[1]
            if port in row:
                raise ValueError(f"the example has two columns for {port}")
            base, name = (2, "binary") if heading.endswith("(binary)") else (16, "hexadecimal")
            try:
                row[port] = None if cell == _ANY else int(cell, base)
            except ValueError:
                raise ValueError(f"{where}: {port} must be {name} or -, not {cell!r}") from None
    return row
