from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

CHOICES = dict(enumerate("abcde", 1))
DATA = {"a": 9, "b": 10, "c": 12, "d": 7, "e": 15}


class Mux(Model):
    def outputs(self, pins):
        return {"y": getattr(pins, CHOICES[pins.sel]) if pins.sel in CHOICES else 0}


def selects(code):
    return lambda m, p: p.sel == code and all(getattr(p, name) for name in DATA)


bench = Bench(
    __file__, Mux, covers={f"code {code}, no input 0": selects(code) for code in range(8)}
)


@bench.test
async def each_code_chooses_its_input(tb):
    for sel, name in CHOICES.items():
        await tb.cycle(sel=sel, **DATA)
        tb.expect(y=DATA[name])


@bench.test
async def unused_codes_give_zero(tb):
    for sel in (0, 6, 7):
        await tb.cycle(sel=5, **DATA)  # a value for a latch to keep
        await tb.cycle(sel=sel, **DATA)
        tb.expect(y=0)


@bench.test
async def follows_the_chosen_input(tb):
    for sel, name in CHOICES.items():
        for value in (1, 2, 4, 8, 0):
            await tb.cycle(sel=sel, **DATA | {name: value})
            tb.expect(y=value)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def random_stimulus(tb):
    for _ in range(100):
        data = {name: tb.random.getrandbits(4) for name in DATA}
        await tb.cycle(sel=tb.random.getrandbits(3), **data)
