"""A task and a scorer for Inspect AI. It finds them as `tecpatl/design` and `tecpatl/judge`."""

from functools import partial

from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from tecpatl.adapters.rollouts import Tasks, figures, posed
from tecpatl.tasks.task import FULL
from tecpatl.training.reward import reward


@task
def design(
    tasks: Tasks = None,
    spec_level: str = FULL,
    effort: int = 1,
    gates: str | list[str] | None = None,
    timeout: float | None = None,
) -> Task:
    samples = [
        Sample(
            [ChatMessageSystem(content=system["content"]), ChatMessageUser(content=ask["content"])],
            id=name,
            target=name,
        )
        for name, (system, ask) in posed(tasks, spec_level)
    ]
    return Task(samples, scorer=judge(spec_level, effort, gates, timeout))


@scorer(metrics={"passed": [mean(), stderr()], "reward": [mean(), stderr()]})
def judge(
    spec_level: str = FULL,
    effort: int = 1,
    gates: str | list[str] | None = None,
    timeout: float | None = None,
) -> Scorer:
    """A sample's target names its task. A reply with no verdict counts in no metric."""
    judged = partial(reward, spec_level=spec_level, effort=effort, gates=gates, timeout=timeout)

    async def score(state: TaskState, target: Target) -> Score:
        result = await to_thread.run_sync(judged, target.text, state.output.completion)
        judgement = result.judgement
        said = {
            "answer": result.design,
            "explanation": judgement.feedback,
            "metadata": {"verdict": judgement.verdict, "label": judgement.label},
        }
        if not result.has_verdict:
            return Score.unscored(**said)
        return Score(value={"passed": figures(result)["passed"], "reward": result.value}, **said)

    return score
