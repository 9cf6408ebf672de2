import re
from collections import Counter
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path

import click
import pytest
from made_traces import tecpatl
from markdown_it import MarkdownIt

from tecpatl.dataset.reader import read_runs

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_readmes_transcript_is_cut_from_a_committed_run():
    pattern = r"`tecpatl show (\w+)`:\n\n```console\n(.*?)\n```"
    run, transcript = re.search(pattern, PAGES[0].read_text("utf-8"), re.DOTALL).groups()
    output = tecpatl("show", run, "--traces", ROOT / "traces").stdout
    shown = iter(click.unstyle(output).splitlines())  # each line must follow the one before
    assert [line for line in transcript.splitlines() if line not in shown] == []


def test_the_table_of_first_runs_accounts_for_every_trace_of_the_study():
    page = (ROOT / "docs" / "first-run.md").read_text("utf-8")
    shown = re.findall(r"^\| (\d+) \| `(\w+)` \| (\d+) \| (\d+) \| (\d+) \| (\d+) \|", page, re.M)
    runs = read_runs([ROOT / "studies" / "first-run"], pytest.fail)
    rows = []
    for first, start in groupby(
        sorted(runs, key=lambda run: run.head.sample), lambda run: run.head.sample // 10 * 10
    ):
        made = list(start)
        attempts = [attempt for run in made for attempt in run.attempts]
        prompts = sum(attempt.prompt_tokens for attempt in attempts)
        replies = sum(attempt.completion_tokens for attempt in attempts)
        row = first, made[-1].verdict, len(made), len(attempts), prompts, replies
        rows.append(tuple(map(str, row)))
    assert (shown, len(rows)) == (rows, 10)


@cache
def blocks(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them of the headings."""
    titles = [
        "".join(part.content for part in title.children)
        for opening, title in pairwise(blocks(page))
        if opening.type == "heading_open"
    ]
    slugs = Counter(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)
    return {f"{slug}-{n}" if n else slug for slug, times in slugs.items() for n in range(times)}


def broken_links(page):
    parts = [part for block in blocks(page) for part in block.children or ()]
    links = filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts))
    for link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        lands = target.exists() and (not anchor or anchor in anchors(target))
        if not (lands or link.startswith("https://")):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_lands(page):
    assert [*broken_links(page)] == []


def test_a_link_that_does_not_land_is_found(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "# A `b.c`\n\n```\n# d\n```\n\n[1](#a-bc) [2](a.md#d) [3](b.md) ![4](c.png)\n"
    )
    assert [*broken_links(page)] == ["a.md#d", "b.md", "c.png"]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [p.name for p in PAGES[1:] if f"({p.relative_to(ROOT).as_posix()}" not in readme] == []
