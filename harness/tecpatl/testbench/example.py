"""Play the timing example of a spec, so that the table and the testbench cannot disagree."""

from pathlib import Path

from .bench import Bench, Harness

_ANY = "-"


def read_example(spec: str) -> list[dict[str, int | None]]:
    """The rows of the table whose first heading is `cycle`, each as port name to value.

    A heading in backticks is a port. Its values are hexadecimal, or binary if the heading ends
    in `(binary)`; `-` reads as None. Other columns are remarks.
    """
    headings: list[str] = []
    rows: list[dict[str, int | None]] = []
    for line in spec.splitlines():
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if not headings:
            headings = cells if line.startswith("|") and cells[0] == "cycle" else []
        elif not line.startswith("|"):
            break
        elif cells[0].strip("-:"):
            if len(cells) != len(headings):
                raise ValueError(f"cycle {cells[0]} of the example must have {len(headings)} cells")
            rows.append(
                {
                    heading.split("`")[1]: _value(cell, heading)
                    for heading, cell in zip(headings, cells, strict=True)
                    if heading.startswith("`")
                }
            )
    if not rows:
        raise ValueError("the spec has no table whose first heading is `cycle`")
    return rows


async def play_example(tb: Harness, bench: Bench, file: str) -> None:
    """Run one cycle for each row of the example in the spec.md beside `file`.

    The outputs are those before the edge that ends the cycle. An input of `-` is driven with
    ones, which shows more faults than zeros do.
    """
    inputs = bench.task["inputs"]
    for row in read_example(Path(file).with_name("spec.md").read_text("utf-8-sig")):
        await tb.cycle(**{n: -1 if v is None else v for n, v in row.items() if n in inputs})
        tb.expect_before(**{n: v for n, v in row.items() if n not in inputs and v is not None})


def _value(cell: str, heading: str) -> int | None:
    return None if cell == _ANY else int(cell, 2 if heading.endswith("(binary)") else 16)
