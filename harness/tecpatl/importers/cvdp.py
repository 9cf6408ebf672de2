"""NVIDIA's CVDP: JSON lines, each with a prompt and a harness of pytest and cocotb."""

import re
from functools import partial
from pathlib import Path

import msgspec

from tecpatl.errors import InputError
from tecpatl.importers.draft import Broken, Draft, LeftOut, Problems
from tecpatl.tasks.files import read_text
from tecpatl.tasks.imported import RunnerBench
from tecpatl.templating import render

DESIGN_CATEGORIES = ("cid002", "cid003", "cid004", "cid007", "cid016")
_ENV, _RUNNER, _SERVICES = "src/.env", "src/test_runner.py", "docker-compose.yml"
_PLAIN_PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*")
_SETTING = re.compile(
    r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*"
    r"""(?:"(.*?)"|'(.*?)'|(.*?))(?:[ \t]*(?<=[ \t])#.*|[ \t\r]*)$""",
    re.M,
)


class _Side(msgspec.Struct):
    prompt: str = ""
    context: dict[str, str] = {}


class _Harness(msgspec.Struct):
    files: dict[str, str] = {}


class _Row(msgspec.Struct):
    id: str
    categories: list[str]
    input: _Side | None = None
    output: _Side | None = None
    harness: _Harness | None = None


def problems(path: Path) -> Problems:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one of CVDP's .jsonl files.")
    found: Problems = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line, type=_Row)
        except msgspec.DecodeError as error:
            raise InputError(f"{path}: line {number} is no CVDP row: {error}") from error
        if row.id in found:
            raise InputError(f"{path}: line {number} repeats the id {row.id}.")
        found[row.id] = partial(_read, row)
    return found


def _read(row: _Row) -> Draft:
    if row.input is None or row.output is None:
        raise LeftOut("it is an agentic problem")
    if not set(row.categories) & set(DESIGN_CATEGORIES):
        raise LeftOut(f"it is not in a design category ({', '.join(DESIGN_CATEGORIES)})")
    harness = row.harness.files if row.harness else {}
    if missing := [name for name in (_ENV, _RUNNER) if name not in harness]:
        raise Broken(f"its harness has no {missing[0]}")
    env = _environment(harness[_ENV])
    if env.get("SIM", "icarus") != "icarus":
        raise LeftOut(f"it needs the simulator {env['SIM']}")
    if others := _scripts(harness.get(_SERVICES, "")) - {_RUNNER}:
        # A lint or an area check is then the whole task: the given design passes the simulation.
        raise LeftOut(f"its verdict also needs {min(others)}, which runs on its container's tools")
    if missing := [key for key in ("VERILOG_SOURCES", "TOPLEVEL") if not env.get(key)]:
        raise Broken(f"its {_ENV} does not set {missing[0]}")

    # Our designs are one text. It takes the place of every file that is compiled under /code.
    compiled = env["VERILOG_SOURCES"].split()
    sources = [name.removeprefix("/code/") for name in compiled if name.startswith("/code/")]
    given, wanted = row.input.context, row.output.context
    if not wanted or not wanted.keys() <= set(sources):
        raise LeftOut("it asks for files other than those that are simulated")
    if len(sources) < len(compiled):
        raise LeftOut("its harness brings Verilog of its own")
    files = {name: text for name, text in harness.items() if name.startswith("src/")}
    files |= {f"code/{name}": text for name, text in given.items() if name not in sources}
    del files[_ENV]
    if odd := [name for name in [*files, *sources] if not _PLAIN_PATH.fullmatch(name)]:
        raise Broken(f"{odd[0]!r} is not a plain relative path")

    def design(texts: dict[str, str]) -> str:
        return "\n".join(texts[name] for name in sources if name in texts)

    spec = render(
        "tecpatl.importers",
        "cvdp_spec.md.j2",
        prompt=row.input.prompt.strip(),
        given=given,
        sources=sources,
    )
    return Draft(
        spec,
        env["TOPLEVEL"],
        design(given | wanted) if all(text.strip() for text in wanted.values()) else "",
        RunnerBench(_RUNNER, env, tuple(sources)),
        files,
        next((c for c in row.categories if c in ("easy", "medium", "hard")), "unrated"),
        start=design(given),
    )


def _environment(text: str) -> dict[str, str]:
    """As Compose reads it: a value ends at its closing quote, or else before a comment."""
    return {key: "".join(value) for key, *value in _SETTING.findall(text)}


def _scripts(compose: str) -> set[str]:
    """The Python files that the harness's containers are told to run."""
    return set(re.findall(r"\bsrc/[\w./-]+\.py\b", re.sub(r"(?m)(^|\s)#.*", "", compose)))
