"""What a sweep is asked to do, and the YAML file that can say it."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from tecpatl.agent.tools import FUNCTIONS
from tecpatl.dataset.records import Mode
from tecpatl.errors import InputError
from tecpatl.models.protocol import SAMPLING, ModelSettings, Price
from tecpatl.tasks.files import field_error
from tecpatl.tasks.task import FULL
from tecpatl.tasks.yaml_file import read_yaml

Positive = Annotated[int, Meta(ge=1)]
Dollars = Annotated[float, Meta(ge=0, le=sys.float_info.max)]
Penalty = Annotated[float, Meta(ge=-2, le=2)]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class PricePlan(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars per million tokens."""

    prompt: Dollars
    completion: Dollars


class ModelPlan(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: Positive | None = None
    reasoning_effort: Effort | None = None
    timeout: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    api_base: str | None = None
    # Capitals only, so that a key pasted here by mistake is refused and never printed.
    api_key_env: Annotated[str, Meta(pattern=r"^[A-Z_][A-Z0-9_]*$")] | None = None
    price: PricePlan | None = None
    concurrency: Positive | None = None
    top_p: Annotated[float, Meta(gt=0, le=1)] | None = None
    top_k: Positive | None = None
    min_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    presence_penalty: Penalty | None = None
    frequency_penalty: Penalty | None = None
    repetition_penalty: Annotated[float, Meta(gt=0, le=2)] | None = None
    tools: bool = False
    agent: Annotated[str, Meta(min_length=1)] | None = None
    """A shell command that plays in a workspace. `name` is then only what traces call it."""

    @property
    def mode(self) -> Mode:
        return Mode.AGENT if self.agent is not None else Mode.TOOLS if self.tools else Mode.CHAT

    @property
    def settings(self) -> ModelSettings:
        return ModelSettings(
            **{name: getattr(self, name) for name in SAMPLING},
            max_tokens=self.max_tokens,
            reasoning_effort=self.reasoning_effort,
            api_base=self.api_base,
            api_key_env=self.api_key_env,
            timeout_seconds=self.timeout,
            price=Price(self.price.prompt, self.price.completion) if self.price else None,
            tools=FUNCTIONS if self.tools else (),
        )


class Plan(Struct, frozen=True, forbid_unknown_fields=True):
    """In a file, a model is a name or a mapping."""

    models: Annotated[tuple[ModelPlan, ...], Meta(min_length=1)]
    schema_version: Literal[1] = 1
    fallback: ModelPlan | None = None
    """Swept in place of `models` when none of them has its key."""
    escalate: ModelPlan | None = None
    tasks: tuple[str, ...] = ()
    """None of them means all."""
    spec_levels: Annotated[tuple[str, ...], Meta(min_length=1)] = (FULL,)
    samples: Positive = 1
    max_attempts: Positive | None = None
    """By default, as many as each kind of task allows."""
    from_mutants: bool = False
    budget_usd: Dollars | None = None
    concurrency: Positive | None = None
    prices: dict[str, PricePlan] = msgspec.field(default_factory=dict)
    """By name, for a model whose entry has none, such as one that only a flag names."""

    @property
    def entries(self) -> list[ModelPlan]:
        return [*filter(None, [*self.models, self.escalate, self.fallback])]

    def priced(self, stated: Mapping[str, Price]) -> "Plan":
        """Each entry with its price: the one in `stated`, else its own, else that in `prices`."""
        replace = msgspec.structs.replace

        def priced(entry: ModelPlan) -> ModelPlan:
            if price := stated.get(entry.name):
                return replace(entry, price=PricePlan(price.prompt, price.completion))
            return replace(entry, price=entry.price or self.prices.get(entry.name))

        return replace(
            self,
            models=tuple(map(priced, self.models)),
            escalate=self.escalate and priced(self.escalate),
            fallback=self.fallback and priced(self.fallback),
        )

    def model(self, name: str) -> ModelPlan:
        """The entry of that name, so that naming a model elsewhere keeps its settings."""
        return next((entry for entry in self.entries if entry.name == name), ModelPlan(name))


def read_plan(path: Path) -> Plan:
    document = read_yaml(path)
    if not isinstance(document, dict):
        raise InputError(f"{path} is no plan. The shortest one is `models: [local]`.")
    if isinstance(version := document.get("schema_version"), int) and version > 1:
        raise field_error(path, "schema_version", f"{version} needs a newer Tecpatl")
    if document.get("budget_usd", 0) is None:
        raise field_error(path, "budget_usd", "give an amount, or remove the line for no limit")
    if isinstance(document.get("models"), list):
        document["models"] = [*map(_as_mapping, document["models"])]
    document |= {key: _as_mapping(document.get(key)) for key in ("fallback", "escalate")}
    try:
        plan = msgspec.convert(document, Plan, strict=False)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$.")
        raise field_error(path, where.rstrip("`") or "top level", problem) from error
    if plan.escalate and plan.escalate == ModelPlan(plan.escalate.name):
        return msgspec.structs.replace(plan, escalate=plan.model(plan.escalate.name))
    return plan


def amend(
    plan: Plan | None,
    models: Sequence[str],
    settings: dict[str, Any],
    **fields: Any,
) -> Plan:
    """Lay the command line over a plan. What is None or empty was not given.

    `settings` go to the models that are swept. The escalation's model keeps its own, or its
    key could be sent to another model's server.
    """
    replace = msgspec.structs.replace
    settings = {key: value for key, value in settings.items() if value is not None}
    if plan is not None and not models and "api_base" in settings:
        raise InputError("--api-base needs --model. In a plan, give each model its api_base.")
    plan = plan or Plan((ModelPlan("local"),))
    fields = {key: value for key, value in fields.items() if value not in (None, ())}
    if "escalate" in fields:
        fields["escalate"] = plan.model(fields["escalate"].strip())
    entries = [*map(plan.model, dict.fromkeys(models))] or plan.models
    return replace(
        plan,
        models=tuple(replace(entry, **settings) for entry in entries),
        fallback=replace(plan.fallback, **settings) if plan.fallback and not models else None,
        **fields,
    )


def _as_mapping(model: object) -> object:
    return {"name": model} if isinstance(model, str) else model
