"""Simulate 128 copies of a machine at once, one in each bit of a vector register.

The inner loop is templates/lanes.wat. As WebAssembly it runs at native speed on every platform,
and needs no C compiler.
"""

import resource
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import accumulate

import numpy as np
import wasmtime
from numpy.typing import NDArray

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.machine import DONE, LEGAL, LIVE, Bytes, Machine

LANES = 128
MOST_CYCLES = 2520
"""Of tape at one time. It has many divisors, so most short loops fit it evenly."""

_WORD = LANES // 8
_PAGE = 65_536
_SHIFTS = np.arange(8, dtype=np.uint64).reshape(8, 1)
_LOW_BITS = np.uint64(0x0101010101010101)


class Lanes:
    def __init__(self, machine: Machine) -> None:
        graph = machine.graph
        self._bits = list(machine.streamed.values())
        variables = graph.first_gate + len(graph.gates)
        inputs = [1 + position for position in (*machine.streamed, *machine.held)]
        slots = np.argsort([0, *inputs, *range(1 + graph.inputs, variables)])
        self._word_of = np.stack([2 * slots, 2 * slots + 1], axis=1).astype(np.intp).ravel()
        """By literal."""
        first = 1 + len(self._bits)
        self._state = slice(2 * first, 2 * (first + machine.state_bits))

        tables = _WORD * self._word_of[[*_by_level(machine), *graph.latches]]
        sizes = {
            "values": 2 * variables,
            "counting": 1,
            "transactions": 1,
            "layout": 4,
            "next_values": len(graph.latches),
            "tables": 1 + (len(tables) + 2 * variables) // 4,
            "legal_log": MOST_CYCLES,
            "stimulus": MOST_CYCLES * len(self._bits),
        }
        *starts, words = accumulate(sizes.values(), initial=0)
        self._at = at = dict(zip(sizes, starts, strict=True))
        self._allocate(words)
        self._words[1] = 0xFF
        self._numbers[4 * at["tables"] :][: len(tables)] = tables
        self._watched = 4 * at["tables"] + len(tables)
        self._end = self._watched
        self._live = graph.outputs[LIVE]
        layout = [
            _WORD * at["stimulus"],
            _WORD * len(self._bits),
            2 * _WORD * (1 + graph.inputs),
            _WORD * at["next_values"],
            _WORD * at["tables"],
            4 * (self._watched - len(graph.latches)),
            4 * self._watched,
            *(_WORD * self._word_of[[graph.outputs[LEGAL], self._live]]),
            _WORD * at["counting"],
            _WORD * at["legal_log"],
            _WORD * self._word_of[graph.outputs[DONE]],
            _WORD * at["transactions"],
        ]
        self._numbers[4 * at["layout"] :][: len(layout)] = layout

    def load(self, states: Sequence[Bytes]) -> None:
        """Start a lane from each state. The other lanes do not count."""
        bits = np.zeros((len(states[0]), LANES), np.uint8)
        bits[:, : len(states)] = np.stack(states, axis=1)
        values = self._words[self._state]
        values[::2] = np.packbits(bits, axis=1, bitorder="little")
        values[1::2] = ~values[::2]
        counting = np.arange(LANES) < len(states)
        self._words[self._at["counting"]] = np.packbits(counting, bitorder="little")

    @property
    def transactions(self) -> int:
        """Completed so far, in the lanes that counted."""
        return int(self._words[self._at["transactions"]].view("<u8")[0])

    def retire(self, lane: int) -> None:
        self._words[self._at["counting"], lane // 8] &= 0xFF ^ 1 << lane % 8

    def watch(self, literals: Sequence[int] | NDArray[np.intp]) -> None:
        self._watched_words = self._word_of.take(literals)
        self._end = self._watched + len(literals)
        self._numbers[self._watched : self._end] = _WORD * self._watched_words

    def play(self, tapes: Sequence[Bytes], cycles: int) -> Iterator[int]:
        """Run for `cycles`, repeating the tapes, which are equally long and fit `MOST_CYCLES`.

        Stops inside each cycle in which a watched literal is 1 in a live lane, and yields its
        number. To get past it, the caller must watch other literals, or retire the lane.
        """
        period = self._lay_out(tapes)
        layout, cycle = _WORD * self._at["layout"], 0
        while (
            cycle := self._run(self._store, layout, cycle, cycles, period, 4 * self._end)
        ) < cycles:
            yield cycle

    def hits(self) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
        """The places in the watched list of the literals that are 1, and their bit in each lane."""
        counts = self._words[self._word_of[self._live]] & self._words[self._at["counting"]]
        ones = self._words[self._watched_words] & counts
        places = np.flatnonzero(ones.view(np.uint64).any(axis=1))
        return places, np.unpackbits(ones[places], axis=1, bitorder="little")

    def state(self, lane: int) -> Bytes:
        """As the present cycle found it."""
        return _of_lane(self._words[self._state][::2], lane)

    def legal(self, lane: int, cycles: int) -> NDArray[np.bool_]:
        """Which cycles of the last tapes the lane took. It skipped the others."""
        return _of_lane(self._words[self._at["legal_log"] :][:cycles], lane).astype(np.bool_)

    def _lay_out(self, tapes: Sequence[Bytes]) -> int:
        """Turn a byte for each lane into a bit for each lane, eight cycles at a time."""
        rows, period = tapes[0].shape
        stacked = np.zeros((rows, LANES, -(-period // 8) * 8), np.uint8)
        np.stack(tapes, axis=1, out=stacked[:, : len(tapes), :period])
        eights = stacked.view(np.uint64).reshape(rows, _WORD, 8, -1)
        stimulus = self._words[self._at["stimulus"] :][: period * len(self._bits)]
        stimulus = stimulus.reshape(period, len(self._bits), _WORD)
        for place, number in enumerate(self._bits):
            bits = (eights[number // 8] >> np.uint64(number % 8) & _LOW_BITS) << _SHIFTS
            stimulus[:, place] = np.bitwise_or.reduce(bits, axis=1).view(np.uint8)[:, :period].T
        return int(period)

    def _allocate(self, words: int) -> None:
        engine, module = _kernel()
        pages = 1 + words * _WORD // _PAGE
        self._store = store = wasmtime.Store(engine)
        try:
            memory = wasmtime.Memory(store, wasmtime.MemoryType(wasmtime.Limits(pages, pages)))
        except wasmtime.WasmtimeError as error:
            raise HarnessError(f"The search cannot have its {pages // 16 + 1} MiB.") from error
        run = wasmtime.Instance(store, module, [memory]).exports(store)["run"]
        assert isinstance(run, wasmtime.Func)
        self._run = run
        self._words = np.asarray(memory.get_buffer_ptr(store), np.uint8).reshape(-1, _WORD)
        self._numbers = self._words.view("<u4").ravel()


def _of_lane(words: Bytes, lane: int) -> Bytes:
    return np.asarray(words[:, lane // 8] >> lane % 8 & 1, np.uint8)


def _by_level(machine: Machine) -> Iterator[int]:
    """Each gate's operands and its own literal. Neighbours are independent, so they overlap."""
    graph = machine.graph
    levels = [0] * graph.first_gate
    for a, b in graph.gates:
        levels.append(1 + max(levels[a >> 1], levels[b >> 1]))
    for variable in sorted(range(graph.first_gate, len(levels)), key=levels.__getitem__):
        yield from (*graph.gates[variable - graph.first_gate], 2 * variable)


@cache
def _kernel() -> tuple[wasmtime.Engine, wasmtime.Module]:
    config = wasmtime.Config()
    config.parallel_compilation = False  # its threads would not survive a caller's fork
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        # Checking each address is slower than reserving 4 GiB of them, which a limit forbids.
        config.memory_reservation = config.memory_reservation_for_growth = 0
        config.memory_guard_size = 0
    engine = wasmtime.Engine(config)
    text = (files("tecpatl.gates") / "templates" / "lanes.wat").read_text("utf-8")
    return engine, wasmtime.Module(engine, text)
