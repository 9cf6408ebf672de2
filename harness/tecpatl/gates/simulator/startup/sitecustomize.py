"""Turns vvp into a fork server. Python imports this by name when it starts.

vvp loads cocotb, and so starts Python, before it opens its `sim.vvp`. Forking at this point gives
each child the imports for free, and then an ordinary simulation of the file in its own folder.
"""

import os
import sys
from importlib import import_module

from tecpatl.tools import forked

for module in (
    "cocotb._init",
    "cocotb.regression",
    "cocotb_tools._coverage",
    "pygpi.entry",
    "tecpatl.testbench.bench",
):
    import_module(module)

forked.serve()

if folder := os.environ.get("TECPATL_TEST_FOLDER"):
    sys.path.insert(0, folder)
    # Python trusts bytecode by size and time, which a quick edit can leave unchanged.
    sys.pycache_prefix = os.environ["TECPATL_BYTECODE"]
# Once cocotb has written its results, tearing Python down would take longer than most tests.
import_module("cocotb._shutdown").register(lambda: os._exit(0))
