import re
from collections import deque
from itertools import pairwise

from tecpatl.testbench import Agent, Bench
from tecpatl.testbench.channels import Channel, Source

FLAG, ABORT = "01111110", "01111111"
LATENCY = 4

bench = Bench(
    __file__,
    covers={
        "a whole frame": lambda _, p: p.out_valid and p.out_last and p.out_status == 0,
        "bits left over": lambda _, p: p.out_valid and p.out_last and p.out_status == 1,
        "an abort": lambda _, p: p.out_valid and p.out_last and p.out_status == 2,
        "a byte of 1s": lambda _, p: p.out_valid and p.out_data == 0xFF,
        "reset with a word on offer": lambda _, p: p.rst and p.in_valid,
    },
)


def stuffed(*data, spare=""):
    payload = "".join(f"{byte:08b}"[::-1] for byte in data) + spare
    return payload.replace("11111", "111110")


def beats_of(line):
    """Each beat, after the number of the word that holds its reference bit."""
    delimiters = [match.start() for match in re.finditer("(?=0111111.)", line)]
    for opening, closing in pairwise(delimiters):
        if not line.startswith(FLAG, opening):
            continue
        payload = [at for at in range(opening + 8, closing) if line[at - 5 : at] != "11111"]
        whole, spare = divmod(len(payload), 8)
        status = 2 if line.startswith(ABORT, closing) else int(spare > 0)
        for first in range(0, 8 * whole, 8):
            data = sum(int(line[at]) << bit for bit, at in enumerate(payload[first : first + 8]))
            if first + 8 < 8 * whole:
                yield payload[first + 15] // 8, {"out_data": data, "out_last": 0}
            else:
                yield (closing + 7) // 8, {"out_data": data, "out_last": 1, "out_status": status}


class Receiver(Agent):
    """A scoreboard whose latency is counted in words. It takes one line after each reset."""

    def __init__(self, tb):
        self.tb, self.words = tb, Source(tb, "in_")
        self.beats = Channel(tb, "out_", masks={"out_status": lambda beat: 3 * beat["out_last"]})
        self.reset()
        tb.attach(self)

    def reset(self):
        self.due = deque()

    def observe(self):
        newest, number = len(self.words.transfers) - 1, len(self.beats.transfers)
        if self.beats.word:
            if not self.due or self.due[0][0] > newest:
                text = "out_valid is 1, but the line so far settles no further beat"
                self.tb.fail("order", text, transaction=number)
            text = "the beats must be the whole bytes of all frames, in order"
            self.beats.expect(self.due.popleft()[1], "result", text)
        if self.due and self.due[0][0] + LATENCY <= newest:
            text = f"a beat must come within {LATENCY} words of its reference bit"
            self.tb.fail("latency", text, transaction=number + 1)

    def send(self, *pieces):
        """An abort and an idle line follow, until every beat is due."""
        line = "".join(pieces) + ABORT + "1" * 8 * (LATENCY + 1)
        line = line[: len(line) // 8 * 8]
        self.due = deque(beats_of(line))
        self.words.send(*({"in_data": int(word[::-1], 2)} for word in re.findall(".{8}", line)))

    async def receive(self, *pieces):
        self.send(*pieces)
        while not self.words.is_idle:
            await self.tb.cycle()
        await self.tb.reset()


def random_pieces(tb, count):
    """Delimiters, and runs of 1s that come close to one."""
    for _ in range(count):
        yield tb.random.choice([FLAG, FLAG, FLAG, FLAG[:-1] + FLAG, FLAG[:-1] + ABORT, ABORT])
        for _ in range(tb.random.randrange(12)):
            yield "0" + "1" * tb.random.choice([0, 0, 1, 2, 3, 4, 5, 5])


@bench.test
async def frames_at_every_alignment(tb):
    receiver = Receiver(tb)
    for shift in range(8):
        body = stuffed(0x12, 0xFF, 0x7E, tb.random.getrandbits(8))
        await receiver.receive("1" * shift, FLAG, body, FLAG, stuffed(0xA5), FLAG)


@bench.test
async def every_way_to_close(tb):
    receiver = Receiver(tb)
    closings = (FLAG, ABORT + FLAG, FLAG[:-1] + FLAG, FLAG[:-1] + ABORT + FLAG)
    frames = [stuffed(0x35, spare="0" * spare) + end for end in closings for spare in range(8)]
    await receiver.receive(FLAG, *frames)
    # Each turn is 39 bits, so the two delimiters that overlap come to share a word.
    await receiver.receive(*[FLAG + stuffed(0x21, 0x43) + FLAG[:-1] + ABORT] * 8)


@bench.test
async def body_ends_in_five_ones(tb):
    await Receiver(tb).receive(*[FLAG + "00011111" + FLAG + "000111110"] * 8, FLAG)


@bench.test
async def bits_outside_frames(tb):
    noise = stuffed(0x55, 0x00, 0xC3)
    await Receiver(tb).receive(FLAG[1:], noise, FLAG, "0101010", ABORT, noise, FLAG, noise, FLAG)


@bench.test
async def any_line_at_any_pace(tb):
    receiver = Receiver(tb)
    for pace, count in [(1, 30), (0.5, 15), ([1, 0, 0, 0, 0, 0, 0], 3)]:
        receiver.words.set_pace(pace)
        await receiver.receive(*random_pieces(tb, count))


@bench.test
async def reset_drops_everything(tb):
    receiver = Receiver(tb)
    for moment in range(1, 9):
        receiver.send(FLAG, stuffed(0x11, 0x22, 0x33), FLAG, stuffed(0x44, 0x55))
        await tb.cycle(moment)
        await tb.reset()
        # With one more bit from before the reset, or several, this would begin with a flag.
        await receiver.receive(FLAG[moment:], stuffed(0x66, 0x77), FLAG)
