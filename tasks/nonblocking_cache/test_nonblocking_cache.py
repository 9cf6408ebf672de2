from collections import deque
from dataclasses import dataclass, field

from tecpatl.testbench import Agent, Bench
from tecpatl.testbench.channels import Sink, Source

UNANSWERED, PASSES = 8, 8

bench = Bench(
    __file__,
    covers={
        "a write meets its fill": lambda _, p: meets_its_fill(p) and p.req_we,
        "a read meets its fill": lambda _, p: meets_its_fill(p) and not p.req_we,
        "a miss waits": lambda _, p: p.req_valid and not p.req_ready,
        "a write-back is stalled": lambda _, p: p.mem_valid and p.mem_we and not p.mem_ready,
        "reset with a response on offer": lambda _, p: p.rst and p.rsp_valid,
    },
)


def meets_its_fill(p):
    return p.req_valid and p.ans_valid and not p.ans_we and p.ans_line == p.req_addr >> 2


@dataclass(eq=False)
class Owed:
    """A response or a transaction, with the values of its ports."""

    word: dict
    age: int = 0  # cycles since it became answerable or issuable
    passed: int = 0
    sent: bool = False
    after: "Owed | None" = None  # what must be answered first
    answered: bool = False

    @property
    def is_free(self):
        return not self.after or self.after.answered


@dataclass
class Tenure:
    line: int
    fill: Owed
    written: set = field(default_factory=set)  # byte addresses


class System(Agent):
    """The processor, the memory, and a scoreboard."""

    def __init__(self, tb):
        self.tb = tb
        self.req, self.ans, self.rsp = Source(tb, "req_"), Source(tb, "ans_"), Sink(tb, "rsp_")
        self.mem = Sink(tb, "mem_", masks={"mem_wdata": lambda word: -word["mem_we"]})
        self.request_pace = self.answer_pace = 1
        self.reset()
        tb.attach(self)

    def reset(self):
        # Given no choice, checker.v watches the first byte and takes it to begin as 0.
        self.memory = bytearray(1) + self.tb.random.randbytes(511)
        self.latest = self.memory.copy()
        self.script, self.tenures, self.reads, self.owed = deque(), {}, {}, []
        self.refused_clear = False

    def read(self, *addresses):
        self.script += ({"req_we": 0, "req_addr": address} for address in addresses)

    def write(self, *addresses, be=3):
        self.script += ({"req_we": 1, "req_addr": a, "req_be": be} for a in addresses)

    def random_requests(self, count, lines):
        pick = self.tb.random
        for _ in range(count):
            address = 4 * pick.choice(lines) + pick.choice([0, 0, 1, 2, 3])
            if self.tb.chance(0.5):
                self.read(address)
            else:
                self.write(address, be=pick.randint(1, 3))

    async def drain(self):
        """The rules on waiting end a design that hangs."""
        while self.script or not self.req.is_idle or self.reads or self.owed:
            await self.tb.cycle()

    def observe(self):
        self.check_intake()
        if self.ans.moved:
            self.take_answer(self.ans.word["ans_line"])
        if self.req.moved:
            self.accept(self.req.word)
        self.check_responses()
        self.check_transactions()
        self.send_request()
        self.send_answer()

    def check_intake(self):
        was_clear, self.refused_clear = self.refused_clear, False
        if not self.req.stalled:
            return
        line = self.req.word["req_addr"] >> 2
        tenure = self.tenures.get(line % 4)
        if tenure and tenure.line == line:
            text = "req_ready must be 1 while a hit is offered"
            self.tb.fail("hits", text, transaction=self.req.offers)
        in_the_way = any(
            owed.word["mem_we"] and (not owed.sent or owed.word["mem_line"] % 4 == line % 4)
            for owed in self.owed
        )
        self.refused_clear = not tenure or (
            tenure.fill.answered and not (tenure.written and in_the_way)
        )
        if was_clear and self.refused_clear:
            text = "a miss must be accepted by its second clear cycle in a row"
            self.tb.fail("misses", text, transaction=self.req.offers)

    def take_answer(self, line):
        owed = self.of_line(line)[0]
        self.owed.remove(owed)
        owed.answered = True
        if owed.word["mem_we"]:
            self.memory[8 * line : 8 * line + 8] = owed.word["mem_wdata"].to_bytes(8, "little")

    def accept(self, request):
        line, low = request["req_addr"] >> 2, 2 * request["req_addr"]
        tenure = self.tenures.get(line % 4)
        if not tenure or tenure.line != line:
            if tenure and tenure.written:
                self.owe(tenure.line, mem_we=1, mem_wdata=value_of(self.latest, 8 * tenure.line, 8))
            tenure = self.tenures[line % 4] = Tenure(line, self.owe(line, mem_we=0))
        if not request["req_we"]:
            fill = None if {low, low + 1} <= tenure.written else tenure.fill
            word = {"rsp_id": request["req_id"], "rsp_data": value_of(self.latest, low, 2)}
            self.reads[request["req_id"]] = Owed(word, after=fill)
            return
        for byte in (0, 1):
            if request["req_be"] >> byte & 1:
                self.latest[low + byte] = request["req_wdata"] >> 8 * byte & 0xFF
                tenure.written.add(low + byte)

    def of_line(self, line):
        return [owed for owed in self.owed if owed.word["mem_line"] == line]

    def owe(self, line, **word):
        earlier = self.of_line(line)
        self.owed.append(Owed({"mem_line": line, **word}, after=earlier[-1] if earlier else None))
        return self.owed[-1]

    def check_responses(self):
        if word := self.rsp.word:
            if word["rsp_id"] not in self.reads:
                self.tb.fail("reads", "a response is offered, but no read with its id is waiting")
            text = "a read must return the word as it stood when the read was accepted"
            self.rsp.expect(self.reads[word["rsp_id"]].word, "reads", text)
            if self.rsp.moved:
                del self.reads[word["rsp_id"]]
        self.check_waiting(self.rsp, self.reads.values(), "a read")

    def check_transactions(self):
        if word := self.mem.word:
            owed = next(iter(self.of_line(word["mem_line"])), None)
            if not owed or owed.sent or owed.word["mem_we"] != word["mem_we"]:
                self.tb.fail("traffic", "only an issuable transaction may be offered")
            text = "a write-back must carry the line as it stood at the end of its tenure"
            self.mem.expect(owed.word, "traffic", text)
            owed.sent = self.mem.moved
        self.check_waiting(self.mem, (o for o in self.owed if not o.sent), "a transaction")

    def check_waiting(self, channel, waiting, what):
        for owed in waiting:
            if owed.age >= 2:
                owed.passed += channel.moved
                if not channel.word:
                    self.tb.fail("latency", f"{channel.valid_port} must be 1 while {what} is due")
                if owed.passed > PASSES:
                    self.tb.fail("fairness", f"at most {PASSES} others may pass {what} that is due")
            owed.age += owed.is_free

    def send_request(self):
        if not (self.script and self.req.is_idle and len(self.owed) <= UNANSWERED):
            return
        ids = [n for n in range(4) if self.script[0]["req_we"] or n not in self.reads]
        if ids and self.tb.chance(self.request_pace):
            self.req.send({"req_id": self.tb.random.choice(ids), **self.script.popleft()})

    def send_answer(self):
        sent = [owed.word for owed in self.owed if owed.sent]
        if sent and self.tb.chance(self.answer_pace):
            word = self.tb.random.choice(sent)
            answer = {"ans_we": word["mem_we"], "ans_line": word["mem_line"]}
            if not word["mem_we"]:
                answer["ans_data"] = value_of(self.memory, 8 * word["mem_line"], 8)
            self.ans.send(answer)


def value_of(memory, address, size):
    return int.from_bytes(memory[address : address + size], "little")


@bench.test
async def lines_come_back_as_they_left(tb):
    system = System(tb)
    for line in (0, 0x15, 0x2A, 0x3F):
        system.write(4 * line, be=1)
        system.write(4 * line + 3, be=2)
        system.read(4 * line + 3, 4 * line + 1)
        for bit in range(4, 8):
            system.read(4 * line ^ 1 << bit, 4 * line)
    await system.drain()


@bench.test
async def reads_and_writes_merge_under_a_miss(tb):
    system = System(tb)
    for tag, delay in enumerate([12, 3, 4, 5, 6]):
        system.answer_pace, word = 0, 16 * tag
        system.read(word)
        system.write(word, be=1)
        system.read(word)
        system.write(word, be=2)
        system.read(word)
        system.write(word)
        system.read(word + 1)
        await tb.cycle(delay)
        system.answer_pace = 1
        await system.drain()


@bench.test
async def few_lines_at_any_pace(tb):
    system = System(tb)
    for lines, requests, answers, ready in [
        ([0, 4, 8], 1, 0.3, 0.8),
        ([0, 16, 1, 33, 2, 6, 3, 11], 1, 0.3, 0.4),
        ([0, 32, 3, 7], 0.5, 0.8, 1),
    ]:
        system.request_pace, system.answer_pace = requests, answers
        system.rsp.set_pace(ready)
        system.mem.set_pace(ready)
        system.random_requests(50, lines)
        await system.drain()


@bench.test
async def a_fill_waits_for_its_write_back_alone(tb):
    system = System(tb)
    system.mem.wait_for_valid()
    system.rsp.wait_for_valid()
    for wanted in (0x10, 0x00, 0x20):
        system.write(0x10)
        await system.drain()
        system.answer_pace = 0
        system.read(0x30, wanted)
        await tb.cycle(8)
        # Only the fill is answered, so the next miss is clear with the write-back still out.
        if any(owed.sent for owed in system.of_line(0x0C)):
            data = value_of(system.memory, 8 * 0x0C, 8)
            system.ans.send({"ans_we": 0, "ans_line": 0x0C, "ans_data": data})
        await tb.cycle(8)
        system.answer_pace = 1
        await system.drain()


@bench.test
async def nothing_starves(tb):
    system = System(tb)
    system.rsp.set_pace([0, 0, 1])
    system.read(*[0] * 24)
    await system.drain()
    system.rsp.set_pace(1)
    system.mem.set_pace([0, 0, 0, 0, 1])
    system.write(4, 8, 12, 20, 24, 28)
    system.read(*[16 * (turn % 2) + 4 * n + 32 for turn in range(8) for n in (0, 1)])
    await system.drain()


@bench.test
async def reset_drops_everything(tb):
    system = System(tb)
    for moment in (2, 3, 5, 8, 11):
        system.rsp.set_pace(0)
        system.write(0)
        system.read(0, 16, 5)
        await tb.cycle(moment)
        await tb.cycle(2, rst=1, req_valid=0, ans_valid=0)
        system.rsp.set_pace(1)
        system.read(0, 5, 16)
        await system.drain()
