from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard
from tecpatl.testbench.workload import run_workload

QUEUES = (
    "14DC58 1A4E6F 1E9EA3 2CA962 759495 819035 9DDA07 AAB625 B7ED8C CF4818",
    "39B133 62C1DC 6FA1CB 85D99E AACF0E B18CD0 B47B81 B9D06D D172F1 DF63AD",
    "24FE6F 4EDFD6 85301C 923854 A11E6B A5237F B3DA6F B7174A F49092 F4D696",
    "07DE1C 083137 0F87D9 17F8D3 4148D4 6D5875 8EF211 90CA9E 973082 F28C95",
    "032C4A 3CF086 40796D 438672 445DFF 54C65A 6112ED 808D63 BDC19D CC188F",
    "0EB039 1F0E34 69D422 6C287F 7672EE A8703F B22EC3 BF031A C96DE8 D599F0",
    "010275 5965DC 6C7E9A 88549E 8E294D 985F71 F5FBC5 FBA2F7 FCD463",
    "12442D 2AB131 4488D5 561DBE 59A905 5F3C77 6FECC6 7601F2 C75E58",
)
QUEUE_OF = {int(tag, 16): queue for queue, tags in enumerate(QUEUES) for tag in tags.split()}

bench = Bench(
    __file__,
    covers={
        "the last queue": lambda _, p: p.out_valid and p.out_queue == 7,
        "a tag is offered in a stall": lambda _, p: p.in_valid and p.out_valid and not p.out_ready,
        "reset with a result on offer": lambda _, p: p.rst and p.out_valid,
    },
)


def predict(request):
    return {"out_queue": QUEUE_OF[request["in_tag"]]}


def scoreboard(tb):
    source, sink = Source(tb, "in_"), Sink(tb, "out_")
    return Scoreboard(source, sink, predict, latency=12, wait=12, capacity=8)


def any_tag(tb):
    return {"in_tag": tb.random.choice(list(QUEUE_OF))}


@bench.test
async def every_tag(tb):
    await scoreboard(tb).run({"in_tag": tag} for tag in QUEUE_OF)


@bench.test
async def any_pace(tb):
    await scoreboard(tb).vary_pace(lambda: any_tag(tb), count=6)


@bench.test
async def reset_drops_everything(tb):
    await scoreboard(tb).vary_reset(lambda: any_tag(tb))


@bench.test
async def workload(tb):
    tags = [any_tag(tb) for _ in range(192)]
    await run_workload(scoreboard(tb), tags, burst=24, rest=2, one_in=16, stall=2)
