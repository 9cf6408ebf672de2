"""The commands in the guides. All are parsed, and those in a block marked `sh run` are run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import click
import pytest

from tecpatl.cli import cli

ROOT = Path(__file__).parents[2]
GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))


def blocks(page, kind):
    return re.findall(rf"^ *```{kind}\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    """The arguments of each `tecpatl` command, in a block or in a sentence."""
    script = "".join(blocks(page, "sh(?: run)?")).replace("\\\n", " ")
    quoted = re.findall(r"`(tecpatl [^`]+)`", page.read_text("utf-8"))
    for line in [*re.findall(r"^ *(tecpatl .*)", script, re.M), *quoted]:
        yield [*takewhile(lambda word: word not in (">", "|"), shlex.split(line, comments=True))][
            1:
        ]


def parse(arguments):
    command, context = cli, click.Context(cli)
    while isinstance(command, click.Group):
        name, command, arguments = command.resolve_command(context, arguments)
    command.make_context(name, arguments)


@pytest.mark.parametrize("page", [ROOT / "README.md", *GUIDES], ids=lambda page: page.name)
def test_the_command_line_takes_every_command(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("ws", "my-chip"):  # which earlier commands make
        Path(folder).mkdir()
    found = [*commands(page)]
    assert found
    for arguments in found:
        for name in filter(re.compile(r"\w+\.(v|md|jsonl|yml)").fullmatch, arguments):
            Path(name).touch()  # the reader's own file, which has to exist
        parse(arguments)


@pytest.mark.parametrize("line", ["swep", "core lop a", "sweep --sample 2", "stats -k x", "judge"])
def test_a_wrong_command_is_found(line):
    with pytest.raises(click.UsageError):
        parse(line.split())


@pytest.mark.thorough
@pytest.mark.parametrize(
    "guide", [guide for guide in GUIDES if blocks(guide, "sh run")], ids=lambda guide: guide.name
)
def test_the_cheap_commands_run_in_order(guide, tmp_path, pytestconfig):
    for folder in ("cores", "examples", "mutants", "records", "tasks", "traces"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    script = "".join(blocks(guide, "sh run"))
    if "tecpatl cost" in script and not (ROOT / pytestconfig.getini("liberty_source")).exists():
        pytest.skip("needs the liberty file")
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
