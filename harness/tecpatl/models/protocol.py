"""What every back end takes and gives."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from tecpatl.errors import HarnessError, InputError
from tecpatl.models.redaction import redact

SAMPLING = (
    "temperature",
    "top_p",
    "top_k",
    "min_p",
    "presence_penalty",
    "frequency_penalty",
    "repetition_penalty",
)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str


@dataclass(frozen=True)
class ToolMessage(Message):
    """A message that calls tools, or answers such a call."""

    fields: Mapping[str, object]
    """Sent beside the content. Providers want their calls and signed reasoning back unchanged."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: Mapping[str, object] | None
    """None where they are no JSON object."""


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    prompt: float
    completion: float

    def cost_usd(self, prompt_tokens: int, completion_tokens: int) -> float:
        return (self.prompt * prompt_tokens + self.completion * completion_tokens) / 1e6


@dataclass(frozen=True)
class ModelSettings:
    """None leaves the choice to the back end."""

    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    api_base: str | None = None
    api_key_env: str | None = None
    """The name of the variable that holds the key, in place of the provider's usual one."""
    timeout_seconds: float | None = None
    price: Price | None = None
    """In place of litellm's price list."""
    tools: tuple[Mapping[str, object], ...] = ()
    """Functions that an API model may call, as OpenAI describes them."""
    on_text: Callable[[str], None] | None = field(default=None, compare=False)
    """Given each piece of a reply as it comes, where the back end streams."""
    on_break: Callable[[], None] | None = field(default=None, compare=False)
    """Called when a try fails: its pieces are void, and a retry begins anew."""
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    repetition_penalty: float | None = None

    @property
    def sampling(self) -> dict[str, float]:
        """Those of `SAMPLING` that are set."""
        return {name: value for name in SAMPLING if (value := getattr(self, name)) is not None}


@dataclass(frozen=True)
class Reply:
    text: str
    reasoning: str | None = None
    truncated: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost_usd: float | None = None
    """None is unknown, which is not zero."""
    billed: bool = False
    """Whether someone pays `cost_usd` for this call."""
    parameters: Mapping[str, object] = field(default_factory=dict)
    """What was really sent beside the messages, in the provider's own words. Plain JSON."""
    seconds: float = 0.0
    calls: tuple[ToolCall, ...] = ()
    turn: Message | None = None
    """Where tools were offered: this reply, as the next request is to repeat it."""

    def __post_init__(self) -> None:
        """A figure that cannot be true is unknown. A negative cost would refill a budget."""
        for name in ("prompt_tokens", "completion_tokens"):
            if not is_count(getattr(self, name)):
                object.__setattr__(self, name, None)
        if not (isinstance(self.cost_usd, int | float) and 0 <= self.cost_usd < math.inf):
            object.__setattr__(self, "cost_usd", None)


def is_count(tokens: object) -> bool:
    return type(tokens) is int and 0 <= tokens < 2**31


class ProviderError(HarnessError):
    """A call gave no reply. The message goes into traces, so it is cleaned of what is private."""

    def __init__(self, message: str, *, fatal: bool = False, may_be_billed: bool = True) -> None:
        super().__init__(redact(message))
        self.may_be_billed = may_be_billed
        """False where the provider refused the call, so that a budget need not count it."""
        self.fatal = fatal
        """Every other call to this model would fail too, as with a refused key."""


class Outage(ProviderError):
    """The provider is down or busy, so the same call may work later."""

    def __init__(
        self,
        message: str,
        *,
        may_be_billed: bool = True,
        asked_wait: float = 0.0,
        is_broken_reply: bool = False,
        may_be_a_mistake: bool = False,
    ) -> None:
        super().__init__(message, may_be_billed=may_be_billed)
        self.asked_wait = asked_wait
        self.is_broken_reply = is_broken_reply
        self.may_be_a_mistake = may_be_a_mistake
        """A wrong address or setting would fail in the same way."""


class MissingKeyError(HarnessError):
    """Raised before any call, so that a sweep can skip the model and name its secret."""

    def __init__(self, model: str, variables: Sequence[str]) -> None:
        super().__init__(f"{model} needs a key. Set {' or '.join(variables)}.")
        self.variables = tuple(variables)


class UnknownPriceError(InputError):
    def __init__(self, model: str) -> None:
        super().__init__(
            f"{model} is billed at an unknown price, so no budget can hold it.\n"
            f"Give it in dollars per million tokens: --price {model}=IN,OUT, or the same in "
            "TECPATL_PRICES."
        )


class Author(Protocol):
    """What a trace says of whoever wrote its replies."""

    @property
    def name(self) -> str:
        """Safe to record in a trace."""

    @property
    def scripted(self) -> bool:
        """A scripted model's runs count in no result."""

    @property
    def identity(self) -> Mapping[str, str]:
        """What the name leaves open, such as the weights' revision and the server's version."""


class Model(Author, Protocol):
    """An author that we can call. Threads may share one."""

    @property
    def provider(self) -> str:
        """Models with the same provider share its rate limits."""

    @property
    def billed(self) -> bool: ...

    def worst_case_usd(self, messages: Sequence[Message]) -> float | None:
        """The most that `complete(messages)` can be billed; None when the price is unknown."""

    def complete(self, messages: Sequence[Message], *, seed: int | None) -> Reply:
        """Raises ProviderError when there is no reply."""
