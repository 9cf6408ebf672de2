"""Have a model write a draft's spec, and amend it. The user's own edits are never written over."""

import re
from dataclasses import asdict
from pathlib import Path

import msgspec

from tecpatl.agent.plan import seed_of
from tecpatl.agent.reasoning import answer_of
from tecpatl.agent.reply import storable
from tecpatl.errors import InputError
from tecpatl.models.protocol import Message, Model
from tecpatl.tapeout.datasheet import Datasheet, read_datasheet
from tecpatl.tapeout.designs import Rejected
from tecpatl.tasks.files import read_text
from tecpatl.templating import render

SPEC, CALLS = "spec.md", "spec-calls.jsonl"
_TRIES = 3
_FENCED = re.compile(r"^(`{3,})(?:markdown|md)?[ \t]*\n\s*(# .*)^\1[ \t]*$", re.M | re.S)


def request(idea: str, spec: str | None = None, question: str | None = None) -> str:
    return render(__package__, "request.md.j2", idea=idea, spec=spec, question=question)


def read_spec(text: str) -> Datasheet:
    if not (sheet := read_datasheet(text)).example:
        raise InputError("It needs a section `## Timing example`, with a table of cycles.")
    return sheet


def write_spec(folder: Path, model: Model, asking: str) -> None:
    """Each call is kept, with its cost. A spec that cannot be read goes back with the reason."""
    messages = [Message("user", asking)]
    for _ in range(_TRIES):
        earlier = _calls(folder)
        reply = model.complete(messages, seed=seed_of(asking, len(earlier)))
        text, problem = _spec_in(storable(reply.text)), None
        try:
            read_spec(text)
        except InputError as error:
            problem = str(error)
        problem = "It was cut off. Make it shorter." if reply.truncated else problem
        call = {"model": model.name, "scripted": model.scripted, "cost_usd": reply.cost_usd}
        call |= {"prompt": [*map(asdict, messages)], "spec": text, "problem": problem}
        # In one step, so that a kill leaves no torn line.
        (part := folder / f".{CALLS}").write_bytes(
            msgspec.json.Encoder().encode_lines([*earlier, call])
        )
        part.replace(folder / CALLS)
        if problem is None:
            (folder / SPEC).write_text(text, "utf-8")
            return
        again = f"That spec cannot be used. {problem} Give the whole spec again."
        messages = [messages[0], Message("assistant", text), Message("user", again)]
    raise Rejected(
        f"{model.name} wrote no spec that can be used, in {_TRIES} tries. {problem}\n"
        f"They are in {folder / CALLS}. Run this again, or write {folder / SPEC} yourself."
    )


def is_the_models_own(folder: Path) -> bool:
    return any(call["spec"] == read_text(folder / SPEC) for call in _calls(folder))


def _calls(folder: Path) -> list[dict[str, object]]:
    path = folder / CALLS
    return msgspec.json.Decoder().decode_lines(path.read_bytes()) if path.exists() else []


def _spec_in(reply: str) -> str:
    answer = answer_of(reply).text.replace("\r\n", "\n")
    fenced, title = _FENCED.search(answer), re.search(r"^# ", answer, re.M)
    if fenced and title and fenced.start() < title.start():
        return fenced[2].strip() + "\n"
    return answer[title.start() if title else 0 :].strip() + "\n"
