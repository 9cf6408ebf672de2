import random
from datetime import date

import pytest
import yaml
from tt_designs import SHARED, info, needs_shared, write_project

from tecpatl.gates.tapeout.info import check_info


@pytest.fixture
def problems(tmp_path):
    folder = write_project(tmp_path) / "src"
    return lambda document: [finding.message for finding in check_info(document, folder)]


def test_unknown_project_keys_are_ignored(problems):
    assert problems(info(discord="", colour="blue")) == []


@pytest.mark.parametrize(
    ("project", "problem"),
    [
        ({"author": ""}, "project.author must be filled in"),
        ({"title": None}, "project.title must be filled in"),
        ({"clock_hz": 5e7}, "project.clock_hz must be a whole number, or 0, but is 50000000.0"),
        ({"clock_hz": "50M"}, "project.clock_hz must be a whole number, or 0, but is '50M'"),
        ({"tiles": "2x1"}, "project.tiles must be one of 1x1, 1x2, 2x2,"),
        ({"top_module": "x"}, "project.top_module must be a name that begins with tt_um_, but"),
        ({"source_files": []}, "project.source_files must be a list of file names"),
        ({"source_files": "project.v"}, "project.source_files must be a list of file names"),
        ({"source_files": ["*.v"]}, "project.source_files must name each file, with no *"),
        ({"source_files": ["a.v"]}, "project.source_files has 'a.v', but src/ has no such file"),
        ({"analog_pins": 7}, "project.analog_pins must be from 0 to 6, but is 7"),
        ({"uses_3v3": True}, "project.uses_3v3 needs at least one analog pin"),
        ({"language": "Wokwi"}, "project.wokwi_id must be filled in"),
    ],
)
def test_project_rules(problems, project, problem):
    (found,) = problems(info(**project))
    assert found.startswith(problem)


@pytest.mark.parametrize(
    ("pins", "problem"),
    [
        ({"uo[3]": None}, 'pinout lacks uo[3]: an unused pin is ""'),
        ({"clk": "clock"}, "pinout must not have clk"),
        ({"ua[0]": "in"}, "pinout lacks ua[1], ua[2], ua[3], ua[4], ua[5]: an unused pin"),
        ({"ua[1]": "in"}, "pinout must not have ua[1]"),
        ({"ui[0]": ""}, "no pin has a name"),
    ],
)
def test_pinout_rules(problems, pins, problem):
    document = info()
    document["pinout"] |= pins
    (found,) = problems(document)
    assert found.startswith(problem)


def test_every_problem_is_reported_at_once(problems):
    assert problems({"yaml_version": "6", "project": info(title="")["project"]}) == [
        "yaml_version must be the number 6, but is '6'",
        "project.title must be filled in",
        "it must have a `pinout` section",
    ]


def test_any_value_in_any_place_is_reported_and_never_raises(problems):
    rng = random.Random(1)
    values = [None, "", "x" * 5000, "a\0b", -1, 1.5, True, [], [[1]], {}, {1: 2}, date(2026, 1, 1)]
    values += [[value] for value in values]
    for _ in range(500):
        document = info(analog_pins=0, uses_3v3=False)
        section = rng.choice([document, document["project"], document["pinout"]])
        section[rng.choice(list(section))] = rng.choice(values)
        document["yaml_version"] = 5
        assert problems(document)
    assert all(problems(value) for value in values)


@needs_shared
def test_projects_that_the_shuttle_built_pass(tmp_path):
    paths = sorted(SHARED.glob("tapeout/*/info.yaml"))
    assert len(paths) == 6
    for path in paths:
        document = yaml.safe_load(path.read_text("utf-8"))
        write_project(tmp_path, dict.fromkeys(document["project"]["source_files"], ""))
        assert check_info(document, tmp_path / "src") == []
