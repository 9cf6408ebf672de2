"""A task of your own around Tecpatl's: inspect eval inspect_eval.py --model PROVIDER/MODEL"""

from inspect_ai import Task, task, task_with
from inspect_ai.solver import chain_of_thought, generate

from tecpatl.adapters.inspect_ai import design


@task
def step_by_step() -> Task:
    solver = [chain_of_thought("{prompt}\n\nThink it through first."), generate()]
    return task_with(design(["counter_4bit"]), solver=solver, epochs=3)
