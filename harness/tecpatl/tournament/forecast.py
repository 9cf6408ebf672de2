"""What a loop is likely to take, and whether the proposer can do it. Nothing is downloaded."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from tecpatl.cpu import toolchain
from tecpatl.cpu.core import Core
from tecpatl.cpu.evaluation import Evaluation
from tecpatl.cpu.formal.checks import NAMES as CHECKS
from tecpatl.cpu.fpga.gates import RENAMINGS, SEEDS
from tecpatl.errors import InputError
from tecpatl.models.context import context_tokens
from tecpatl.models.preflight import preflight
from tecpatl.models.protocol import ModelSettings, UnknownPriceError
from tecpatl.tools.parallel import cores
from tecpatl.tournament.loop import TournamentPlan
from tecpatl.tournament.prompts import Briefing
from tecpatl.tournament.proposer import SCRIPTED, Agent, find_scripts
from tecpatl.tournament.referee import Champion, gate_figures

# CPU minutes, for a design of this many LUT4. Routing grows faster than the design.
_LUT4, _ROUTING_GROWTH = 2300, 1.5
_QUICK_MINUTES, _SEED_MINUTES, _PROOF_MINUTES = 1.0, 1.2, 5.0
_LOCAL_PROMPT_TOKENS_A_MINUTE, _LOCAL_REPLY_MINUTES = 350, 4
_BYTES_A_TOKEN = 3
_REPLY_TOKENS = 2048
_FURTHER_TOKENS = 3000
"""The lessons and the figures add to a later prompt, as a hypothesis does to its second turn."""


@dataclass(frozen=True)
class Forecast:
    minutes: float
    """If each slot is routed once, and each round proves one design."""
    downloads: tuple[str, ...]
    tokens: int = 0
    context: int | None = None
    usd: float | None = None
    """With no further turns. None where nothing is billed, or the price is unknown."""
    most_minutes: float | None = None
    """If every turn is routed, and every slot proven. None where nothing is played."""
    load: float = 0.0
    """How many other jobs the machine is running. Both times allow for them."""

    def lines(self) -> Iterator[str]:
        busy = f", with {self.load:.0f} other jobs on this machine" * (self.load >= 1.5)
        yield f"Likely time: about {_duration(self.minutes)}{busy}."
        if self.most_minutes:
            yield (
                f"That is one routing a slot and one proof a round, at the champion's size. With "
                f"every turn routed and every slot proven: {_duration(self.most_minutes)}. "
                "A larger design takes longer, and a hosted model's own time comes on top."
            )
        yield f"Downloads: {'; '.join(self.downloads) or 'none'}."
        if self.tokens:
            room = f"{self.context:,}" if self.context else "a size that is not known here"
            yield f"A call needs about {self.tokens:,} tokens, of a context of {room}."
        if self.usd:
            yield f"Likely cost, without repairs: ${self.usd:.2f}."


class _Minutes(NamedTuple):
    """By the clock, on this machine with its present load."""

    quick: float
    routing: float
    proof: float
    noise: float
    load: float

    @classmethod
    def of(cls, core: Core, result: Evaluation | None = None) -> Self:
        lut4 = (core.settings.current or {}).get("lut4")
        size = (lut4 if isinstance(lut4, int) and lut4 > 0 else _LUT4) / _LUT4
        seed, load = _SEED_MINUTES * size**_ROUTING_GROWTH, os.getloadavg()[0]
        checks = [each / 60 for each in gate_figures(result).get("cpu_seconds", {}).values()]

        def spread(work: float, jobs: int) -> float:
            """Jobs share the cores evenly, ours and the others."""
            return work / jobs * max(1, (jobs + load) / cores())

        # A proof is not over until its slowest check is.
        proof = spread(sum(checks) or _PROOF_MINUTES * size, min(cores(), len(CHECKS)))
        return cls(
            spread(_QUICK_MINUTES * size, 1),
            spread(seed * len(SEEDS), len(SEEDS)),
            max(proof, spread(max(checks, default=0), 1)),
            spread(seed * len(RENAMINGS), min(cores(), len(RENAMINGS))),
            round(load, 1),
        )


def _duration(minutes: float) -> str:
    return f"{minutes / 60:.1f} hours" if minutes > 99 else f"{max(minutes, 2):.0f} minutes"


def of_measuring(core: Core) -> Forecast:
    each, downloads = _Minutes.of(core), () if toolchain.is_installed() else ("340 MB of tools",)
    return Forecast(each.quick + each.routing + each.proof + each.noise, downloads, load=each.load)


def _of_judging(core: Core, champion: Champion | None, plan: TournamentPlan) -> Forecast:
    start, each = of_measuring(core), _Minutes.of(core, champion.result if champion else None)
    # The recheck of a winner takes about as long as the quick gates.
    turn, win = each.quick + each.routing, each.quick + each.proof
    likely, most = plan.slots * turn + win, plan.slots * ((1 + plan.repairs) * turn + win)
    first = 0 if champion else start.minutes
    return replace(
        start, minutes=first + plan.rounds * likely, most_minutes=first + plan.rounds * most
    )


def of_loop(
    core: Core,
    champion: Champion | None,
    name: str,
    agent: Agent | None,
    settings: ModelSettings,
    plan: TournamentPlan,
) -> Forecast:
    """Raises InputError where the loop could not work."""
    judging, slots = _of_judging(core, champion, plan), plan.rounds * plan.slots
    if not agent and name.startswith(SCRIPTED):
        find_scripts(name)
        return judging
    turns = Briefing(core, champion).hypothesis(0)
    prompt = sum(len(turn.content) for turn in turns) // _BYTES_A_TOKEN + _FURTHER_TOKENS
    tokens = prompt + (settings.max_tokens or _REPLY_TOKENS)
    if agent:
        if plan.budget_usd is not None and agent.worst_case_usd([]) is None:
            raise InputError(
                f"{agent.name} is billed at an unknown price, so no budget can hold it.\n"
                "Leave out --budget-usd, and set a limit at the provider."
            )
        return replace(judging, tokens=tokens)
    needs, context = preflight(name, settings), context_tokens(name, settings)
    if context and tokens > context:
        raise InputError(
            f"{core.name} does not fit {needs.model}: a call needs about {tokens:,} tokens, and "
            f"its context has {context:,}.\nChoose a model with a larger context."
        )
    if plan.budget_usd is not None and needs.billed and needs.price is None:
        raise UnknownPriceError(name)
    downloads, replying = judging.downloads, 0.0
    if needs.storage:
        replying = slots * (prompt / _LOCAL_PROMPT_TOKENS_A_MINUTE + 2 * _LOCAL_REPLY_MINUTES)
        if not needs.storage.has_model:
            downloads += (f"{needs.model}, whose size `tecpatl preflight` gives",)
    usd = needs.price.cost_usd(prompt, _REPLY_TOKENS) * 2 * slots if needs.price else None
    most = (judging.most_minutes or 0) + replying * (1 + plan.repairs)
    usd = usd if needs.billed else None
    return Forecast(judging.minutes + replying, downloads, tokens, context, usd, most, judging.load)
