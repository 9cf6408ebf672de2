"""One stream in, one stream out, results in order, within limits.

`tecpatl_scoreboard` in gates/templates/checkers.v has the same rules, for the formal gate.
"""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import ceil, floor
from typing import NoReturn

from .bench import Agent
from .channels import Channel, Sink, Source, Word

_PATIENCE = 1000
"""Cycles with no transfer after which `drain` gives up, if no limit has been broken by then."""
_PACES = ((1, 1), (0.5, 1), (1, 0.5), (0.1, 0.9), (0.9, 0.1))

Answer = Mapping[str, int | range]
"""For each port, its right value, or a range of them. A range may wrap, so it may be signed."""


def within(true: float | Fraction, tolerance: int, least: int, most: int) -> range:
    """The integers from `least` to `most` that are at most `tolerance` from the true value."""
    return range(max(least, ceil(true) - tolerance), min(most, floor(true) + tolerance) + 1)


def _nearest(right: int | range, value: int, bits: int) -> int:
    if not isinstance(right, range):
        return right
    if not right or right.step != 1:
        raise ValueError(f"{right} is no range of right values: it is empty, or has gaps")
    least, most, size = right[0], right[-1], 1 << bits
    if (value - least) % size <= most - least:
        return value
    return (least if (least - value) % size < (value - most) % size else most) % size


@dataclass(frozen=True)
class _Due:
    transaction: int
    request: Word
    result: Answer
    accepted: int = 0


@dataclass(eq=False)
class Scoreboard(Agent):
    """A stall is a cycle in which a result is offered and not taken. A limit of None is off."""

    source: Channel
    sink: Channel
    predict: Callable[[Word], Answer | Sequence[Answer]]
    """The result of a request, or a list of any number. It is asked once for each, in order."""
    latency: int | None = None
    """A result is on offer this many cycles after its request was accepted, stalls aside."""
    wait: int | None = None
    """A request is refused in at most this many cycles, stalls aside."""
    interval: int | None = None
    """In n cycles of valid requests and a ready sink, (n - wait) / interval are accepted."""
    silence: int | None = None
    """The most cycles in a row with no result on offer while one is due, or with a request
    refused while none is."""
    capacity: int | None = None
    """The most results that may be due."""
    same_cycle: bool = True
    """A result may be offered as soon as its request is, and move in the cycle that it does."""

    def __post_init__(self) -> None:
        if self.interval is not None and self.wait is None:
            raise ValueError("a limit on the interval needs one on the wait")
        self.reset()
        self.source.tb.attach(_Intake(self), self.source.valid_port)
        self.sink.tb.attach(self, self.sink.valid_port)

    def reset(self) -> None:
        self._due: deque[_Due] = deque()
        self._offered: list[_Due] | None = None
        self._arrived: dict[int, int] = {}
        """How many results the newest request added, by its cycle."""
        self._now = self._waited = self._debt = self._refused = self._silent = 0

    @property
    def due(self) -> int:
        """How many results of accepted requests have not been transferred."""
        return len(self._due)

    def observe_source(self) -> None:
        source, sink = self.source, self.sink
        self._waited = self._waited + (not sink.stalled) if source.stalled else 0
        self._refused = self._refused + 1 if source.stalled and not self._due else 0
        if source.word is None:
            self._debt = 0
            return
        number = source.offers
        if self._offered is None:
            results = self.predict(source.word)
            results = results if isinstance(results, Sequence) else [results]
            self._offered = [_Due(number, source.word, result) for result in results]
        if source.moved:
            self._due += (replace(due, accepted=self._now) for due in self._offered)
            self._arrived, self._offered = {source.tb.cycles: len(self._offered)}, None
        self._check_intake(_Due(number, source.word, {}))

    def _check_intake(self, offer: _Due) -> None:
        wait, sink = self.wait, self.sink
        if wait is not None and self._waited > wait:
            self._fail(
                "wait", f"a request may be refused in at most {wait} cycles, stalls aside", offer
            )
        if self.silence is not None and self._refused > self.silence:
            text = f"with no result due, a request may be refused for at most {self.silence} cycles"
            self._fail("progress", text, offer)
        if self.interval is not None and wait is not None:
            eager = sink.ready_port not in sink.tb.widths or sink.tb.read(sink.ready_port)
            self._debt = max(0, self._debt + 1 - self.interval * self.source.moved) if eager else 0
            if self._debt > wait:
                text = f"at full pace, a request must be accepted every {self.interval} cycles"
                self._fail("rate", text, offer)

    def observe(self) -> None:
        sink, due = self.sink, self._due
        # On another clock, the source's last transfer may have been some steps ago.
        earlier = len(due) - self._arrived.get(sink.tb.cycles, 0)
        self._silent = self._silent + 1 if earlier and sink.word is None else 0
        if sink.word is not None:
            self._check_result(sink.word, earlier)
        if due and self.latency is not None:
            age = self._now - due[0].accepted + (sink.word is None)
            if age > self.latency:
                text = f"a result must be offered within {self.latency} cycles, stalls aside"
                self._fail("latency", text, due[0])
        if self.silence is not None and self._silent > self.silence:
            text = (
                f"while a result is due, at most {self.silence} cycles in a row may pass "
                "with no offer"
            )
            self._fail("progress", text, due[0])
        if sink.moved:
            due.popleft()
        if self.capacity is not None and len(due) > self.capacity:
            self._fail("capacity", f"at most {self.capacity} results may be due at once", due[-1])
        self._now += not sink.stalled

    def _check_result(self, word: Word, earlier: int) -> None:
        owed = self._due or (self.sink.stalled and self._offered) or ()
        if not owed or not (earlier or self.same_cycle):
            text = f"{self.sink.valid_port} is 1, but no request is due a result"
            self.sink.tb.fail("order", text, actual=word)
        answer, widths = owed[0].result, self.sink.tb.widths
        actual = {name: word[name] for name in answer}
        expected = {name: _nearest(answer[name], word[name], widths[name]) for name in answer}
        if actual != expected:
            text = (
                "each result must be in its range, of which the nearest end is given as expected"
                if any(isinstance(right, range) for right in answer.values())
                else "each result must be right, and in the order of the requests"
            )
            self._fail("result", text, owed[0], expected=expected, actual=actual)

    def _fail(self, rule: str, text: str, due: _Due, **values: Word) -> NoReturn:
        self.sink.tb.fail(rule, text, transaction=due.transaction, request=due.request, **values)

    async def run(self, requests: Iterable[Word]) -> int:
        """Send these, and wait for their results. Returns the cycles that it took."""
        source, _ = self.ends()
        source.send(*requests)
        return await self.drain()

    async def drain(self) -> int:
        """Run until all that was sent has been answered. Returns the cycles that it took."""
        (source, sink), cycles = self.ends(), 0
        limits = (self.latency, self.wait, self.silence)
        patience = _PATIENCE + max(limit or 0 for limit in limits)

        def has_moved(sent: int, taken: int) -> bool:
            return len(source.transfers) > sent or len(sink.transfers) > taken

        while self._due or not source.is_idle:
            moved = partial(has_moved, len(source.transfers), len(sink.transfers))
            cycles += await sink.tb.until(moved, within=patience, what="the next transfer")
        return cycles

    async def vary_pace(self, request: Callable[[], Word], count: int = 12) -> None:
        """`count` requests at each of several paces, then with a long stall, and a rest."""
        source, sink = self.ends()
        for source_pace, sink_pace in _PACES:
            source.set_pace(source_pace)
            sink.set_pace(sink_pace)
            await self.run(request() for _ in range(count))
        source.set_pace(1)
        sink.wait_for_valid()
        await self.run(request() for _ in range(count))
        sink.set_pace(0)
        source.send(*(request() for _ in range((self.capacity or count) + 2)))
        await sink.tb.cycle(2 * self._span + (self.capacity or count))
        sink.set_pace(1)
        await self.drain()
        await sink.tb.cycle(2 * self._span)

    async def vary_reset(self, request: Callable[[], Word]) -> None:
        """Reset at moments throughout a burst. No result may outlive it, and the next is right."""
        source, sink = self.ends()
        span = self._span + 3
        for number, moment in enumerate(range(1, span, 1 + span // 24)):
            source.set_pace(1)
            sink.set_pace(number % 2)
            source.send(*(request() for _ in range(moment)))
            await sink.tb.cycle(moment)
            await sink.tb.reset()
            sink.set_pace(1)
            await sink.tb.cycle(self._span if number % 3 == 2 else 0)
            await self.run([request()])

    @property
    def _span(self) -> int:
        return 1 + (self.latency or self.silence or 16)

    def ends(self) -> tuple[Source, Sink]:
        if not (isinstance(self.source, Source) and isinstance(self.sink, Sink)):
            raise TypeError("only a scoreboard between a Source and a Sink can send")
        return self.source, self.sink


class _Intake(Agent):
    """The scoreboard's other half, which runs on the source's clock."""

    def __init__(self, board: Scoreboard) -> None:
        self._board = board

    def reset(self) -> None:
        self._board.reset()

    def observe(self) -> None:
        self._board.observe_source()
