"""Caches that threads can share, and that a fork cannot leave locked."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from tecpatl.tools.deadline import seconds_left

T = TypeVar("T")


class Memo(Generic[T]):
    """Bounded. Threads that want the same thing work it out once. Make only global ones."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._known: OrderedDict[Hashable, T] = OrderedDict()
        self._forget_threads()
        os.register_at_fork(after_in_child=self._forget_threads)

    def get(
        self, key: Hashable, work_out: Callable[[], T], lasts: Callable[[T], bool] = lambda _: True
    ) -> T:
        """A value of which `lasts` is false is for this caller alone."""
        with self._changed:
            while key in self._begun and seconds_left() > 0:
                self._changed.wait(min(seconds_left(), threading.TIMEOUT_MAX))
            if key in self._known:
                self._known.move_to_end(key)
                return self._known[key]
            self._begun.add(key)
        try:
            if lasts(value := work_out()):
                with self._changed:
                    self._known[key] = value
                    if len(self._known) > self._size:
                        self._known.popitem(last=False)
            return value
        finally:
            with self._changed:
                self._begun.discard(key)
                self._changed.notify_all()

    def clear(self) -> None:
        with self._changed:
            self._known.clear()

    def _forget_threads(self) -> None:
        """A fork has none of the threads that were at work."""
        self._changed = threading.Condition()
        self._begun: set[Hashable] = set()


class cached_property(Generic[T]):
    """As in Python 3.12. That of 3.11 holds one lock for all instances while it works."""

    def __init__(self, work_out: Callable[[Any], T]) -> None:
        self._work_out = work_out

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._work_out.__name__] = self._work_out(instance)
        return value
