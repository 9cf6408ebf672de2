"""The `bitwuzla` program that yosys-smtbmc expects. PyPI has only the solver's Python module."""

import ctypes
import sys


def main() -> None:
    if "--help" in sys.argv:
        print("--lang")  # smtbmc looks for this, to tell Bitwuzla from its predecessor
        return
    import bitwuzla  # type: ignore[import-not-found]

    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, True)
    parser, libc = bitwuzla.Parser(bitwuzla.TermManager(), options), ctypes.CDLL(None)
    pending = []
    for line in sys.stdin:
        if line.startswith("(exit"):
            return
        pending.append(line)
        # smtbmc writes these on one line each, and waits for the answer.
        if line.startswith(("(check-sat", "(get-")):
            parser.parse("".join(pending), False, False)
            libc.fflush(None)
            pending.clear()


if __name__ == "__main__":
    main()
