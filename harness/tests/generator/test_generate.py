import json
import re
from collections import Counter
from pathlib import Path

import pytest
from made_traces import tecpatl as run
from scripts_of_replies import script

import tecpatl
from tecpatl.dataset.splits import split_by_name
from tecpatl.errors import InputError
from tecpatl.gates.slang.client import parse_trusted
from tecpatl.generator.families import LEVELS, draw, family_names
from tecpatl.generator.generate import Name, choose, write_task
from tecpatl.harvest.collect import collect
from tecpatl.reference_only.make import make_task
from tecpatl.tasks.task import read_task
from tecpatl.testbench.example import read_example
from tecpatl.tools.limits import Limits


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("family", family_names())
def test_every_draw_is_legal_and_its_spec_speaks_of_its_own_ports_alone(family):
    for level in LEVELS:
        for key in "abcd":
            drawn = draw(family, level, key)
            findings = parse_trusted(drawn.reference, family, Limits()).findings
            assert [f.message for f in findings if f.severity == "error"] == []
            text = drawn.spec.partition(" |\n\n")[2]
            ports = {port.name for port in drawn.ports}
            named = set(re.findall(r"`([a-z_]\w*)`", text)) - {"rst", "rst_n"}
            assert {p.name for p in drawn.ports if p.direction == "output"} <= named <= ports
            assert "None" not in drawn.spec + drawn.reference


@pytest.mark.thorough
def test_a_seed_reaches_five_thousand_behaviours():
    names = choose(5000, "many")
    assert len({name.draw().behaviour for name in names}) == 5000
    assert min(Counter(name.family for name in names).values()) > 200


def test_a_larger_count_adds_tasks_and_another_seed_shares_no_name():
    few, more = choose(15, "one"), choose(60, "one")
    assert more[:15] == few
    assert {name.family for name in few} == {*family_names()}
    assert len({(name.family, name.level) for name in more}) == 60
    assert not {*more} & {*choose(60, "two")}
    assert [Name.parse(str(name)) for name in more] == more


def test_a_family_that_runs_out_says_so():
    with pytest.raises(InputError, match="gave only 12 different tasks"):
        choose(13, "s", ["receiver"], [1])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--count 2", "Give --count and --seed"),
        ("--count 2 --seed s --level 5", "no level 5"),
        ("--count 2 --seed s --without countre", "no family 'countre'"),
        ("--count 2 --seed s --family alu --without alu", "leaves no family"),
    ],
)
def test_bad_input_makes_nothing(tmp_path, arguments, words):
    result = run("generate", "--into", tmp_path / "new", *arguments.split(), status=2)
    assert words in result.stderr
    assert not (tmp_path / "new").exists()


def test_a_family_is_held_out_whole():
    names = [f"generated/{name}" for name in choose(12, "s", ["state_machine", "alu"])]
    held = {name for name in names if split_by_name(name, ["generated/state_machine"]) == "test"}
    assert held == {name for name in names if "state_machine" in name}
    assert len({(name[:13], split_by_name(name)) for name in names}) == 2


@pytest.mark.thorough
def test_a_name_gives_the_same_bytes_and_an_example_that_the_reference_follows(tmp_path):
    name = next(n for n in choose(9, "s", ["counter"], [1]) if not n.draw().draws_waves)
    (other := tmp_path / "other").mkdir()
    folder = write_task(tmp_path, name)
    made = files_of(folder)
    assert files_of(write_task(other, name)) == made
    task, rows = read_task(folder), read_example(made["spec.md"].decode())
    assert len({row["count"] for row in rows}) > 2
    assert make_task(other, "again", "A spec.", task.reference, directed={"spec": rows}).cycles
    (folder / "spec.md").write_text("Edited.")
    assert files_of(write_task(tmp_path, name)) == made


@pytest.mark.thorough
def test_a_sweep_takes_a_seed_and_its_traces_can_be_collected_and_judged_again(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tecpatl.generator.generate.cache_dir", lambda: tmp_path / "cache")
    (name,) = choose(1, "s", levels=[1])
    right = name.draw().reference
    model = f"scripted:{script(Path(), right.replace('case (op)', 'case (~op)'), right)}"
    fresh = ("--generate", 1, "--generate-seed", "s", "--generate-level", 1)
    run("sweep", *fresh, "--model", model, "--id", "fresh", "--jobs", 1)
    (trace,) = Path("traces", str(name)).iterdir()
    verdicts = [json.loads(line).get("verdict") for line in trace.read_text().splitlines()]
    assert [*filter(None, verdicts)][:2] == ["SIM_FAIL", "PASS"]
    assert len(collect([Path("traces")], Path("kept"), "fresh").written) == 1
    run("report", "--no-site", "--traces", "kept")
    run("generate", "--for-traces", "kept", "--into", "again", "--jobs", 1)
    assert float(tecpatl.reward(read_task(Path("again", str(name))), right)) == 1


@pytest.mark.exhaustive
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("family", family_names())
def test_each_level_of_each_family_makes_a_usable_task(tmp_path, family, level):
    (name,) = choose(1, "every", [family], [level])
    assert read_task(write_task(tmp_path, name)).kind.provenance["status"] == "usable"


def test_a_checksum_starts_at_a_value_that_fits_it():
    for key in range(200):
        drawn = draw("checksum", 3, str(key))
        (bits,) = (port.bits for port in drawn.ports if port.name == "check")
        assert int(re.search(r"`check` becomes (\d+)", drawn.spec)[1]) < 2**bits


def test_a_spec_with_two_patterns_says_that_a_match_restarts_both():
    draws = [draw("pattern", 4, key) for key in "abcdef"]
    restarts = ["if (match != 0) known <= 0" in drawn.reference for drawn in draws]
    assert any(restarts)
    assert restarts == ["the search for both starts afresh" in drawn.spec for drawn in draws]
