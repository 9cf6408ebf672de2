"""The options of every command that calls a model."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from tecpatl.models.protocol import ModelSettings, Price

Command = TypeVar("Command", bound=Callable[..., Any])


def _not_nan(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """NaN passes click's range checks."""
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number.")
    return value


@dataclass(frozen=True)
class Prices:
    """What `--price` gave, by model. A price that names no model is under the empty name."""

    stated: Mapping[str, "Price"] = field(default_factory=dict)
    are_typed: bool = False
    """`TECPATL_PRICES` may list models that this command does not call. A flag may not."""

    def of(self, models: Sequence[str]) -> dict[str, "Price"]:
        prices = dict(self.stated)
        if "" in prices:
            if len(models) > 1:
                raise click.UsageError("With several models, name each: --price MODEL=IN,OUT.")
            prices.setdefault(models[0], prices.pop(""))
        if self.are_typed and (unused := [name for name in prices if name not in models]):
            raise click.UsageError(
                f"--price names {unused[0]}, which is not called here: only {', '.join(models)}."
            )
        return {name: price for name, price in prices.items() if name in models}


def _prices(context: click.Context, option: click.Parameter, given: Sequence[str]) -> Prices:
    from tecpatl.models.protocol import Price

    stated = {}
    for text in given:
        model, _, amounts = text.rpartition("=")
        try:
            prompt, completion = map(dollar_amount, amounts.split(","))
        except ValueError:
            raise click.BadParameter(
                f"{text!r} is not a price such as openrouter/qwen/qwen3-coder=0.22,0.95."
            ) from None
        stated[model.strip()] = Price(prompt, completion)
    source = context.get_parameter_source("price")
    return Prices(stated, source is click.core.ParameterSource.COMMANDLINE)


price_option = click.option(
    "--price",
    metavar="[MODEL=]IN,OUT",
    multiple=True,
    callback=_prices,
    envvar="TECPATL_PRICES",
    show_envvar=True,
    help="Dollars per million tokens of prompt and of reply, in place of litellm's list.",
)

model_option = click.option(
    "--model",
    "-m",
    default="local",
    envvar="TECPATL_MODEL",
    show_default=True,
    show_envvar=True,
    help="local, local/NAME, a litellm name, claude-code/NAME or scripted:DIR.",
)

api_base_option = click.option(
    "--api-base", metavar="URL", help="The server to call, for a litellm name."
)

_SAMPLING: dict[str, tuple[click.FloatRange | click.IntRange, str]] = {
    "--temperature": (click.FloatRange(0, 2), "Sampling temperature."),
    "--top-p": (click.FloatRange(0, 1, min_open=True), "Sample from this much probability."),
    "--top-k": (click.IntRange(min=1), "Sample from this many tokens."),
    "--min-p": (click.FloatRange(0, 1), "Leave out tokens below this share of the likeliest."),
    "--presence-penalty": (click.FloatRange(-2, 2), "For a token that has appeared."),
    "--frequency-penalty": (click.FloatRange(-2, 2), "For each time that a token has appeared."),
    "--repetition-penalty": (click.FloatRange(0, 2, min_open=True), "A factor: 1 is none."),
}
_SETTINGS = [
    api_base_option,
    *(
        click.option(flag, type=values, callback=_not_nan, help=help)
        for flag, (values, help) in _SAMPLING.items()
    ),
    click.option("--max-tokens", type=click.IntRange(min=1), help="The longest reply."),
    click.option(
        "--reasoning-effort",
        type=click.Choice(["none", "minimal", "low", "medium", "high", "xhigh", "max"]),
        help="How long the model thinks, where it can.",
    ),
    click.option(
        "--timeout",
        metavar="SECONDS",
        type=click.FloatRange(0, 1e6, min_open=True),
        callback=_not_nan,
        help="The longest wait for one reply. Default: 600, or 3600 for a local model.",
    ),
    price_option,
]


def model_options(command: Command) -> Command:
    """Adds `model`, and the settings, which are arguments that `model_settings` takes as they come.

    @model_options
    def command(model: str, **options: Any) -> None:
        with open_model(model, model_settings(model, **options)) as opened: ...
    """
    return model_option(setting_options(command))


def setting_options(command: Command) -> Command:
    """The settings alone, for a command that takes several models."""
    for option in reversed(_SETTINGS):
        command = option(command)
    return command


def dollar_amount(text: str) -> float:
    """The type of a budget option."""
    with suppress(ValueError):
        if 0 <= (amount := float(text.strip().removeprefix("$"))) < math.inf:
            return amount
    raise ValueError(f"{text!r} is not an amount such as 2.50.")


def duration(ctx: click.Context, param: click.Parameter, given: str | None) -> float:
    """The callback of a deadline option. It gives seconds."""
    if given is None:
        return math.inf
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?)([smh]?)", given, re.ASCII)):
        raise click.BadParameter(f"{given!r} is not a duration such as 90s, 45m or 5h.")
    return float(found[1]) * {"m": 60, "h": 3600}.get(found[2], 1)


def model_settings(
    model: str = "",
    *,
    api_base: str | None,
    max_tokens: int | None,
    reasoning_effort: str | None,
    timeout: float | None,
    price: Prices | None = None,
    **sampling: Any,
) -> "ModelSettings":
    from tecpatl.models.protocol import ModelSettings

    return ModelSettings(
        **sampling,
        max_tokens=max_tokens,
        reasoning_effort=reasoning_effort,
        api_base=api_base,
        timeout_seconds=timeout,
        price=price.of([model]).get(model) if price else None,
    )
