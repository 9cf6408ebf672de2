"""What a model must say before it may change a core."""

import re
from typing import Annotated, Literal

import msgspec
import yaml
from msgspec import Meta, Struct

from tecpatl.tournament.sandbox import MAY_CHANGE

Category = Literal["micro_opt", "structural", "extension", "predictor", "memory"]
Paragraph = Annotated[str, Meta(min_length=20, max_length=4000)]

_FENCED = re.compile(r"^[ \t]*```(?:ya?ml|json)?[ \t]*\n(.*?)^[ \t]*```[ \t]*$", re.M | re.S | re.I)


class Impact(Struct, frozen=True):
    fitness_delta_pct: float
    confidence: Literal["low", "medium", "high"]


class Change(Struct, frozen=True):
    file: Annotated[str, Meta(pattern=f"^(?:{MAY_CHANGE.pattern})$")]
    description: Annotated[str, Meta(min_length=1, max_length=4000)]


class Hypothesis(Struct, frozen=True):
    """One change to a core, and why it should help."""

    title: Annotated[str, Meta(min_length=5, max_length=200)]
    category: Category
    motivation: Paragraph
    hypothesis: Paragraph
    expected_impact: Impact
    changes: Annotated[tuple[Change, ...], Meta(min_length=1)]


class HypothesisError(Exception):
    """The message is for the model."""


def read_hypothesis(reply: str) -> Hypothesis:
    """From the last fenced block that has a title, or else from the whole reply."""
    blocks = _FENCED.findall(re.sub(r"(?ms)^[ \t]*```(?!ya?ml|json)\w+\n.*?```", "", reply))
    text = next((block for block in reversed(blocks) if "title" in block), reply)
    try:
        hypothesis = msgspec.convert(yaml.safe_load(text), Hypothesis)
        # The log must be able to hold it: YAML also has infinities, and halves of a surrogate pair.
        return msgspec.json.decode(msgspec.json.encode(hypothesis), type=Hypothesis)
    except msgspec.ValidationError as error:
        raise HypothesisError(f"The hypothesis does not meet the schema: {error}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise HypothesisError(f"The hypothesis is not valid YAML: {error}") from error
