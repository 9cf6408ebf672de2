"""Show a run as it happens."""

import re
import textwrap
from contextlib import AbstractContextManager, suppress

import click

from tecpatl.agent.episode import Watcher
from tecpatl.cli.output import say, say_gate
from tecpatl.dataset.costs import cost_of
from tecpatl.dataset.records import Attempt
from tecpatl.dataset.run import Run
from tecpatl.gates.result import GateResult, Status, Verdict
from tecpatl.inert import inert
from tecpatl.models.protocol import Reply

# It sets the model's words apart, so that no reply can pass for a verdict.
_MARGIN = "  | "


class Transcript(Watcher):
    def __init__(self, max_runs: int = 1, *, err: bool) -> None:
        self._max_runs, self._err = max_runs, err
        self._runs_ended = 0
        self._streamed = ""

    def asking(self, run: Run) -> None:
        number, head = len(run.attempts) + 1, run.head
        if self._runs_ended and number == 1:
            title = f"Run {self._runs_ended + 1} of {self._max_runs}"
            say(f"\n{title}: beginning anew, with sample {head.sample}", err=self._err)
        say(f"\nAttempt {number} of {head.max_attempts}: asking {head.model}", err=self._err)

    def text(self, piece: str) -> None:
        """Show a piece of the reply at once. A closed pipe must not count as a failed call."""
        for part in re.findall(r"[^\n]*\n|[^\n]+", piece):
            margin = _MARGIN if self._is_at_line_start else ""
            shown = margin + inert(part.replace("\r", ""))
            with suppress(OSError):
                click.secho(shown, dim=True, nl=False, err=self._err)
            self._streamed += part

    def broken_off(self) -> None:
        if self._streamed:
            with suppress(OSError):
                self._end_text()
                say(f"  {'reply':<8} broken off, and not judged", colour="yellow", err=self._err)

    @property
    def _is_at_line_start(self) -> bool:
        return self._streamed[-1:] in ("", "\n")

    def _end_text(self) -> None:
        if not self._is_at_line_start:
            say(err=self._err)
        self._streamed = ""

    def judging(self, reply: Reply) -> AbstractContextManager[object]:
        if self._streamed and reply.text.startswith(self._streamed):
            self.text(reply.text.removeprefix(self._streamed))  # a server keeps back stop words
        self._end_text()
        tokens = f"{reply.completion_tokens} tokens in " if reply.completion_tokens else ""
        cost = f", ${reply.cost_usd:.4f}" if reply.billed and reply.cost_usd else ""
        say(f"  {'reply':<8} {tokens}{reply.seconds:.1f} s{cost}", err=self._err)
        return super().judging(reply)

    def gate(self, result: GateResult) -> None:
        if not (result.status == Status.SKIPPED and (result.reason or "").startswith("stopped")):
            say_gate(result, err=self._err)

    def recorded(self, attempt: Attempt) -> None:
        is_done = attempt.verdict == Verdict.PASS and not cost_of(attempt)
        shown = attempt.verilog if is_done else attempt.feedback
        say("\n" + textwrap.indent((shown or "").rstrip(), "    "), err=self._err)

    def ended(self, run: Run) -> None:
        self._runs_ended += 1
        end = run.end
        assert end is not None
        if end.reason:
            say(f"error: {end.reason}", err=True)
        label = f" ({end.label})" if end.label else ""
        attempts = f"{end.attempts} attempt{'s' * (end.attempts != 1)}"
        assurance = f" ({run.assurance})" if run.assurance else ""
        if (best := run.best_pass) and (cost := cost_of(best)):
            design = textwrap.indent((best.verilog or "").rstrip(), "    ")
            say(f"\n{design}\n\nThe best is attempt {best.attempt}: {cost}", err=self._err)
        say(f"\n{end.verdict}{label} after {attempts}{assurance}\nTrace: {run.path}", err=self._err)
