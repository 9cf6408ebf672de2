"""Tapes for the search: inputs with habits, and variations on a tape that went somewhere."""

import random
from collections.abc import Iterable, Sequence

import numpy as np

from tecpatl.gates.formal.machine import Bytes, Machine, Port

_HABITS_PER_PORT = 48
_HABIT_CYCLES = 4096
_CHANGE_RATES = (1, 1, 1, 0.5, 0.25, 0.1, 0.03, 0.01, 0.002)
_DENSITIES = (0.02, 0.1, 0.25, 0.5, 0.5, 0.5, 0.75, 0.9, 0.98)
_LONGEST_LOOP = 512
_BUSY_DENSITIES = (0.97, 0.97, 0.9, 0.9, 0.5, 0.25)


class Stimulus:
    """Every choice comes from `rng`, whose stream is the same on every machine."""

    def __init__(
        self,
        machine: Machine,
        recordings: Sequence[Bytes],
        constants: Iterable[int],
        rng: random.Random,
    ) -> None:
        self._rng = rng
        self._rows = machine.rows
        self._recordings = recordings
        # Several resets can only end, so each is an input like any other.
        reset = machine.miter.task.reset
        self._reset = reset and (machine.ports[reset.port].rows, reset.active)
        self._ports = [p for name, p in machine.ports.items() if not reset or name != reset.port]
        constants = sorted(set(constants))
        self._lengths = [value for value in constants if 4 <= value <= _HABIT_CYCLES]
        self._habits = {port: self._make_habits(port, constants) for port in self._ports}

    def habitual(self, cycles: int) -> Bytes:
        """Each port follows a habit of its own, whatever the others do."""
        tape = np.zeros((self._rows, cycles), np.uint8)
        for port in self._ports:
            tape[port.rows] = self._habit(port, cycles)
        return self.without_reset(tape)

    def fresh(self, cycles: int) -> Bytes:
        """Busy handshakes, and new data in every cycle: mostly uniform, or else near a corner."""
        rng, tape = self._rng, np.zeros((self._rows, cycles), np.uint8)
        for port in self._ports:
            rows = tape[port.rows]
            if port.width == 1:
                rows[:] = self._chances(rng.choice(_BUSY_DENSITIES), 1, cycles)
                continue
            rows[:], move = self._noise(rows), rng.random()
            if move < 0.1:
                rows &= self._noise(rows) & self._noise(rows)
            elif move < 0.2:
                rows |= self._noise(rows) | self._noise(rows)
            elif move < 0.3:  # small, or small and negative
                high = port.encoded([-1 << rng.randrange(1, port.width)])
                rows[:] = np.where(self._chances(0.5, 1, cycles), rows | high, rows & ~high)
            elif move < 0.4:
                rows[:] = np.where(self._chances(0.25, 1, cycles), self._habit(port, cycles), rows)
        return self.without_reset(tape)

    def recorded(self) -> Bytes:
        return self._rng.choice(self._recordings) if self._recordings else self.habitual(256)

    def varied(self, tape: Bytes, position: int, cycles: int) -> Bytes:
        """What might follow the first `position` cycles of `tape`. Most such tapes never reset."""
        rng = self._rng
        pieces: list[Bytes] = []
        left = cycles
        while left > 0:
            # A few moves fill a tape of any length, and the first come early.
            length = self._length(left) if len(pieces) < 12 else left
            if position >= tape.shape[1]:
                tape, position = self._splice(tape[:, -1])
            move = rng.random()
            if move < 0.4:
                piece = tape[:, position : position + length]
                position += length
            elif move < 0.55:
                piece = _repeated(tape[:, max(0, position - 1)][:, None], length)
            elif move < 0.75:
                piece = self._loop(tape, position, length)
            elif move < 0.8:
                piece = np.repeat(tape[:, position : position + length], rng.randint(2, 4), axis=1)
                position += length
            elif move < 0.9:
                piece = self.habitual(length)
            else:
                tape, position = self._splice(tape[:, position])
                continue
            pieces.append(piece)
            left -= piece.shape[1]
        varied = self.without_reset(np.concatenate(pieces, axis=1)[:, :cycles].copy())
        while self._ports and rng.random() < 0.5:
            self._perturb(varied)
        if self._reset and rng.random() < 0.1:
            varied[self._reset[0], self._length(cycles) - 1] = self._reset[1]
        return varied

    def perturbed(self, tape: Bytes) -> Bytes:
        """The same, but for what one or two ports do."""
        tape = tape.copy()
        for _ in range(self._rng.choice((1, 1, 2)) if self._ports else 0):
            self._perturb(tape)
        return tape

    def steady(self, tape: Bytes, position: int, cycles: int) -> Bytes:
        """Go on doing the same: wait, loop, or do again what led to `position`."""
        position = min(position, tape.shape[1] - 1)
        move = self._rng.random()
        if move < 0.35:
            steady = _repeated(tape[:, position : position + 1], cycles)
        elif move < 0.7:
            steady = _repeated(self._loop(tape, position, cycles), cycles)
        else:
            steady = _repeated(tape, cycles, position)
        return self.without_reset(steady)

    def without_reset(self, tape: Bytes) -> Bytes:
        if self._reset:
            tape[self._reset[0]] = 1 - self._reset[1]
        return tape

    def _length(self, most: int) -> int:
        """As often short as long, and sometimes near a number that the design knows."""
        rng = self._rng
        if rng.random() < 0.15:
            known = (
                rng.choice(self._lengths or [1]) if rng.random() < 0.5 else 1 << rng.randint(3, 11)
            )
            if known + 2 <= most:
                return max(1, known + rng.randint(-2, 2))
        return min(most, rng.randint(1, 1 << rng.randrange(most.bit_length() + 1)))

    def _loop(self, tape: Bytes, position: int, cycles: int) -> Bytes:
        """The stretch before `position`, over and over. It begins where the inputs were alike."""
        if position == 0:
            return _repeated(tape[:, :1], cycles)
        past = tape[:, max(0, position - _LONGEST_LOOP) : position]
        alike = np.flatnonzero(self._alike(past[:, :-1], past[:, -1]))
        if len(alike) and self._rng.random() < 0.8:
            loop = past[:, 1 + alike[-self._length(len(alike))] :]
        else:
            loop = past[:, -self._length(past.shape[1]) :]
        return _repeated(loop, -(-cycles // loop.shape[1]) * loop.shape[1])

    def _splice(self, column: Bytes) -> tuple[Bytes, int]:
        """A place in a recording: its start, or where its inputs are like these."""
        tape = self.recorded()
        if self._rng.random() < 0.3:
            return tape, 0
        alike = np.flatnonzero(self._alike(tape, column))
        return tape, int(self._rng.choice(alike if len(alike) else range(tape.shape[1])))

    def _alike(self, tape: Bytes, column: Bytes) -> Bytes:
        """The cycles in which the one-bit ports, which carry a protocol, have these values."""
        rows = [port.first_row for port in self._ports if port.width == 1]
        return np.asarray((tape[rows] == column[rows, None]).all(axis=0), np.uint8)

    def _perturb(self, tape: Bytes) -> None:
        rng, cycles = self._rng, tape.shape[1]
        port = rng.choice(self._ports)
        start = 0 if rng.random() < 0.4 else self._length(cycles) - 1
        length = cycles - start if rng.random() < 0.4 else self._length(cycles - start)
        span = tape[port.rows, start : start + length]
        move = rng.random()
        if move < 0.5:
            span[:] = self._habit(port, length)
        elif move < 0.7:
            span[:] = self._habit(port, 1)
        elif move < 0.85:
            span[:] = span[:, :1].copy()
        else:  # the port's edges come a little sooner or later, and so meet other events
            span[:] = np.roll(span, rng.choice((-3, -2, -1, 1, 2, 3)), axis=1)

    def _habit(self, port: Port, cycles: int) -> Bytes:
        habit = self._rng.choice(self._habits[port])
        start = self._rng.randrange(_HABIT_CYCLES)
        if start + cycles <= _HABIT_CYCLES:
            return habit[:, start : start + cycles]
        return _repeated(habit, cycles, start)

    def _make_habits(self, port: Port, constants: Sequence[int]) -> list[Bytes]:
        """Each has its own chance of a change, density of ones, and taste for special values."""
        rng, top = self._rng, 1 << port.width - 1
        corners = [0, 1, 2, 3, -1, -2, top, top - 1, top + 1]
        pieces = [
            value >> shift
            for value in constants
            for shift in range(0, value.bit_length(), port.width)
        ]
        habits = []
        for _ in range(_HABITS_PER_PORT if port.width <= 64 else _HABITS_PER_PORT // 4):
            density = rng.choice(_DENSITIES) if port.width == 1 or rng.random() < 0.5 else 0.5
            bits = self._chances(density, port.width, _HABIT_CYCLES)
            values = np.packbits(bits, axis=0, bitorder="little")
            if port.width > 1 and (taste := rng.choice((0, 0, 0.05, 0.5, 1))):
                pool = rng.choice(
                    (corners, pieces or corners, [rng.getrandbits(port.width) for _ in range(8)])
                )
                special = port.encoded(rng.choices(pool, k=rng.choice((1, 2, 4, 16))))
                picks = np.frombuffer(rng.randbytes(_HABIT_CYCLES), np.uint8) % special.shape[1]
                values = np.where(self._chances(taste, 1, _HABIT_CYCLES), special[:, picks], values)
            changes = self._chances(rng.choice(_CHANGE_RATES), 1, _HABIT_CYCLES)[0]
            habits.append(np.ascontiguousarray(values[:, np.cumsum(changes) % _HABIT_CYCLES]))
        return habits

    def _noise(self, like: Bytes) -> Bytes:
        return np.frombuffer(self._rng.randbytes(like.size), np.uint8).reshape(like.shape)

    def _chances(self, probability: float, rows: int, cycles: int) -> Bytes:
        draws = np.frombuffer(self._rng.randbytes(2 * rows * cycles), "<u2").reshape(rows, cycles)
        return np.asarray(draws <= int(probability * 0xFFFF), np.uint8)


def _repeated(tape: Bytes, cycles: int, start: int = 0) -> Bytes:
    """A new tape of `cycles`, which goes round `tape` from `start`."""
    times = -(-(start + cycles) // tape.shape[1])
    return np.tile(tape, times)[:, start : start + cycles]
