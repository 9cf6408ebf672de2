"""The recipe builds operators itself. Icarus says what they must compute."""

import random
import subprocess

import pytest
from small_costs import logic_of

from tecpatl.gates.cost.structure import Builder
from tecpatl.tools.eda import toolchain

INPUTS = {"a": 7, "b": 5, "c": 3, "d": 1, "e": 12}
BINARY = "+ - * + - * & | ^ ~^ < <= > >= == != && || << >> >>> <<< / %".split()  # noqa: SIM905
UNARY = ["-", "~", "!", "&", "|", "^", "~^", "$signed", "$unsigned"]
CHOSEN = [
    "e[c]",
    "e[b]",
    "e[$signed(c) +: 4]",
    "e[b -: 3]",
    "a * a",
    "{e, b} * {b, a, e}",
    "e * {a, c} + a",
    "$signed(e) * $signed({c, a, d})",
    "$signed({1'b0, e}) * $signed({b, a})",
    "a * 7'd119 + e",
    "$signed(a) * $signed(b) - $signed(e)",
    "{{5{a[6]}}, a} * {{7{b[4]}}, b}",
    "e + (e ^ {12{d}}) + d",
    "{a + b, 2'b00} + e",
    "a + b < e",
    "$signed({a - b}) + $signed(e)",
    "{1'b0, {a - b}} + e",
    "$signed(e) / $signed(b)",
    "$signed(e) % $signed(b)",
    "e / 10",
    "c ** 3",
    "b ** c",
]
VECTORS = 48


def expression(chance, depth):
    if depth == 0 or chance.random() < 0.15:
        leaf = chance.choice([*INPUTS, *INPUTS, f"5'd{chance.randrange(32)}"])
        return f"$signed({leaf})" if chance.random() < 0.6 else leaf
    a, b, c = (expression(chance, depth - 1) for _ in range(3))
    forms = [f"({a} {chance.choice(BINARY)} {b})"] * 6 + [f"({chance.choice(UNARY)}({a}))"]
    return chance.choice([*forms, f"({a} ? {b} : {c})", f"{{{a}, {b}}}"])


def simulated(folder, verilog, outputs, vectors):
    steps = "".join(
        "".join(f"{name} = {value}; " for name, value in vector.items())
        + f'#1 $display("{" %b" * len(outputs)}", {", ".join(f"top.{y}" for y in outputs)});\n'
        for vector in vectors
    )
    inputs = "".join(f"reg [{width - 1}:0] {name};" for name, width in INPUTS.items())
    instance = "top top(.a, .b, .c, .d, .e);"
    bench = f"module bench; {inputs} {instance} initial begin {steps} end endmodule"
    (folder / "all.v").write_text(verilog + bench)
    subprocess.run([toolchain().iverilog, "-g2012", "all.v"], cwd=folder, check=True)
    done = subprocess.run([toolchain().vvp, "a.out"], cwd=folder, capture_output=True, text=True)
    return [dict(zip(outputs, line.split(), strict=True)) for line in done.stdout.splitlines()]


def computed(structure, vectors):
    values = {0: 0}
    for name, nodes in structure.inputs.items():
        for place, node in enumerate(nodes):
            values[node] = sum((v[name] >> place & 1) << lane for lane, v in enumerate(vectors))

    def read(literal):
        return values[literal >> 1] ^ -(literal & 1)

    for node in structure.aig.cone(structure.ends):
        if operands := structure.aig.operands[node]:
            values[node] = read(operands[0]) & read(operands[1])
    return [
        {
            y: "".join(str(read(x) >> lane & 1) for x in bits[::-1])
            for y, bits in structure.outputs.items()
        }
        for lane in range(len(vectors))
    ]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.thorough) for n in (1, 2, 3))]
)
def test_expressions_compute_what_icarus_does(tmp_path, seed):
    chance = random.Random(seed)
    texts = [*CHOSEN, *(expression(chance, 3) for _ in range(60))]
    outputs = {f"y{number}": text for number, text in enumerate(texts)}
    ports = [f"input [{width - 1}:0] {name}" for name, width in INPUTS.items()]
    tops = [
        chance.choice([19, 27, 44]) if "*" in t and t in CHOSEN else chance.randrange(3, 18)
        for t in texts
    ]
    ports += [f"output [{top}:0] {name}" for name, top in zip(outputs, tops, strict=True)]
    body = "".join(f"assign {name} = {text};\n" for name, text in outputs.items())
    verilog = f"module top({', '.join(ports)});\n{body}endmodule\n"
    vectors = [
        {
            n: chance.choice([0, 1 << w - 1, (1 << w) - 1, *chance.choices(range(1 << w), k=5)])
            for n, w in INPUTS.items()
        }
        for _ in range(VECTORS)
    ]
    expected, builder = simulated(tmp_path, verilog, outputs, vectors), Builder(logic_of(verilog))
    for structure in (builder.fastest, builder.within(1), builder.within(float("inf"))):
        for vector, right, got in zip(vectors, expected, computed(structure, vectors), strict=True):
            for name, text in outputs.items():
                assert "x" in right[name] or got[name] == right[name], (text, vector)


def test_an_undefined_value_is_zero():
    verilog = """module top(input [2:0] c, input [4:0] b, output [3:0] y);
      assign y = {b[c], c[0] ? 1'bx : 1'b1, b[1:0] / c[2:1]};
    endmodule"""
    structure = Builder(logic_of(verilog)).fastest
    assert computed(structure, [{"c": 7, "b": 31}, {"c": 0, "b": 31}]) == [
        {"y": "0001"},
        {"y": "1100"},
    ]
