from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

QUANTA = (3, 5, 2)


class Arbiter(Model):
    def reset(self):
        self.deficits = [0, 0, 0]
        self.turn = 2
        self.link = []  # the owner of each beat that has yet to move

    def decides(self, pins):
        return not pins.rst and len(self.link) <= pins.ready

    def edge(self, pins):
        if pins.ready:
            self.link = self.link[1:]
        if not self.link:
            lengths = (pins.len0, pins.len1, pins.len2)
            self.decide({q: lengths[q] + 1 for q in range(3) if pins.req >> q & 1})

    def decide(self, beats):
        def affords(queue):
            return queue in beats and self.deficits[queue] >= beats[queue]

        self.deficits = [deficit if q in beats else 0 for q, deficit in enumerate(self.deficits)]
        if beats and not affords(self.turn):
            self.turn = min(beats, key=lambda queue: (queue - self.turn - 1) % 3)
            self.deficits[self.turn] += QUANTA[self.turn]
        if affords(self.turn):
            self.deficits[self.turn] -= beats[self.turn]
            self.link = [self.turn] * beats[self.turn]

    def outputs(self, pins):
        return {"grant": 1 << self.link[0] if self.link else 0, "last": len(self.link) == 1}


bench = Bench(
    __file__,
    Arbiter,
    covers={
        **{
            f"queue {q} forfeits out of turn": lambda m, p, q=q: (
                m.decides(p) and m.turn != q and m.deficits[q] and not p.req >> q & 1
            )
            for q in range(3)
        },
        "quantum on top of 7": lambda m, p: m.decides(p) and m.deficits[1] == 7 and p.req == 0b010,
        "request falls under the lock": lambda m, p: len(m.link) > 1 and not p.req,
        "last beat stalled": lambda m, p: len(m.link) == 1 and p.req and not p.ready,
        "decision without ready": lambda m, p: m.decides(p) and p.req and not p.ready,
        "reset within a packet": lambda m, p: p.rst and len(m.link) > 1 and any(m.deficits),
    },
)


async def grants(tb, owners, req, beats=(1, 1, 1), ready=1):
    """Hold the inputs for a cycle per character: the queue then granted, or `-` for none."""
    lengths = {f"len{queue}": count - 1 for queue, count in enumerate(beats)}
    for owner in owners:
        await tb.cycle(req=req, ready=ready, **lengths)
        tb.expect(grant=0 if owner == "-" else 1 << int(owner))


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def single_beats_follow_the_quanta(tb):
    await grants(tb, "0001111122" * 2, 0b111)


@bench.test
async def remainder_carries_to_the_next_turn(tb):
    await grants(tb, "00111-0000111111222", 0b111, beats=(2, 3, 3))


@bench.test
async def lone_queue_saves_up_for_a_long_packet(tb):
    await grants(tb, "--00000000", 0b001, beats=(8, 1, 1))
    await grants(tb, "---22222222", 0b100, beats=(1, 1, 8))


@bench.test
async def deficit_reaches_twelve(tb):
    await grants(tb, "111", 0b010, beats=(1, 3, 1))
    await grants(tb, "-11111111", 0b010, beats=(1, 8, 1))
    await grants(tb, "1111000", 0b011)


@bench.test
async def idle_queue_forfeits_its_deficit(tb):
    for queue, quantum in enumerate(QUANTA):
        other = (queue + 1) % 3
        await grants(tb, "-", 1 << queue, beats=(8, 8, 8))
        await grants(tb, "-", 1 << queue | 1 << other, beats=(8, 8, 8))
        await grants(tb, str(other), 1 << other)
        await grants(tb, "-", 1 << queue, beats=[quantum + 1] * 3)
        await grants(tb, "-", 0b000)


@bench.test
async def turn_survives_idle_cycles(tb):
    for owner in "012012":
        await grants(tb, owner, 0b111)
        await grants(tb, "--", 0b000)


@bench.test
async def lock_ignores_requests_and_lengths(tb):
    await grants(tb, "1", 0b010, beats=(1, 3, 1))
    await grants(tb, "11", 0b101, beats=(8, 8, 8), ready=0)
    await grants(tb, "11", 0b000)
    await grants(tb, "112", 0b111)


@bench.test
async def last_beat_waits_for_ready(tb):
    await grants(tb, "000", 0b011, beats=(1, 1, 1), ready=0)
    tb.expect(last=1)
    await grants(tb, "001", 0b011)


@bench.test
async def reset_clears_lock_turn_and_deficits(tb):
    await grants(tb, "---0", 0b111, beats=(4, 8, 8))
    await tb.cycle(rst=1, req=0b111)
    tb.expect_before(grant=0b001)
    tb.expect(grant=0, last=0)
    await grants(tb, "00011111220", 0b111)


@bench.test
async def random_stimulus(tb):
    """Requests mostly last, and packets are mostly short, so that deficits decide many grants."""
    req = 0b111
    for _ in range(500):
        if tb.chance(0.15):
            req = tb.random.getrandbits(3) | tb.random.getrandbits(3)
        lengths = {f"len{q}": tb.random.getrandbits(tb.random.randint(1, 3)) for q in range(3)}
        await tb.cycle(rst=tb.chance(0.005), req=req, ready=tb.chance(0.85), **lengths)
