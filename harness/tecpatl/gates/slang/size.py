"""How large a design may be. docs/gates.md states the same figures."""

from tecpatl.gates.result import Finding

MAX_TOKENS = 100_000
MAX_OPERATOR_CHAIN = 2_000
MAX_GENERATE_STEPS = 16_384
MAX_CONSTANT_BITS = 1 << 20
PARSE_SECONDS = 5


def too_large(why: str, line: int | None = None, column: int | None = None) -> Finding:
    return Finding("too_large", f"the design is too large to judge: {why}", "error", line, column)
