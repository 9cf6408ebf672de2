"""Verdicts and CPU seconds for forms of a design of 2,400 lines with 64 KiB of memory. Linux only.

python benchmarks/large_design.py [FORM...]
"""

import ctypes
import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Template
from judge import PR_SET_CHILD_SUBREAPER, TECPATL, cost

TASK = Path(__file__).with_suffix("")
WRITING = "wire writing = write && !rst;"
FORMS = {
    "reference": {},
    "one_array": {
        "low[0:32767], high[0:32767]": "all[0:65535]",
        "if (writing && !address[15]) low[address[14:0]] <= data;": "",
        " && address[15]) high[address[14:0]]": ") all[address]",
        "address[15] ? high[address[14:0]] : low[address[14:0]]": "all[address]",
    },
    "filled_by_initial": {
        WRITING: f"{WRITING} integer i; initial for (i = 0; i < 32768; i = i + 1) low[i] = 0;"
    },
    "wrong_bank": {"address[15] ? high": "address[14] ? high"},
    "latch": {WRITING: "reg writing; always @* if (!clk) writing = write && !rst;"},
    "needs_initial": {
        WRITING: "reg on = 1; always @(posedge clk) on <= on || address == 1;\n"
        "wire writing = write && !rst && on;"
    },
    "loses_one_address": {"write && !rst;": "write && !rst && address != 16'hBEEF;"},
    "too_much_memory": {"high[0:32767]": "high[0:131071]"},
    "cleared_in_one_cycle": {
        WRITING: f"{WRITING} integer i;",
        "if (rst) word": "if (rst) for (i = 0; i < 32768; i = i + 1) low[i] <= 0;\nif (rst) word",
    },
}


def main(forms: list[str]) -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    reference = Template((TASK / "reference.v.j2").read_text(), trim_blocks=True).render()
    with TemporaryDirectory() as scratch:
        task = shutil.copytree(TASK, Path(scratch, TASK.name))
        (task / "reference.v").write_text(reference)
        for form in forms or FORMS:
            source = reference
            for old, new in FORMS[form].items():
                source = source.replace(old, new)
            (design := Path(scratch, "design.v")).write_text(source)
            judged = cost(TECPATL, "judge", task, design, "--json")
            result = json.loads(judged.output)
            print(f"{form}: {result['verdict']} in {judged.cpu:.0f} s")
            print(f"  {result['feedback'].splitlines()[0 if result['label'] else -1]}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
