"""Drive an episode with a chat model, and keep account of what each call may cost."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tecpatl.agent.episode import Watcher, new_run, open_episode
from tecpatl.agent.plan import RunPlan, seed_of
from tecpatl.dataset.records import Purpose, RunStart, now
from tecpatl.dataset.run import Run
from tecpatl.dataset.spending import new_ledger
from tecpatl.gates.result import Verdict
from tecpatl.models.protocol import Model, ProviderError
from tecpatl.tasks.task import Task


def begin(plan: RunPlan, model: Model, traces: Path, watcher: Watcher | None = None) -> Run:
    """Make a new run, with its trace under `traces`, and take it to its end."""
    return resume(new_run(plan, model, traces), plan.task, model, watcher)


def resume(run: Run, task: Task, model: Model, watcher: Watcher | None = None) -> Run:
    """Take an unfinished run to its end."""
    with open_episode(run, task, watcher) as episode, new_ledger(run.path.parent) as ledger:
        while not episode.is_over:
            prompt, seed = episode.prompt, seed_of(run.head.seed, len(episode.run.attempts) + 1)
            episode.watcher.asking(episode.run)
            asked_at = now()
            try:
                reply, call_id = ledger.ask(model, prompt, seed, purpose_of(run.head))
            except ProviderError as error:
                return episode.end(outage=str(error))
            is_uncounted = reply.billed and reply.cost_usd is None
            worst_case_usd = model.worst_case_usd(prompt) if is_uncounted else None
            attempt = episode.submit(reply, asked_at=asked_at, worst_case_usd=worst_case_usd)
            ledger.clear(call_id)  # only now does the trace hold its cost
            episode.watcher.recorded(attempt)
        return episode.end()


def fresh_runs(
    plan: RunPlan, model: Model, traces: Path, max_runs: int, watcher: Watcher | None = None
) -> Iterator[Run]:
    """Begin anew with the next sample, until a run passes or meets an error.

    Each has a trace of its own, so that no reader takes a fresh design for a repair.
    """
    for sample in range(plan.sample, plan.sample + max_runs):
        run = begin(replace(plan, sample=sample), model, traces, watcher)
        yield run
        if run.verdict in (Verdict.PASS, Verdict.ERROR):
            return


def purpose_of(head: RunStart) -> Purpose:
    keys = ("kind", "suite", "task", "task_hash", "spec_level", "model", "run_id", "mode")
    return Purpose(budget_id=head.sweep_id, **{key: getattr(head, key) for key in keys})
