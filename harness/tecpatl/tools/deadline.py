"""A limit on the wall time of all that one thread does, across tools. Passing it is no verdict."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """It is no `HarnessError`, which some gates answer by trying another way."""


@contextmanager
def time_allowed(seconds: float | None) -> Iterator[None]:
    token = _deadline.set(math.inf if seconds is None else time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def off_the_clock() -> Iterator[None]:
    """For work that is done once for all callers, and would never be done if each cut it short."""
    left = seconds_left()
    _deadline.set(math.inf)
    try:
        yield
    finally:
        _deadline.set(time.monotonic() + left)


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def check_deadline() -> None:
    if seconds_left() <= 0:
        raise OutOfTime
