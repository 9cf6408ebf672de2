from tecpatl.testbench import Bench, Model

STAGES = 140


class Store(Model):
    def reset(self):
        self.bytes, self.word, self.stages = {}, 0, [0] * STAGES

    def edge(self, pins):
        self.word = self.bytes.get(pins.address)
        if pins.write:
            self.bytes[pins.address] = pins.data
        inputs = enumerate([pins.data, *self.stages[:-1]])
        self.stages = [((x << 1 | x >> 7) + n & 255) ^ pins.data for n, x in inputs]

    def outputs(self, pins):
        return {"word": self.word, "digest": self.stages[-1]}


bench = Bench(__file__, Store, covers={})


@bench.test
async def random_stimulus(tb):
    addresses = [tb.random.getrandbits(16) for _ in range(100)]
    for _ in range(1000):
        address = tb.random.choice(addresses)
        await tb.cycle(write=tb.chance(0.5), address=address, data=tb.random.getrandbits(8))
