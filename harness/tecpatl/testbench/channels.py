"""Valid/ready channels: watch one, be its source, or be its sink. docs/streams.md shows them."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle

from .bench import Agent, Harness

Word = Mapping[str, int]
"""The ports that travel with a valid, by name."""

Pace = float | Sequence[int] | Callable[[], object]
"""Whether to go in a cycle: a probability, a pattern that repeats, or a function to ask."""


class Channel(Agent):
    """Watches `PREFIXvalid` and `PREFIXready`. With no such ready, every offer is a transfer.

    The payload is each other port that begins with the prefix, unless `payload` lists them.
    `masks` gives, for a port, the bits that have meaning, as a function of the other ports.
    """

    def __init__(
        self,
        tb: Harness,
        prefix: str,
        *,
        payload: Iterable[str] | None = None,
        masks: Mapping[str, Callable[[Word], int]] | None = None,
    ) -> None:
        self.tb, self.valid_port, self.ready_port = tb, f"{prefix}valid", f"{prefix}ready"
        if self.valid_port not in tb.widths:
            raise ValueError(f"{self.valid_port} is not one of the ports {', '.join(tb.widths)}")
        others = (self.valid_port, self.ready_port, *tb.clocks_and_resets)
        if payload is None:
            payload = (n for n in tb.widths if n.startswith(prefix) and n not in others)
        self.payload = tuple(payload)
        self._masks = masks or {}
        self.on_transfer: list[Callable[[Word], object]] = []
        self.reset()
        tb.attach(self, self.valid_port)

    def reset(self) -> None:
        self.word: Word | None = None
        """What was on offer in the last cycle."""
        self.moved = self.stalled = False
        """Whether that was transferred, or refused."""
        self.transfers: list[Word] = []
        """Since the last reset."""

    def observe(self) -> None:
        tb, owed = self.tb, self.word if self.stalled else None
        self.word = self._read() if tb.read(self.valid_port) else None
        if owed is not None and self.word != owed:
            self._broke_its_offer(owed)
        offered = self.word is not None
        self.moved = offered and (self.ready_port not in tb.widths or tb.read(self.ready_port) == 1)
        self.stalled = offered and not self.moved
        if self.word is not None and self.moved:
            self.transfers.append(self.word)
            for listener in self.on_transfer:
                listener(self.word)

    @property
    def offers(self) -> int:
        """How many words have been offered since the last reset, transferred or not."""
        return len(self.transfers) + self.stalled

    def expect(self, expected: Word, rule: str, text: str) -> None:
        """Fail the design unless these ports of the word on offer have these values."""
        if self.word is None:
            raise ValueError(f"there is no word to compare, for {self.valid_port} is 0")
        actual = {name: self.word[name] for name in expected}
        if actual != expected:
            self.tb.fail(rule, text, transaction=self.offers, expected=expected, actual=actual)

    def _read(self) -> Word:
        word = {name: self.tb.read(name) for name in self.payload if name not in self._masks}
        return word | {name: self.tb.read(name, mask(word)) for name, mask in self._masks.items()}

    def _broke_its_offer(self, owed: Word) -> None:
        self.tb.fail(
            "hold",
            f"once {self.valid_port} is 1, it must stay 1 with the same data until the transfer",
            transaction=len(self.transfers) + 1,
            expected={self.valid_port: 1, **owed},
            actual={self.valid_port: int(self.word is not None), **(self.word or {})},
        )


class _Paced(Channel):
    def __init__(
        self,
        tb: Harness,
        prefix: str,
        pace: Pace = 1,
        *,
        payload: Iterable[str] | None = None,
        masks: Mapping[str, Callable[[Word], int]] | None = None,
    ) -> None:
        super().__init__(tb, prefix, payload=payload, masks=masks)
        self.set_pace(pace)

    def set_pace(self, pace: Pace) -> None:
        self._goes: Callable[[], object]
        if isinstance(pace, int | float):
            self._goes = lambda: self.tb.chance(pace)
        else:
            self._goes = pace if callable(pace) else cycle(pace).__next__


class Source(_Paced):
    """Offers words in order, and holds each until it is accepted. Between them, data is random."""

    def reset(self) -> None:
        super().reset()
        self._queue: deque[tuple[int, Word]] = deque()

    def send(self, *words: Word, delay: int = 0) -> None:
        """Queue words, to be offered after `delay` cycles or more. A port left out is random."""
        for word in words:
            self._queue.append((self.tb.cycles + delay, {**self._noise(), **word}))

    @property
    def is_idle(self) -> bool:
        return not self._queue

    def drive(self) -> Word:
        if self.stalled or (self._queue and self._queue[0][0] <= self.tb.cycles and self._goes()):
            return {**self._queue[0][1], self.valid_port: 1}
        return {**self._noise(), self.valid_port: 0}

    def observe(self) -> None:
        super().observe()
        if self.moved:
            self._queue.popleft()

    def _noise(self) -> Word:
        return {name: self.tb.random.getrandbits(self.tb.widths[name]) for name in self.payload}


class Sink(_Paced):
    """Takes words at its pace. They collect in `transfers`."""

    def wait_for_valid(self) -> None:
        """From now on, be ready only for a word that has been on offer for a cycle."""
        self.set_pace(lambda: self.stalled)

    def drive(self) -> Word:
        return (
            {self.ready_port: int(bool(self._goes()))} if self.ready_port in self.tb.widths else {}
        )


class SparePins(Agent):
    """The bits that no signal names: random in every input, and as given in these outputs."""

    def __init__(self, tb: Harness, **outputs: int) -> None:
        self._tb, self._outputs = tb, outputs
        others = (*tb.clocks_and_resets, *tb.signals.pins)
        self._inputs = [name for name in tb.inputs if name not in others]
        tb.attach(self)

    def drive(self) -> Word:
        return {name: self._tb.random.getrandbits(self._tb.widths[name]) for name in self._inputs}

    def observe(self) -> None:
        tb = self._tb
        for port, value in self._outputs.items():
            named = tb.signals.mask(port)
            if (actual := tb.read(port, ~named)) != value:
                which = f"apart from the bits of its signals, {port}" if named else port
                text = f"{which} must always have the value in the spec"
                tb.fail("pins", text, expected={port: value}, actual={port: actual})

    def reset(self) -> None:
        self.observe()
