"""Which of a plan's models can run here, found without a call or a download."""

from dataclasses import dataclass

from tecpatl.agent.plan import Named
from tecpatl.dataset.records import Mode
from tecpatl.errors import HarnessError, InputError
from tecpatl.harvest.plan import ModelPlan, Plan
from tecpatl.models.local.names import is_local, parse_local
from tecpatl.models.protocol import MissingKeyError, Model, UnknownPriceError
from tecpatl.models.providers import OLLAMA
from tecpatl.models.registry import check_model, is_litellm, open_model

CONCURRENCY = 4


@dataclass(frozen=True)
class CheckedModel:
    plan: ModelPlan
    name: str
    """As traces record it."""
    provider: str = ""
    model: Model | None = None
    """None for a local model, whose opening is a download, an agent, and a skipped one."""
    skipped: str | None = None

    @property
    def has_no_price(self) -> bool:
        return self.model is not None and self.model.worst_case_usd([]) is None


@dataclass(frozen=True)
class CheckedModels:
    swept: tuple[CheckedModel, ...]
    """Skipped ones too: a shard's slots must not depend on the keys that its machine has."""
    stronger: CheckedModel | None
    skipped: dict[str, str]
    concurrency: dict[str, int]
    """By provider: the least that any of its models allows."""

    @property
    def ready(self) -> dict[str, CheckedModel]:
        models = filter(None, [self.stronger, *self.swept])
        return {checked.name: checked for checked in models if not checked.skipped}


def check_models(plan: Plan, *, require_keys: bool = False) -> CheckedModels:
    swept = [_check(entry, require_keys) for entry in plan.models]
    stronger = plan.escalate and _check(plan.escalate, require_keys)
    skipped = {m.name: m.skipped for m in [*swept, stronger] if m and m.skipped}
    if all(checked.skipped for checked in swept):
        if plan.fallback is None:
            raise HarnessError("\n".join(skipped.values()))
        swept = [_check(plan.fallback, require_keys=True)]
    names = [checked.name for checked in swept]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two models would both be {twice[0]} in the traces. Sweep them apart.")
    ready = [m for m in [*swept, stronger] if m and not m.skipped]
    limits: dict[str, int] = {}
    for checked in ready:
        if plan.budget_usd is not None and checked.has_no_price:
            raise UnknownPriceError(checked.plan.name)
        if plan.budget_usd is not None and checked.plan.mode == Mode.AGENT:
            raise InputError(
                f"Tecpatl cannot see what the agent {checked.name} spends, so no budget can hold "
                "it.\nSweep it with no budget, and limit it with --timeout and its own settings."
            )
        # Ollama answers one call at a time, and the others would only wait out their timeouts.
        usual = 1 if checked.provider.startswith(OLLAMA) else plan.concurrency or CONCURRENCY
        limit = checked.plan.concurrency or usual
        limits[checked.provider] = min(limit, limits.get(checked.provider, limit))
    return CheckedModels(
        tuple(swept), None if not stronger or stronger.skipped else stronger, skipped, limits
    )


def for_one_run(checked: CheckedModel, model: Model, replies_so_far: int = 0) -> Model:
    """A script keeps its place, so each run gets a copy, wound on to where the run stands."""
    if not model.scripted:
        return model
    with open_model(checked.plan.name) as script:
        for _ in range(replies_so_far):
            script.complete([], seed=None)
        return script


def _check(plan: ModelPlan, require_keys: bool) -> CheckedModel:
    if plan.mode == Mode.AGENT:
        if plan.tools or not (plan.agent or "").strip():
            raise InputError(f"{plan.name}: `agent` is a shell command, and goes without `tools`.")
        return CheckedModel(plan, name := Named.of(plan.name).name, f"agent:{name}")
    if plan.tools and not is_litellm(plan.name):
        raise InputError(f"{plan.name} cannot be given tools. Only a model behind an API can.")
    if is_local(plan.name):
        check_model(plan.name, plan.settings)
        return CheckedModel(plan, parse_local(plan.name).name, OLLAMA)
    try:
        with open_model(plan.name, plan.settings) as model:
            return CheckedModel(plan, model.name, model.provider, model)
    except HarnessError as error:
        if require_keys and isinstance(error, MissingKeyError):
            raise InputError(
                f"{error}\nFor a workflow, that is a repository secret of the same name."
            ) from error
        if require_keys:
            raise
        return CheckedModel(plan, plan.name, skipped=str(error))
