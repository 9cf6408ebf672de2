from itertools import product

from tecpatl.testbench import Agent, Bench
from tecpatl.testbench.channels import Sink, Source

UNFINISHED, SILENCE = 8, 500

bench = Bench(
    __file__,
    covers={
        "a burst of 8 words": lambda _, p: p.aw_valid and p.aw_len == 7,
        "the last word of memory": lambda _, p: p.ar_valid and p.ar_addr + 4 * p.ar_len == 4092,
        "a word with two edges": lambda _, p: p.w_valid and p.w_strb == 0b0110,
        "an error is stalled": lambda _, p: p.done_valid and p.done_err and not p.done_ready,
        "the engine is full": lambda _, p: p.d_valid and not p.d_ready,
        "reset with a burst on offer": lambda _, p: p.rst and p.aw_valid,
    },
)


def words_of(base, length):
    return range(base // 4, (base + length + 3) // 4)


def bursts_of(words):
    while words:
        size = min(8, 16 - words[0] % 16)
        yield words[:size]
        words = words[size:]


def strobed(beat):
    return sum(0xFF << 8 * lane for lane in range(4) if beat["w_strb"] >> lane & 1)


class System(Agent):
    """Both memories, and a scoreboard. Each list has all that is due since the last reset."""

    def __init__(self, tb):
        self.tb, self.memory = tb, tb.random.randbytes(4096)
        self.d, self.r, self.b = (Source(tb, name) for name in ("d_", "r_", "b_"))
        self.ar, self.aw, self.done = (Sink(tb, name) for name in ("ar_", "aw_", "done_"))
        self.w = Sink(tb, "w_", masks={"w_data": strobed})
        self.d.set_pace(self.has_room)
        self.read_delay = self.write_delay = 0
        self.reset()
        tb.attach(self)

    def reset(self):
        self.errors = []  # for each descriptor that was sent: its bad read beats and responses
        self.reads, self.answers, self.writes, self.beats, self.responses = [], [], [], [], []
        self.ends = []  # for each descriptor that was offered: the read beats and responses so far
        self.write_bursts = self.responded = self.finished = self.silent = 0

    def send(self, src, dst, length, bad_beats=(), bad_responses=()):
        self.errors.append((bad_beats, bad_responses))
        self.d.send({"d_src": src, "d_dst": dst, "d_len": length})

    def send_random(self, count, shortest=1, longest=40, errors=0.0):
        """Returns their cost."""
        cost, pick = 0, self.tb.random.randint
        for _ in range(count):
            length = pick(shortest, longest)
            src, dst = pick(0, 4096 - length), pick(0, 4096 - length)
            self.send(src, dst, length, *([0] * self.tb.chance(errors) for _ in "rb"))
            cost += max(len(words_of(src, length)), len(words_of(dst, length)))
        return cost

    async def drain(self):
        """Returns the cycle of the last `done`. The rule on progress ends a design that hangs."""
        while len(self.done.transfers) < len(self.errors):
            await self.tb.cycle()
        last = self.tb.cycles
        while self.finished < len(self.errors):
            await self.tb.cycle()
        return last

    def has_room(self):
        return len(self.ends) - self.finished < UNFINISHED

    def observe(self):
        if self.d.offers > len(self.ends):
            self.plan(*(self.d.word[port] for port in ("d_src", "d_dst", "d_len")))
        self.check_bursts()
        self.check_beat()
        self.check_done()
        self.check_progress()
        self.answer()

    def plan(self, src, dst, length):
        bad_beats, bad_responses = self.errors[len(self.ends)]
        earlier = self.ends[-1][0] if self.ends else 0
        sources = words_of(src, length)
        for burst in bursts_of(sources):
            self.reads.append({"ar_addr": 4 * burst[0], "ar_len": len(burst) - 1})
            self.answers.append(
                [
                    {
                        "r_data": int.from_bytes(self.memory[4 * word : 4 * word + 4], "little"),
                        "r_last": word == burst[-1],
                        "r_err": word - sources[0] in bad_beats,
                    }
                    for word in burst
                ]
            )
        for number, burst in enumerate(bursts_of(words_of(dst, length))):
            self.writes.append({"aw_addr": 4 * burst[0], "aw_len": len(burst) - 1})
            self.responses.append({"b_err": number in bad_responses})
            for word in burst:
                addresses = range(max(4 * word, dst), min(4 * word + 4, dst + length))
                beat = {
                    "w_data": sum(self.memory[a - dst + src] << a % 4 * 8 for a in addresses),
                    "w_strb": sum(1 << a % 4 for a in addresses),
                    "w_last": int(word == burst[-1]),
                }
                needed = earlier + len(words_of(src, addresses.stop - dst))
                self.beats.append((needed, beat))
        self.ends.append((earlier + len(sources), len(self.responses)))

    def check_bursts(self):
        for channel, due, text in (
            (self.ar, self.reads, "read bursts must cover the source words"),
            (self.aw, self.writes, "write bursts must cover the destination words"),
        ):
            if channel.offers > len(due):
                self.tb.fail("order", "a burst is offered, but no descriptor is due one")
            if channel.word:
                text += ", and be as long as they may"
                channel.expect(due[channel.offers - 1], "bursts", text)

    def check_beat(self):
        if not self.w.word:
            return
        if self.w.offers > len(self.beats) or self.beats[self.w.offers - 1][0] > self.r.offers:
            self.tb.fail(
                "order", "a write beat is offered before the read beats that hold its bytes"
            )
        text = "a write beat must carry the source's bytes in the destination's lanes"
        self.w.expect(self.beats[self.w.offers - 1][1], "data", text)

    def check_done(self):
        if not self.done.word:
            return
        number = self.done.offers
        if number > len(self.d.transfers) or self.ends[number - 1][1] > self.b.offers:
            text = "done is offered before a descriptor is accepted and answered"
            self.tb.fail("order", text, transaction=number)
        text = "done_err must say whether the descriptor had an error"
        self.done.expect({"done_err": int(any(self.errors[number - 1]))}, "completion", text)

    def check_progress(self):
        channels = (self.d, self.ar, self.r, self.aw, self.w, self.b, self.done)
        if self.finished == len(self.ends) or any(channel.moved for channel in channels):
            self.silent = 0
        elif not self.holds_things_up():
            self.silent += 1
        if self.silent > SILENCE:
            text = f"while work remains, at most {SILENCE} cycles may pass with no transfer"
            self.tb.fail("progress", text, transaction=self.finished + 1)

    def holds_things_up(self):
        # Of the oldest write burst whose response has not been transferred:
        has_address = len(self.aw.transfers) > len(self.b.transfers)
        has_beats = self.write_bursts > len(self.b.transfers)
        return (
            self.done.word
            or any(not source.is_idle and not source.word for source in (self.r, self.b))
            or (self.ar.word and self.r.is_idle)
            or (self.aw.word and not has_address and (has_beats or self.w.word))
            or (self.w.word and not has_beats and has_address)
        )

    def answer(self):
        if self.ar.moved:
            self.r.send(*self.answers[self.ar.offers - 1], delay=self.read_delay)
        self.write_bursts += self.w.moved and self.w.word["w_last"]
        if self.responded < min(len(self.aw.transfers), self.write_bursts):
            self.b.send(self.responses[self.responded], delay=self.write_delay)
            self.responded += 1
        for beats, responses in self.ends[self.finished : len(self.done.transfers)]:
            self.finished += len(self.r.transfers) >= beats and len(self.b.transfers) >= responses


@bench.test
async def bursts_and_boundaries(tb):
    system = System(tb)
    for base, length in [(0x03D, 9), (0x824, 40), (0xFFF, 1), (0x5E0, 33), (0xF01, 255), (3, 255)]:
        system.send(base, 4096 - length - base, length)
    await system.drain()
    await tb.cycle(4)


@bench.test
async def stalls_and_gaps(tb):
    system = System(tb)
    for channel in (system.ar, system.r, system.aw, system.w, system.b, system.done):
        channel.set_pace(0.6)
    system.d.set_pace(lambda: system.has_room() and tb.chance(0.2))
    system.send_random(24, longest=24, errors=0.2)
    await system.drain()


@bench.test
async def every_alignment(tb):
    system = System(tb)
    for src, dst, length in product(range(4), range(4), range(1, 6)):
        system.send(0x100 + src, 0x238 + dst, length)
    await system.drain()


@bench.test
async def errors_stay_with_their_descriptor(tb):
    system = System(tb)
    system.done.wait_for_valid()
    # Each reads 4 words, the first of them before any write, and writes in 2 bursts.
    for errors in [([0], []), ([2], []), ([3], []), ([], [0]), ([], [1])]:
        system.send(0x13, 0x39, 10, *errors)
        system.send(0x11, 0x3B, 10)
    await system.drain()


@bench.test
async def memories_that_wait_for_the_engine(tb):
    system = System(tb)
    ar, aw, w, b = system.ar, system.aw, system.w, system.b
    for aw_pace, w_pace in [
        (1, lambda: len(aw.transfers) > system.write_bursts),
        (lambda: system.write_bursts > len(aw.transfers), 1),
        (lambda: aw.offers <= len(b.transfers) + aw.stalled, lambda: w.stalled and b.is_idle),
    ]:
        aw.set_pace(aw_pace)
        w.set_pace(w_pace)
        system.send(0x3A, 0x79, 44)
        system.send_random(3, longest=12)
        await system.drain()
        ar.set_pace(lambda: ar.stalled and system.r.is_idle)


@bench.test
async def one_channel_stops(tb):
    system = System(tb)
    for channel in (system.done, system.ar, system.aw, system.w):
        channel.set_pace(0)
        system.send_random(UNFINISHED + 1, longest=4, errors=0.2)
        await tb.cycle(20)
        channel.set_pace(1)
        await system.drain()


@bench.test
async def reset_drops_everything(tb):
    system = System(tb)
    for moment in (1, 3, 4, 6, 9, 13):
        system.done.set_pace(0)
        system.send(0x23, 0x35, 14, [0], [0])
        system.send_random(2, errors=1)
        await tb.cycle(moment)
        await tb.cycle(2, rst=1, d_valid=0, r_valid=0, b_valid=0)
        system.done.set_pace(1)
        await tb.cycle(moment % 2 * 3)
        system.send(0x42, 0x81, 5)
        await system.drain()


@bench.test
async def throughput(tb):
    system = System(tb)
    system.read_delay, system.write_delay = 5, 3
    for count, shortest, longest in [(40, 1, 16), (12, 17, 48), (4, 64, 255)]:
        start, cost = tb.cycles, system.send_random(count, shortest, longest)
        cycles, limit = await system.drain() - start, cost * 5 // 4 + 24
        if cycles > limit:
            text = f"{count} descriptors of total cost {cost} may take {limit} cycles, not {cycles}"
            tb.fail("throughput", text)
    # Validation plays these inputs to checker.v, where a design that hangs must run out of time.
    await tb.cycle(max(0, SILENCE + 10 - tb.cycles))
