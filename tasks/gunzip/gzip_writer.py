"""Writes gzip files bit by bit, good or bad, and leaves every choice to the caller."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Self

END = 256
# By symbol. Each goes on, by the same rule, through the two symbols that are not allowed.
LENGTH_BITS = {s: 0 if s < 265 or s == 285 else (s - 261) // 4 for s in range(257, 288)}
LENGTH_BASE = {
    s: s - 254 if s < 265 else 3 + (4 + (s - 1) % 4 << n) for s, n in LENGTH_BITS.items()
}
LENGTH_BASE[285] = 258
DISTANCE_BITS = [max(0, symbol // 2 - 1) for symbol in range(32)]
DISTANCE_BASE = list(accumulate((1 << bits for bits in DISTANCE_BITS[:-1]), initial=1))
RUN_BITS = {16: 2, 17: 3, 18: 7}
RUN_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]

Lengths = Mapping[int, int]
"""A Huffman code: the length of each symbol that has one."""
Run = tuple[int, int]
"""A symbol of the code-length alphabet, and its extra bits."""


@dataclass(frozen=True)
class Copy:
    length: int
    distance: int
    symbol: int | None = None
    """For the length, if not the usual one."""
    bits: str | None = None
    """In place of the distance's code."""


Token = int | Copy | str
"""A literal, a copy, or raw bits such as "01"."""


def balanced(symbols: Iterable[int]) -> Lengths:
    """A complete code for two symbols or more."""
    ordered = sorted(set(symbols))
    bits = (len(ordered) - 1).bit_length()
    short = (1 << bits) - len(ordered)
    return {symbol: bits - (rank < short) for rank, symbol in enumerate(ordered)}


def comb(symbols: Sequence[int]) -> Lengths:
    """A complete code that is as deep as can be: 1, 2, 3 ... bits, and the last length twice."""
    return {symbol: min(rank, len(symbols) - 1) for rank, symbol in enumerate(symbols, 1)}


def runs_of(lengths: Iterable[int]) -> list[Run]:
    runs = []
    for length, group in groupby(lengths):
        left = len(list(group))
        if length:
            runs.append((length, 0))
            left -= 1
        while left >= 3:
            symbol, least, most = (
                (16, 3, 6) if length else (17, 3, 10) if left < 11 else (18, 11, 138)
            )
            runs.append((symbol, min(left, most) - least))
            left -= min(left, most)
        runs += [(length, 0)] * left
    return runs


def _codes(lengths: Lengths) -> dict[int, str]:
    codes, space = {}, 0
    for length, symbol in sorted((n, s) for s, n in lengths.items()):
        codes[symbol] = f"{space >> 15 - length:0{length}b}"[-length:]
        space += 1 << 15 - length
    return codes


class Gzip:
    """A file: a header, blocks, a trailer, and perhaps more members. Every method returns it.

    A trailer fits what a decoder would send if it overlooked a fault, so it hides no such lapse.
    """

    def __init__(self, padding: str = "1") -> None:
        self.blocks: list[int] = []
        """The offset of the byte in which each begins."""
        self.data = bytearray()
        self._bits, self._padding, self._member = "", padding, 0

    def __bytes__(self) -> bytes:
        return bytes(int(self._bits[n : n + 8][::-1], 2) for n in range(0, len(self._bits), 8))

    def raw(self, data: bytes) -> Self:
        self._bits += self._padding * (-len(self._bits) % 8)
        for byte in data:
            self._put(byte, 8)
        return self

    def flip(self, byte: int, bit: int) -> Self:
        at = (8 * byte + bit) % len(self._bits)
        self._bits = self._bits[:at] + "10"[int(self._bits[at])] + self._bits[at + 1 :]
        return self

    def insert(self, byte: int, bits: str, bit: int = 0) -> Self:
        at = (8 * byte + bit) % len(self._bits)
        self._bits = self._bits[:at] + bits + self._bits[at:]
        return self

    def cut(self, size: int) -> Self:
        self._bits = self._bits[: 8 * size]
        return self

    def header(
        self,
        *,
        text: bool = False,
        crc: bool = False,
        extra: bytes | None = None,
        name: bytes | None = None,
        comment: bytes | None = None,
        stamp: bytes = bytes(6),
    ) -> Self:
        flags = (text, crc, extra is not None, name is not None, comment is not None)
        header = b"\x1f\x8b\x08" + bytes([sum(flag << n for n, flag in enumerate(flags))]) + stamp
        if extra is not None:
            header += len(extra).to_bytes(2, "little") + extra
        header += b"".join(field + b"\0" for field in (name, comment) if field is not None)
        if crc:
            header += zlib.crc32(header).to_bytes(4, "little")[:2]
        self._member = len(self.data)
        return self.raw(header)

    def trailer(self) -> Self:
        data = self.data[self._member :]
        return self.raw(zlib.crc32(data).to_bytes(4, "little") + len(data).to_bytes(4, "little"))

    def stored(self, data: bytes, *, final: bool = True, kind: int = 0) -> Self:
        self._begin(kind, final)
        self.data += data
        sizes = (len(data), len(data) ^ 0xFFFF)
        return self.raw(b"".join(size.to_bytes(2, "little") for size in sizes) + data)

    def fixed(self, tokens: Iterable[Token], *, final: bool = True, kind: int = 1) -> Self:
        self._begin(kind, final)
        literals = dict(enumerate([8] * 144 + [9] * 112 + [7] * 24 + [8] * 8))
        return self._body(tokens, literals, dict.fromkeys(range(32), 5))

    def dynamic(
        self,
        tokens: Iterable[Token],
        literals: Lengths,
        distances: Lengths,
        *,
        final: bool = True,
        kind: int = 2,
        sizes: tuple[int, int] | None = None,
        runs: Sequence[Run] | None = None,
        run_code: Lengths | None = None,
    ) -> Self:
        """What is not given is as short as the two codes allow."""
        sizes = sizes or (max([END, *literals]) + 1, max([0, *distances]) + 1)
        pairs = zip((literals, distances), sizes, strict=True)
        runs = runs or runs_of(code.get(s, 0) for code, size in pairs for s in range(size))
        run_code = run_code or balanced(symbol for symbol, _ in runs)
        listed = RUN_ORDER[: max(3, *map(RUN_ORDER.index, run_code)) + 1]
        self._begin(kind, final)
        self._put(sizes[0] - 257, 5)
        self._put(sizes[1] - 1, 5)
        self._put(len(listed) - 4, 4)
        for symbol in listed:
            self._put(run_code.get(symbol, 0), 3)
        codes = _codes(run_code)
        for symbol, extra in runs:
            self._bits += codes[symbol]
            self._put(extra, RUN_BITS.get(symbol, 0))
        return self._body(tokens, literals, distances)

    def _begin(self, kind: int, final: bool) -> None:
        self.blocks.append(len(self._bits) // 8)
        self._put(kind << 1 | final, 3)

    def _put(self, value: int, bits: int) -> None:
        assert 0 <= value < 1 << bits
        self._bits += "".join("01"[value >> n & 1] for n in range(bits))

    def _body(self, tokens: Iterable[Token], literals: Lengths, distances: Lengths) -> Self:
        literal_codes, distance_codes = _codes(literals), _codes(distances)
        for token in tokens:
            if isinstance(token, Copy):
                self._copy(token, literal_codes, distance_codes)
            elif isinstance(token, str):
                self._bits += token
            else:
                self._bits += literal_codes[token]
                self.data.append(token)
        self._bits += literal_codes.get(END, "")
        return self

    def _copy(self, copy: Copy, literals: Mapping[int, str], distances: Mapping[int, str]) -> None:
        symbol = copy.symbol or max(s for s, base in LENGTH_BASE.items() if base <= copy.length)
        self._bits += literals[symbol]
        self._put(copy.length - LENGTH_BASE[symbol], LENGTH_BITS[symbol])
        symbol = max(s for s, base in enumerate(DISTANCE_BASE) if base <= copy.distance)
        self._bits += copy.bits or distances[symbol]
        self._put(copy.distance - DISTANCE_BASE[symbol], DISTANCE_BITS[symbol])
        back = (copy.distance - 1) % 32768 + 1
        for _ in range(copy.length):
            self.data.append(self.data[-back] if back <= len(self.data) else 0)
