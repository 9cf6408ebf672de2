import re
from pathlib import Path

import click
import pytest
from made_traces import tecpatl

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_transcript_is_cut_from_a_committed_run():
    pattern = r"`tecpatl show (\w+)`:\n\n```console\n(.*?)\n```"
    run, transcript = re.search(pattern, PAGES[0].read_text("utf-8"), re.DOTALL).groups()
    output = tecpatl("show", run, "--traces", ROOT / "traces").stdout
    shown = iter(click.unstyle(output).splitlines())  # each line must follow the one before
    assert [line for line in transcript.splitlines() if line not in shown] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
