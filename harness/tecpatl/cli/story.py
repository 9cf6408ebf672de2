"""Print recorded runs and failures."""

from tecpatl.cli.output import say, say_gate
from tecpatl.dataset.failures import Failure, diff_of, source_lines, steps
from tecpatl.dataset.records import Attempt
from tecpatl.dataset.run import Run
from tecpatl.reports import story
from tecpatl.tasks.design import Design

_MARGIN = "    "
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def say_run(run: Run, *, full: bool) -> None:
    say(_heading(run))
    head = run.head
    judge = f" and judge {head.judge_digest}" if head.judge_digest else ""
    say(f"Run {head.run_id}, begun {head.time}, on task version {head.task_hash}{judge}")
    for step in steps(run):
        record = step.record
        colour = "green" if step.passed else "red" if step.failed else "yellow"
        say(f"\n{story.title(run, step)}: {story.verdict_words(record)}", colour=colour)
        for note in filter(None, [story.effort(step), story.overturned(run, step)]):
            say(f"  {note}")
        for gate in filter(story.was_reached, story.gate_results(record)):
            say_gate(gate)
        if full and isinstance(record, Attempt):
            for turn in record.prompt:
                _say_block(f"Prompt ({turn.get('role')})", turn.get("content"))
            _say_block("Reasoning", record.reasoning)
        if isinstance(record, Attempt) and (full or record.verilog is None):
            _say_block("Reply", record.reply)
        if diff := diff_of(step):
            say("\n  Change")
            _say_diff(diff.split("\n"))
        if record.verilog is not None and (full or diff is None or step.passed):
            lines = zip(
                Design.of(record.verilog).places(), source_lines(record.verilog), strict=False
            )
            numbered = (f"{place.line:3}  {line}" if place else line for place, line in lines)
            _say_block("Design", "\n".join(numbered))
        _say_block("Feedback", None if step.passed and not run.is_challenge else record.feedback)
    _say_block("Error", story.outage(run))
    say(f"\n{story.ending(run)}")


def say_failure(run: Run, failure: Failure, diff_lines: int) -> None:
    step, answer = failure.step, failure.answer
    say(f"{story.verdict_words(step.record)}: {_heading(run)}", colour="red")
    say(f"{run.path}, {'attempt ' + str(step.number) if step.number else 'starting point'}")
    _say_block("Feedback", step.record.feedback)
    if answer is None:
        say("\n  No attempt followed.")
    else:
        colour = "green" if failure.repaired else None
        say(f"\n  Next attempt: {story.verdict_words(answer.record)}", colour=colour)
        if answer.went_back and answer.before:
            say(f"  It went back to the design of attempt {answer.before.number}.")
    if diff_lines and (diff := failure.diff):
        lines = diff.split("\n")[2:]
        _say_diff(lines[:diff_lines])
        if hidden := len(lines[diff_lines:]):
            say(f"{_MARGIN}({hidden} more, with a larger --diff-lines)")
    say()


def _heading(run: Run) -> str:
    head = run.head
    author = head.model + " (scripted)" * head.scripted
    mode = f", in {head.mode} mode" * (head.mode != "chat")
    return f"{head.task}, {head.spec_level} spec, by {author}{mode}"


def _say_block(title: str, text: str | None) -> None:
    if text:
        say(
            "\n".join([f"\n  {title}", *((_MARGIN + line).rstrip() for line in source_lines(text))])
        )


def _say_diff(lines: list[str]) -> None:
    for line in lines:
        say(_MARGIN + line, colour=_DIFF_COLOURS.get(line[:1]))
