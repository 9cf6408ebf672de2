"""The options of every command that calls a model."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from tecpatl.models.protocol import ModelSettings

Command = TypeVar("Command", bound=Callable[..., Any])


def _not_nan(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """NaN passes click's range checks."""
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number.")
    return value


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

_SETTINGS = [
    api_base_option,
    click.option(
        "--temperature",
        type=click.FloatRange(0, 2),
        callback=_not_nan,
        help="Sampling temperature.",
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
]


def model_options(command: Command) -> Command:
    """Adds `model`, and five more arguments that `model_settings` takes as they come.

    @model_options
    def command(model: str, **options: Any) -> None:
        with open_model(model, model_settings(**options)) as opened: ...
    """
    return model_option(setting_options(command))


def setting_options(command: Command) -> Command:
    """Those five alone, for a command that takes several models."""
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
    *,
    api_base: str | None,
    temperature: float | None,
    max_tokens: int | None,
    reasoning_effort: str | None,
    timeout: float | None,
) -> "ModelSettings":
    from tecpatl.models.protocol import ModelSettings

    return ModelSettings(
        temperature=temperature,
        max_tokens=max_tokens,
        reasoning_effort=reasoning_effort,
        api_base=api_base,
        timeout_seconds=timeout,
    )
