"""The setting of a task's parameters that is being simulated. The judge passes it in."""

import json
import os
from typing import Any


def current_setting() -> dict[str, Any]:
    """`values`, with the `inputs` and `outputs` that they give. Empty with no parameters."""
    return dict(json.loads(os.environ.get("TECPATL_SETTING") or "{}"))


def parameter(name: str) -> int:
    """Its value in this simulation. The testbench is loaded anew for each setting."""
    values = current_setting().get("values", {})
    if name not in values:
        raise ValueError(f"{name} is not a parameter ({', '.join(values) or 'there is none'})")
    return int(values[name])
