"""Loading a task: what it holds, its hash, and a message for each way to break it."""

import codecs
import json
import random

import pytest
from small_designs import INVERTER_JSON, INVERTER_TESTS, write_inverter

from tecpatl.errors import InputError
from tecpatl.tasks.suite import load_task, load_tasks
from tecpatl.tasks.task import Contract, Reset, read_task

TERSE = {"spec_terse.md": "Invert.\n"}
CLOCKED = {
    "inputs": {"clk": 1, "rst_n": 1, "a": 2},
    "clock": "clk",
    "reset": {"port": "rst_n", "active": 0, "cycles": 2},
}


def complaint(folder):
    with pytest.raises(InputError) as raised:
        read_task(folder)
    return str(raised.value).replace(f"{folder.resolve()}/", "")


def test_a_task_holds_what_its_folder_says(tmp_path):
    task = read_task(
        write_inverter(tmp_path, files=TERSE, ambiguity={"terse": ["high_values"]}, **CLOCKED)
    )
    assert (task.name, task.clock, task.reset) == ("inverter", "clk", Reset("rst_n", 0, 2))
    assert task.specs == {"full": "Invert a.\n", "terse": "Invert.\n"}
    assert task.tests == ("low_values", "high_values")
    assert task.ambiguity == {"terse": ("high_values",)}


def test_a_levels_contract_adds_to_the_full_one(tmp_path):
    formal = {
        "assume": ["a != 0"],
        "compare_when": {"y": "a[0]"},
        "levels": {"terse": {"assume": ["a != 1"], "compare_when": {"y": "a[1]"}}},
    }
    assert read_task(write_inverter(tmp_path, files=TERSE, formal=formal)).formal.contracts == {
        "full": Contract(("a != 0",), {"y": "a[0]"}),
        "terse": Contract(("a != 0", "a != 1"), {"y": "(a[0]) && (a[1])"}),
    }


def test_a_testbench_is_read_and_not_run(tmp_path):
    tests = (
        "raise SystemExit\nasync def helper(tb): ...\n@cocotb.test(skip=False)\nasync def t(d): ..."
    )
    assert read_task(write_inverter(tmp_path, tests)).tests == ("t",)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"tests": INVERTER_TESTS + "# more"},
        {"files": {"spec.md": "Flip a.\n"}},
        {"files": TERSE},
        {"files": {"reference.v": "module inverter; endmodule"}},
        {"files": {"vectors.py": "A = 1"}},
    ],
    ids=["task.json", "testbench", "spec", "level", "reference", "imported_module"],
)
def test_the_hash_follows_all_that_a_verdict_reads(tmp_path, change):
    before = read_task(write_inverter(tmp_path)).content_hash
    assert read_task(write_inverter(tmp_path, **change)).content_hash != before


def test_files_saved_on_windows_give_the_same_task(tmp_path):
    folder = write_inverter(tmp_path)
    clean = read_task(folder)
    for file in folder.iterdir():
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    (folder / "._test_inverter.py").write_bytes(
        b"\x00\x05\x16\x07\xff"
    )  # as a Mac leaves on a drive
    (folder / ".#test_inverter.py").symlink_to("an editor's lock")
    assert read_task(folder) == clean


def test_the_hash_ignores_the_place_and_the_layout_of_the_json(tmp_path):
    here = read_task(write_inverter(tmp_path / "a"))
    compact = {"task.json": json.dumps(INVERTER_JSON, sort_keys=True)}
    assert (
        read_task(write_inverter(tmp_path / "b", files=compact)).content_hash == here.content_hash
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"difficulty": "Easy"}, "difficulty: 'Easy' is not one of ['easy', 'medium', 'hard']"),
        ({"inputs": {"a": "2"}}, "inputs.a: '2' is not of type 'integer'"),
        ({"inputs": {"a": 0}}, "inputs.a: 0 is less than the minimum of 1"),
        ({"inputs": {"a": 2.0}}, "inputs.a: 2.0 is not of type 'integer'"),
        ({"inputs": {"a[1:0]": 2}}, "inputs: 'a[1:0]' does not match"),
        ({"module": "inverter\n"}, "module: 'inverter\\n' does not match"),
        ({"seed": True}, "seed: True is not of type 'integer'"),
        ({"sead": 1}, "top level: Additional properties are not allowed ('sead' was unexpected)"),
        ({"schema_version": 2}, "schema_version: 2 needs a newer Tecpatl"),
        ({"outputs": {"a": 2}}, "outputs: 'a' is an input too"),
        ({"clock": "a"}, "top level: 'reset' is a dependency of 'clock'"),
        (CLOCKED | {"clock": "a"}, "clock: 'a' is not a one-bit input (clk, rst_n)"),
        (CLOCKED | {"clock": "rst_n"}, "reset.port: 'rst_n' is not another one-bit input (clk)"),
        (
            {"ambiguity": {"short": ["low_values"]}},
            "ambiguity: 'short' is not a level with a spec_LEVEL.md (terse)",
        ),
        (
            {"ambiguity": {"terse": ["low"]}},
            "ambiguity.terse: 'low' is not a test (low_values, high_values)",
        ),
        ({"formal": {"compare_when": {"a": "1"}}}, "formal.compare_when: 'a' is not an output (y)"),
        ({"formal": {"levels": {"full": {"assume": ["1"]}}}}, "formal.levels: 'full' is not a"),
    ],
)
def test_a_wrong_field_is_named(tmp_path, fields, message):
    folder = write_inverter(tmp_path, files=TERSE, **fields)
    assert complaint(folder).startswith(f"task.json: {message}")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("task.json", b'{\n"seed": 1,\n}', "task.json: line 3, column 1: not valid JSON"),
        ("task.json", b"", "task.json: line 1, column 1: not valid JSON"),
        ("task.json", b"[]", "task.json: top level: [] is not of type 'object'"),
        ("task.json", b'{"seed": 1, "seed": 2}', "task.json: seed: this key is given twice"),
        ("task.json", "{}".encode("utf-16"), "task.json: line 1 is not UTF-8. Save the file as"),
        ("task.json", None, "Cannot read task.json: No such file or directory."),
        ("spec.md", b"a\n\n5 \xb5s", "spec.md: line 3 is not UTF-8. Save the file as UTF-8."),
        ("spec.md", b" \n", "spec.md is empty."),
        ("spec.md", None, "Cannot read spec.md"),
        ("spec_full.md", b"Other words.", "spec_full.md: the full spec is spec.md."),
        ("reference.v", None, "Cannot read reference.v"),
        ("test_inverter.py", None, "Cannot read test_inverter.py"),
        ("test_inverter.py", b"\ndef f(:", "test_inverter.py: line 2: invalid syntax"),
        ("test_inverter.py", b"async def t(tb): ...", "test_inverter.py: there is no test."),
        (
            "test_inverter.py",
            b"@bench.test\nasync def t(tb): ...\n" * 2,
            "test_inverter.py: t: two tests have this name",
        ),
    ],
)
def test_a_broken_file_is_named(tmp_path, name, content, message):
    file = write_inverter(tmp_path) / name
    file.unlink() if content is None else file.write_bytes(content)
    assert complaint(file.parent).startswith(message)


def test_a_folder_whose_testbench_could_not_be_imported_is_refused(tmp_path):
    folder = write_inverter(tmp_path).rename(tmp_path / "inverter.v2")
    assert "is named with letters, digits, _ and - only" in complaint(folder)


def test_any_damaged_task_json_loads_or_gets_one_line(tmp_path):
    chance = random.Random(1)
    strays = [None, True, -1, 1, 1.5, "", "a", [], ["a"], {}, {"a": 1}, {"terse": []}]
    whole = INVERTER_JSON | CLOCKED | {"ambiguity": {"terse": ["low_values"]}}
    whole |= {"formal": {"compare_when": {"y": "1"}, "levels": {"terse": {"assume": ["1"]}}}}
    folder = write_inverter(tmp_path, files=TERSE)
    refused = 0
    for _ in range(200):
        document = place = json.loads(json.dumps(whole))
        while isinstance(place[key := chance.choice(list(place))], dict) and chance.random() < 0.7:
            place = place[key]
        place.pop(key) if chance.random() < 0.2 else place.update({key: chance.choice(strays)})
        (folder / "task.json").write_text(json.dumps(document))
        try:
            read_task(folder)
        except InputError as error:
            refused += 1
            assert "task.json: " in str(error) and "\n" not in str(error)
    assert refused > 150


def test_a_name_resolves_in_the_working_folder_and_then_in_the_suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_task("counter_4bit").module == "counter_4bit"
    folder = write_inverter(tmp_path)
    assert load_task("inverter") == load_task("tasks/inverter/") == load_task(folder)
    (folder / "test_inverter.py").rename(folder / "test_counter_4bit.py")
    folder.rename(folder.with_name("counter_4bit"))
    assert load_task("counter_4bit").module == "inverter"
    assert [task.name for task in load_tasks()].count("counter_4bit") == 1


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(InputError, match=r"'counter4bit'\. Did you mean counter_4bit\?$"):
        load_task("counter4bit")
