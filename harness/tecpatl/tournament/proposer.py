"""Who proposes: a model whose edits we apply, or a coding agent that edits files itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tecpatl.errors import InputError
from tecpatl.models.claude_code import PREFIX, ClaudeCodeModel
from tecpatl.models.codex import CodexModel
from tecpatl.models.protocol import Model, ModelSettings
from tecpatl.models.registry import open_model
from tecpatl.models.scripted import ScriptedModel

Agent = ClaudeCodeModel | CodexModel
SCRIPTED = "scripted:"


@dataclass(frozen=True)
class Proposer:
    model: Model
    agent: Agent | None = None
    scripts: tuple[Path, ...] = ()
    """Of a scripted model: a folder of replies for each proposal."""

    def for_proposal(self, number: int) -> Model:
        """`number` counts this proposer's proposals for this core, from 0."""
        if not self.scripts:
            return self.model
        return ScriptedModel(self.scripts[min(number, len(self.scripts) - 1)], self.model.name)


def find_agent(name: str, settings: ModelSettings, most_usd: float | None = None) -> Agent:
    """`most_usd` bounds one call, where the program can."""
    program, _, model = name.partition("/")
    if program == "claude":
        return ClaudeCodeModel(PREFIX + (model or "default"), settings, most_usd)
    if program == "codex":
        return CodexModel(model, settings)
    raise InputError(f"There is no agent {name!r}. Use claude or codex, with or without /MODEL.")


def find_scripts(name: str) -> Proposer:
    folder = Path(name.removeprefix(SCRIPTED)).expanduser()
    scripts = sorted(p for p in folder.glob("[!.]*") if p.is_dir()) or [folder]
    first, *_ = (ScriptedModel(script, SCRIPTED + folder.resolve().name) for script in scripts)
    return Proposer(first, scripts=tuple(scripts))


@contextmanager
def open_proposer(name: str, agent: Agent | None, settings: ModelSettings) -> Iterator[Proposer]:
    if agent:
        yield Proposer(agent, agent)
    elif name.startswith(SCRIPTED):
        yield find_scripts(name)
    else:
        with open_model(name, settings) as model:
            yield Proposer(model)
