from tecpatl.testbench import Bench, Model

ALONE = [0b0001, 0b0010, 0b0100, 0b1000]


class Arbiter(Model):
    def reset(self):
        self.order = [0, 1, 2, 3]
        self.grant = 0
        self.has_granted = False

    def edge(self, pins):
        self.grant = 0
        if asking := [i for i in self.order if pins.req & ALONE[i]]:
            self.grant = ALONE[asking[0]]
            self.order = [(asking[0] + step) % 4 for step in (1, 2, 3, 4)]
            self.has_granted = True

    def outputs(self, pins):
        return {"grant": self.grant}


def contest(pins):
    return pins.req.bit_count() > 1 and not pins.rst


bench = Bench(
    __file__,
    Arbiter,
    covers={
        "holder asks alone": lambda m, p: m.grant and p.req == m.grant and not p.rst,
        "holder meets a rival": lambda m, p: p.req & m.grant and contest(p),
        "search wraps past 3": lambda m, p: m.grant == 0b0100 and p.req == 0b0110 and not p.rst,
        "all requests withdrawn": lambda m, p: m.grant and not p.req and not p.rst,
        "reset with requests": lambda m, p: m.grant and p.req and p.rst,
    },
    # The terse spec fixes the order only while somebody holds the grant.
    open_points={
        "contest after reset": lambda m, p: not m.has_granted and contest(p),
        "contest after an idle cycle": lambda m, p: m.has_granted and not m.grant and contest(p),
    },
)


async def ask(tb, req, grant):
    await tb.cycle(req=req)
    tb.expect(grant=grant)


@bench.test
async def grant_is_registered(tb):
    tb.expect(grant=0b0000)
    await ask(tb, 0b0100, 0b0100)
    tb.expect_before(grant=0b0000)
    await ask(tb, 0b0000, 0b0000)
    tb.expect_before(grant=0b0100)


@bench.test
async def lone_requester_always_wins(tb):
    for earlier in ALONE:
        for req in ALONE:
            await ask(tb, earlier, earlier)
            await ask(tb, 0b0000, 0b0000)
            await ask(tb, req, req)
            await ask(tb, req, req)


@bench.test
async def rotates_when_all_ask(tb):
    await ask(tb, 0b1000, 0b1000)
    for grant in ALONE * 2:
        await ask(tb, 0b1111, grant)


@bench.test
async def priority_follows_the_winner(tb):
    await ask(tb, 0b0001, 0b0001)
    await ask(tb, 0b1001, 0b1000)
    await ask(tb, 0b0110, 0b0010)
    await ask(tb, 0b0011, 0b0001)
    await ask(tb, 0b1101, 0b0100)
    await ask(tb, 0b0111, 0b0001)


@bench.test
async def every_request_after_every_winner(tb):
    for holder in ALONE:
        for req in range(16):
            await ask(tb, holder, holder)
            await tb.cycle(req=req)


@bench.test
async def requests_are_not_remembered(tb):
    await ask(tb, 0b0001, 0b0001)
    await ask(tb, 0b1111, 0b0010)
    await ask(tb, 0b0001, 0b0001)
    await ask(tb, 0b0000, 0b0000)


@bench.test
async def reset_is_synchronous(tb):
    await ask(tb, 0b0010, 0b0010)
    await tb.cycle(rst=1)
    tb.expect_before(grant=0b0010)
    tb.expect(grant=0b0000)


@bench.test
async def reset_beats_requests(tb):
    for req in ALONE:
        await ask(tb, req, req)
        await tb.cycle(rst=1, req=0b1111)
        tb.expect(grant=0b0000)


@bench.test
async def reset_puts_zero_first(tb):
    await ask(tb, 0b1111, 0b0001)
    for holder in ALONE:
        for req, grant in [(0b1111, 0b0001), (0b1110, 0b0010), (0b1100, 0b0100)]:
            await ask(tb, holder, holder)
            await tb.cycle(rst=1, req=holder)
            await ask(tb, req, grant)


@bench.test
async def priority_survives_idle(tb):
    for idle in [1, 2, 17]:
        for holder, following in zip(ALONE, ALONE[1:] + ALONE[:1], strict=True):
            await ask(tb, holder, holder)
            await tb.cycle(idle, req=0b0000)
            await ask(tb, 0b1111, following)


async def traffic(tb, cycles, *, contests_after_idle):
    for _ in range(cycles):
        req = 0 if tb.chance(0.15) else tb.random.getrandbits(4)
        if req and not (tb.model.grant or contests_after_idle):
            req = tb.random.choice(ALONE)
        await tb.cycle(rst=tb.chance(0.03), req=req)


@bench.test
async def random_stimulus(tb):
    await traffic(tb, 200, contests_after_idle=False)


@bench.test
async def random_contests_after_idle(tb):
    await traffic(tb, 100, contests_after_idle=True)
