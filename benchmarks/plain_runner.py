"""The baseline: one simulation through cocotb's own runner, as its manual shows it.

python benchmarks/plain_runner.py TASK_FOLDER MODULE DESIGN.v

Exit status 0: every test passed. 1: one failed. 2: the design does not compile.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner


def main(task: Path, module: str, design: Path) -> int:
    sys.path.insert(0, str(task.resolve()))
    runner = get_runner("icarus")
    with TemporaryDirectory() as build:
        try:
            runner.build(
                sources=[design], hdl_toplevel=module, build_dir=build, timescale=("1ns", "1ps")
            )
        except RuntimeError:
            return 2
        results = runner.test(test_module=f"test_{task.name}", hdl_toplevel=module)
        tests, failures = get_results(results)
    return int(failures > 0 or tests == 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])))
