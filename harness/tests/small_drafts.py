"""An idea, specs of it, and designs. The first spec does not say which button wins."""

from tecpatl.tapeout.emit import unique_name

IDEA = "A lamp with a button for on, and one for off."
MODULE = unique_name("Tecpatl", "Lamp", IDEA)
OPEN = """\
# Lamp

A lamp with two buttons.

Clock: 1,000 Hz

## How it works

`lamp` is a register, which `on` sets and `off` clears. Reset clears it.

## Pinout

| Pin | Name |
|---|---|
| `ui[0]` | on |
| ui_in[1] | `off` |
| ui[2] | unused |
| uo[0] | lamp |

## Timing example

| cycle | `ui_in` | `uo_out` |
|---|---|---|
| 1 | 01 | 00 |
| 2 | 02 | 01 |
| 3 | 00 | 00 |

## How to test

Press the buttons.
"""
SETTLED = OPEN.replace("| 3 | 00 | 00 |", "| 3 | 03 | 00 |\n| 4 | 01 | 00 |")


def lamp(next_state, module=MODULE):
    return f"""\
module {module} (input [7:0] ui_in, uio_in, input ena, clk, rst_n,
    output [7:0] uo_out, uio_out, uio_oe);
  reg lamp;
  wire on = ui_in[0], off = ui_in[1];
  always @(posedge clk) lamp <= rst_n && ({next_state});
  assign {{uio_oe, uio_out, uo_out}} = {{23'd0, lamp}};
endmodule
"""


OFF_WINS, ALSO_OFF_WINS = lamp("(on || lamp) && !off"), lamp("off ? 1'b0 : on | lamp")
ON_WINS = lamp("on || lamp && !off")
