from itertools import count, repeat

from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from tecpatl.testbench import Agent, Bench
from tecpatl.testbench.channels import Channel
from tecpatl.testbench.scoreboard import Scoreboard

bench = Bench(
    __file__,
    covers={
        "a null beat": lambda _, p: p.s_axis_tvalid and p.s_axis_tready and not p.s_axis_tkeep,
        "a last beat with a hole": lambda _, p: p.s_axis_tlast and p.s_axis_tkeep == 0b0101,
        "a last byte stalls": lambda _, p: p.m_axis_tvalid and p.m_axis_tlast > p.m_axis_tready,
        "reset with a byte on offer": lambda _, p: p.m_axis_tvalid and not p.aresetn,
    },
)


def bytes_of(beat):
    lanes = [lane for lane in range(4) if beat["s_axis_tkeep"] >> lane & 1]
    return [
        {
            "m_axis_tdata": beat["s_axis_tdata"] >> 8 * lane & 0xFF,
            "m_axis_tlast": int(beat["s_axis_tlast"] and lane == lanes[-1]),
        }
        for lane in lanes
    ]


class Link(Agent):
    """cocotbext-axi at both ends, with the scoreboard and the spec's own limits beside it."""

    def __init__(self, tb):
        self.tb = tb
        tb.hand_over("s_axis_", "m_axis_")
        clocking = tb.dut.aclk, tb.dut.aresetn, False
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(tb.dut, "s_axis"), *clocking)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(tb.dut, "m_axis"), *clocking)
        self.beats, self.bytes = Channel(tb, "s_axis_t"), Channel(tb, "m_axis_t")
        self.board = Scoreboard(self.beats, self.bytes, bytes_of, capacity=8, same_cycle=False)
        self.reset()
        tb.attach(self)

    def reset(self):
        self.held, self.fresh, self.was_reset = 0, 0, True

    def observe(self):
        if not self.tb.read("s_axis_tready") and not self.held and not self.was_reset:
            self.tb.fail("readiness", "s_axis_tready must be 1 while no byte is held")
        if self.held > self.fresh and not self.bytes.word:
            text = "m_axis_tvalid must be 1 while a byte is two cycles old"
            self.tb.fail("latency", text, transaction=len(self.bytes.transfers) + 1)
        self.fresh = len(bytes_of(self.beats.word)) if self.beats.moved else 0
        self.held, self.was_reset = self.board.due, False

    def send(self, keeps):
        """One packet, with a beat for each tkeep. Returns its bytes."""
        kept = [keep >> lane & 1 for keep in keeps for lane in range(4)]
        data = self.tb.random.randbytes(len(kept))
        self.source.send_nowait(AxiStreamFrame(data, tkeep=kept))
        return bytes(byte for byte, keep in zip(data, kept, strict=True) if keep)

    async def exchange(self, packets):
        for number, sent in enumerate([self.send(keeps) for keeps in packets], 1):
            frame = await self.tb.wait_for(self.sink.recv(), within=1000, what=f"packet {number}")
            if frame.tdata != sent:
                self.tb.fail("result", f"packet {number} must be {sent.hex(' ')}")

    def random_packets(self, packets):
        pick = self.tb.random.randrange
        return [[*(pick(16) for _ in range(pick(3))), pick(1, 16)] for _ in range(packets)]


@bench.test
async def every_pattern_of_tkeep(tb):
    link = Link(tb)
    await link.exchange([[keep] for keep in range(1, 16)])
    await link.exchange([[*range(16)], [0, 0, 8], [15, 0, 0, 1]])


@bench.test
async def pauses_and_stalls(tb):
    link = Link(tb)
    for pause, stall in [(0.7, 0), (0, 0.6), (0.5, 0.5)]:
        link.source.set_pause_generator(map(tb.chance, repeat(pause)))
        link.sink.set_pause_generator(map(tb.chance, repeat(stall)))
        await link.exchange(link.random_packets(8))


@bench.test
async def receiver_waits_for_valid(tb):
    link = Link(tb)
    link.sink.set_pause_generator(not link.bytes.stalled for _ in count())
    await tb.cycle(3)
    await link.exchange(link.random_packets(4))


@bench.test
async def full_rate(tb):
    link, moments = Link(tb), []
    link.bytes.on_transfer.append(lambda _: moments.append(tb.cycles))
    await link.exchange([[15] * beats for beats in (3, 1, 1, 4)])
    if gaps := moments[-1] - moments[0] + 1 - len(moments):
        text = f"full beats without a pause must leave without a gap, but {gaps} cycles were idle"
        tb.fail("rate", text)


@bench.test
async def reset_drops_every_byte(tb):
    link = Link(tb)
    for moment in range(2, 10):
        link.sink.pause = moment % 2
        link.send([15, 15, 15, 15])
        await tb.cycle(moment)
        await tb.reset()
        link.sink.pause = False
        await link.exchange([[6]])
