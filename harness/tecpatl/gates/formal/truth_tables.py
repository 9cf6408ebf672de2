"""Merge gates that compute the same function of a few signals, by trying every value.

Two multipliers of different structure share no inner signal, and a SAT solver needs minutes to
match their products. The 65,536 values of two bytes take milliseconds.
"""

from collections import Counter

from tecpatl.gates.formal.graph import Graph

MAX_SIGNALS = 18
MAX_GROUPS = 4
MAX_TABLE_BITS = 1 << 30
"""For all the tables of one group together."""


def merge_equal_gates(graph: Graph) -> Graph:
    """The same behaviour from the same inputs. Gates that were merged away are left unused."""
    supports = _supports(graph)
    sizes = Counter(s for s in supports[graph.first_gate :] if s.bit_count() <= MAX_SIGNALS)
    groups: list[int] = []
    for support in sorted(sizes, key=lambda s: (-sizes[s] * s.bit_count() ** 2, s)):
        if len(groups) < MAX_GROUPS and all(support & ~group for group in groups):
            groups.append(support)
    standing = list(range(0, 2 * len(supports), 2))
    for group in groups:
        members = [variable for variable, support in enumerate(supports) if not support & ~group]
        if len(members) << group.bit_count() <= MAX_TABLE_BITS:
            for variable, literal in _first_equals(graph, members, group.bit_count()).items():
                standing[variable] = min(standing[variable], standing[literal >> 1] ^ literal % 2)
    return graph.substituted(standing)


def _supports(graph: Graph) -> list[int]:
    """For each variable, the inputs and latches that it is a function of, as a set of bits."""
    supports = [0, *(1 << signal for signal in range(graph.first_gate - 1))]
    for a, b in graph.gates:
        supports.append(supports[a >> 1] | supports[b >> 1])
    return supports


def _first_equals(graph: Graph, members: list[int], signals: int) -> dict[int, int]:
    """For each member, the earliest literal with its truth table."""
    columns: list[int] = []
    for signal in range(signals):
        rows = 1 << signal
        columns = [column | column << rows for column in columns] + [(1 << rows) - 1 << rows]
    ones = (1 << (1 << signals)) - 1
    tables = dict(zip(members, [0, *columns], strict=False))
    for variable in members[1 + signals :]:
        a, b = (tables[o >> 1] ^ ones * (o % 2) for o in graph.gates[variable - graph.first_gate])
        tables[variable] = a & b
    first: dict[int, int] = {}
    equals = {}
    for variable, table in tables.items():
        inverted = table & 1
        literal = first.setdefault(table ^ ones if inverted else table, 2 * variable + inverted)
        equals[variable] = literal ^ inverted
    return equals
