"""The JSON Schema of a trace's lines. `make schema` publishes it as docs/trace.schema.json."""

import json
from typing import Any

import msgspec

from tecpatl.dataset.records import Record


def trace_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One line of a Tecpatl trace",
        **msgspec.json.schema(Record),
    }


if __name__ == "__main__":
    print(json.dumps(trace_schema(), indent=2))
