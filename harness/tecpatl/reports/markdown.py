"""Tables in GitHub's Markdown. Names go in code spans, where nothing is markup."""

import re

from tecpatl.inert import inert
from tecpatl.reports.table import Cell, Name, Table, text

_PLAIN_ADDRESS = re.compile(r"https://[\w./-]+", re.ASCII)


def safe_url(name: Name) -> str | None:
    return name.url if name.url and _PLAIN_ADDRESS.fullmatch(name.url) else None


def markdown(table: Table) -> str:
    """The table and its notes, without its title."""
    rules = [":--" if names else "--:" for names in table.holds_names]
    cells = [[markdown_cell(cell).replace("|", r"\|") for cell in row] for row in table.rows]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [table.columns, rules, *cells])
    notes = ["".join(map(markdown_cell, sentence)) for sentence in table.sentences]
    return "\n\n".join([grid if table.rows else table.empty, *notes])


def markdown_cell(cell: Cell) -> str:
    if not isinstance(cell, Name):
        return text(cell).replace("<", "&lt;")
    # A backslash would undo the escape of a bar that follows it, and the bar would end the cell.
    shown = " ".join(inert(cell.text).replace("\\|", r"\x5c|").split()) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    span = f"{fence} {shown} {fence}" if "`" in shown else f"`{shown}`"
    return f"[{span}]({cell.url})" if safe_url(cell) else span
