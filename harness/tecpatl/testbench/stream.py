"""Both ends of a design with `in_valid`, `in_ready`, `out_valid` and `out_ready`."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import cycle

from .bench import Harness, Pins
from .channels import Word

_PATIENCE = 100


async def exchange(
    tb: Harness, sent: Sequence[Word], received: Iterable[Word], *, ready: Sequence[int] = (1,)
) -> int:
    """Offer each word of `sent` until it is accepted, and expect `received` at the far end.

    `out_ready` repeats the pattern `ready`. Returns the number of cycles that it all took.
    The handshakes are read from the model, which every cycle compares with the design.
    """
    to_send, to_receive = deque(sent), deque(received)
    pattern, cycles, quiet = cycle(ready), 0, 0
    word: Word = {}
    while to_send or to_receive:
        word = to_send[0] if to_send else word
        inputs = {**word, "in_valid": int(bool(to_send)), "out_ready": next(pattern)}
        outputs = tb.model.outputs(Pins(**inputs))
        await tb.cycle(**inputs)
        cycles, quiet = cycles + 1, quiet + 1
        if to_send and outputs["in_ready"]:
            to_send.popleft()
            quiet = 0
        if inputs["out_ready"] and outputs["out_valid"]:
            if not to_receive:
                raise ValueError("the model gives more words than the test expects")
            tb.expect_before(**to_receive.popleft())
            quiet = 0
        if quiet == _PATIENCE:
            raise ValueError(
                f"the model has stopped, with {len(to_send)} words to send "
                f"and {len(to_receive)} to receive"
            )
    return cycles
