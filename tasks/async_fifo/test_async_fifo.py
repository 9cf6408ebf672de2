from collections import deque

from tecpatl.testbench import Agent, Bench, parameter
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard

bench = Bench(
    __file__,
    covers={
        "a write is refused": lambda _, p: p.wr_clk and p.wr_valid and not p.wr_ready,
        "a write and a read in one instant": lambda _, p: (
            p.wr_clk and p.wr_valid and p.wr_ready and p.rd_clk and p.rd_valid and p.rd_ready
        ),
        "a write while the reader is in reset": lambda _, p: (
            p.wr_clk and p.wr_valid and p.wr_ready and p.rd_rst and not p.wr_rst
        ),
        "reset with a word on offer": lambda _, p: p.rd_rst and p.rd_valid,
    },
)

DEPTH, ROUNDS = parameter("DEPTH"), 8


class Fifo(Agent):
    """A scoreboard between the two sides, and the spec's limits in rounds."""

    def __init__(self, tb):
        self.tb = tb
        tb.attach(self)
        self.source, self.sink = Source(tb, "wr_"), Sink(tb, "rd_")
        self.board = Scoreboard(
            self.source,
            self.sink,
            lambda word: {"rd_data": word["wr_data"]},
            capacity=DEPTH + 2,
            same_cycle=False,
        )
        self.source.on_transfer.append(lambda _: self.writes.append(tb.clocks.now))
        self.sink.on_transfer.append(lambda _: self.reads.append(tb.clocks.now))
        self.reset()

    def reset(self):
        self.start, self.writes, self.reads = self.tb.clocks.now, [], deque()

    def observe(self):
        tb, clocks = self.tb, self.tb.clocks
        while self.reads and clocks.have_run(ROUNDS, since=self.reads[0]):
            self.reads.popleft()
        oldest = len(self.sink.transfers)
        is_due = self.board.due and clocks.have_run(ROUNDS, since=self.writes[oldest])
        if is_due and tb.read("rd_clk") and not tb.read("rd_valid"):
            text = f"the oldest word must be on offer {ROUNDS} rounds after its write"
            tb.fail("latency", text, transaction=oldest + 1)
        has_room = self.board.due + len(self.reads) < DEPTH
        has_started = clocks.have_run(ROUNDS, since=self.start)
        if has_room and has_started and tb.read("wr_clk") and not tb.read("wr_ready"):
            tb.fail("room", f"wr_ready must be 1 when there has been room for {ROUNDS} rounds")

    def send(self, count):
        self.source.send(*[{}] * count)

    def set_paces(self, source, sink):
        self.source.set_pace(source)
        self.sink.set_pace(sink)


@bench.test
async def fills_and_drains(tb):
    fifo = Fifo(tb)
    for periods in ({"wr_clk": 2, "rd_clk": 5}, {"wr_clk": 5, "rd_clk": 2}):
        tb.clocks.run(periods)
        fifo.set_paces(1, 0)
        fifo.send(DEPTH + 3)
        await tb.rounds(DEPTH + 2 * ROUNDS)
        fifo.set_paces(1, 1)
        await fifo.board.drain()
        await tb.rounds(ROUNDS + 1)


@bench.test
async def any_ratio_and_phase(tb):
    fifo = Fifo(tb)
    for _ in tb.clocks.sweep():
        for paces in ((1, 1), (0.9, 0.4), (0.4, 0.9)):
            fifo.set_paces(*paces)
            fifo.send(6)
            await fifo.board.drain()


@bench.test
async def one_word_in_each_place(tb):
    fifo = Fifo(tb)
    fifo.sink.wait_for_valid()
    for _ in range(2 * DEPTH + 1):
        fifo.send(1)
        await fifo.board.drain()


@bench.test
async def resets_end_in_either_order(tb):
    fifo = Fifo(tb)
    tb.clocks.run({"wr_clk": 3, "rd_clk": 4})
    for late in ("rd_rst", "wr_rst"):
        fifo.set_paces(1, 0.5)
        fifo.send(DEPTH + 3)
        await tb.rounds(6)
        await tb.reset()
        fifo.send(DEPTH + 1)
        await tb.rounds(DEPTH + 3, **{late: 1})
        await fifo.board.drain()
