from tecpatl.testbench import Agent, Bench
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard

bench = Bench(
    __file__,
    covers={
        "the receiver stalls": lambda _, p: p.dst_clk and p.dst_valid and not p.dst_ready,
        "a word is accepted while the receiver is in reset": lambda _, p: (
            p.src_clk and p.src_valid and p.src_ready and p.dst_rst and not p.src_rst
        ),
        "reset with a word on offer": lambda _, p: p.dst_rst and p.dst_valid,
    },
)

JOURNEY, REST = 8, 20


class Link(Agent):
    """A scoreboard between the two sides, and the spec's rules on waiting."""

    def __init__(self, tb):
        self.tb = tb
        tb.attach(self)
        self.source, self.sink = Source(tb, "src_"), Sink(tb, "dst_")
        self.board = Scoreboard(
            self.source, self.sink, lambda word: {"dst_data": word["src_data"]}, same_cycle=False
        )
        for end in (self.source, self.sink):
            end.on_transfer.append(lambda _: self.reset())
        self.reset()

    def reset(self):
        self.since, self.was_ready = self.tb.clocks.now, False

    def observe(self):
        tb, busy = self.tb, self.board.due
        is_due = busy and tb.clocks.have_run(JOURNEY, self.since)
        if is_due and tb.read("dst_clk") and not tb.read("dst_valid"):
            tb.fail("latency", f"a word must be on offer within {JOURNEY} rounds")
        if tb.read("src_clk") and not tb.read("src_rst"):
            ready = tb.read("src_ready")
            if ready and busy:
                tb.fail("busy", "src_ready must be 0 until the word has been taken")
            if not (ready or busy) and (self.was_ready or tb.clocks.have_run(REST, self.since)):
                text = f"src_ready must be 1 within {REST} rounds, and stay 1 until a word comes"
                tb.fail("ready", text)
            self.was_ready = ready


@bench.test
async def any_ratio_and_phase(tb):
    link = Link(tb)
    for _ in tb.clocks.sweep():
        for pace in (1, 0.2):
            link.source.set_pace(pace)
            link.sink.set_pace(pace)
            await link.board.run([{}] * 2)


@bench.test
async def either_side_may_wait(tb):
    link = Link(tb)
    tb.clocks.run({"src_clk": 3, "dst_clk": 4})
    await tb.rounds(REST + 2)
    link.sink.set_pace(0)
    link.source.send({"src_data": 0xFFFF}, {"src_data": 0})
    await tb.rounds(JOURNEY + REST)
    link.sink.wait_for_valid()
    await link.board.drain()
    await tb.rounds(REST + 2)


@bench.test
async def resets_end_in_either_order(tb):
    link = Link(tb)
    tb.clocks.run({"src_clk": 4, "dst_clk": 3})
    for rounds in range(2, 10):
        link.source.send({})
        await tb.rounds(rounds)
        await tb.reset()
        link.source.send({})
        await tb.rounds(4, **{("src_rst", "dst_rst")[rounds % 2]: 1})
        await link.board.drain()
        await tb.rounds(6)
