"""What the tables' words mean, for a reader who has met none of them."""

from collections.abc import Iterable

_MEANINGS = {
    "pass@1": "The share of runs whose first design passed every gate. The small figures and the "
    "bar give its 95% interval.",
    "After repair": "The share of runs in which some design passed, after the model had seen the "
    "tools' verdicts.",
    "Verified": "Runs in which a design passed every gate.",
    "Truncated": "Replies that were cut off before their design was complete.",
    "First try": "The score of a run's first design. A score is the record's cost over the "
    "design's, and a cost is silicon area times the time that a workload takes.",
    "Best": "The score of a run's cheapest right design.",
    "Proven": "The prover showed that no input at all makes the design wrong.",
    "Searched": "The prover did not finish, and a long random search found no fault.",
    "Label": "The class of a failure.",
    "Origin": "What a run began from: `scratch` is the spec alone, and `mutant` is a design with "
    "a planted bug.",
    "Killed": "Mutants that the testbench rejects. A mutant is the task's reference design with "
    "one small fault planted in it.",
    "Equivalent": "Mutants that are proven to be harmless.",
    "Noise": "How far harmless rewrites move the record's cost.",
    "Version": "A hash of the task's files.",
    "Fmax": "The fastest clock, in MHz, after routing for an FPGA.",
    "LUT4": "The FPGA's logic cells that the core takes.",
}


def meanings(columns: Iterable[str]) -> dict[str, str]:
    return {column: _MEANINGS[column].replace("`", "") for column in columns if column in _MEANINGS}
