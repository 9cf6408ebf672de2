from tecpatl.testbench import Agent, Bench
from tecpatl.testbench.channels import Sink, Source, SparePins
from tecpatl.testbench.scoreboard import Scoreboard
from tecpatl.testbench.workload import run_workload

UNITS = (
    "ABORT BAUD BOOT IDLE STATUS SYNC",
    "ARM CLEAR LIMIT OFFSET SCAN STOP",
    "CLOSE DUMP FLUSH MASK OPEN READ",
    "COUNT HOLD MUTE START STEP TRIM",
    "JUMP LOCK MODE PARITY PAUSE RESUME",
    "ECHO FETCH HALT PING RANGE SEEK",
    "ERASE POLL RESET SAVE SLEEP WAKE",
    "BLINK CALIB DELAY GAIN INIT LOAD",
)
UNIT_OF = {word: unit for unit, words in enumerate(UNITS) for word in words.split()}
WORDS = list(UNIT_OF)

bench = Bench(
    __file__,
    covers={
        "the last unit": lambda _, p: p.out_valid and p.uo_out == 7,
        "a letter is offered in a stall": lambda _, p: (
            p.in_valid and p.out_valid and not p.out_ready
        ),
        "in_last with no letter": lambda _, p: p.in_last and not p.in_valid,
        "reset with a result on offer": lambda _, p: not p.rst_n and p.out_valid,
    },
)


class Reader(Agent):
    """Gathers the letters of a word."""

    def __init__(self, tb):
        self.reset()
        tb.attach(self)

    def reset(self):
        self.word = ""

    def predict(self, letter):
        self.word += chr(letter["in_letter"])
        if not letter["in_last"]:
            return []
        word, self.word = self.word, ""
        return {"uo_out": UNIT_OF[word]}


def scoreboard(tb):
    SparePins(tb, uio_oe=0b0000_1100, uio_out=0)
    source, sink = Source(tb, "in_"), Sink(tb, "out_", payload=["uo_out"])
    return Scoreboard(source, sink, Reader(tb).predict, latency=16, wait=16, capacity=4)


def letters(words):
    return [
        {"in_letter": ord(letter), "in_last": int(place == len(word))}
        for word in words
        for place, letter in enumerate(word, 1)
    ]


@bench.test
async def every_word(tb):
    await scoreboard(tb).run(letters(WORDS))


@bench.test
async def any_pace(tb):
    board = scoreboard(tb)
    source, sink = board.ends()
    for source_pace, sink_pace in ((0.5, 1), (1, 0.5), (0.2, 0.9), (0.9, 0.1)):
        source.set_pace(source_pace)
        sink.set_pace(sink_pace)
        await board.run(letters(tb.random.sample(WORDS, 6)))
    sink.wait_for_valid()
    await board.run(letters(tb.random.sample(WORDS, 6)))
    sink.set_pace(0)
    source.send(*letters(tb.random.sample(WORDS, 6)))
    await tb.cycle(50)
    sink.set_pace(1)
    await board.drain()
    await tb.cycle(20)


@bench.test
async def reset_drops_everything(tb):
    """ARM is the shortest word, so what a reset leaves behind shows there first."""
    board = scoreboard(tb)
    source, sink = board.ends()
    for moment in range(1, 20):
        sink.set_pace(moment % 2)
        source.send(*letters(tb.random.sample(WORDS, 6)))
        await tb.cycle(moment)
        await tb.reset()
        sink.set_pace(1)
        await tb.cycle(17 if moment % 5 == 0 else 0)
        await board.run(letters([tb.random.choice(WORDS) if moment % 3 == 0 else "ARM"]))


@bench.test
async def workload(tb):
    words = tb.random.sample(2 * WORDS, 96)
    await run_workload(scoreboard(tb), letters(words), burst=32, rest=3, one_in=8, stall=2)
