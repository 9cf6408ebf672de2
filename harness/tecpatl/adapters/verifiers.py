"""A taskset for verifiers. It loads this by the id `tecpatl-verifiers`."""

import asyncio
from collections.abc import Iterator

import verifiers.v1 as vf

from tecpatl.adapters.rollouts import figures, posed, value_or_raise
from tecpatl.tasks.task import FULL
from tecpatl.training.reward import reward


class DesignData(vf.TaskData):
    spec_level: str


class JudgeOptions(vf.TaskConfig):
    """Those of `tecpatl.reward`."""

    effort: int = 1
    gates: str | None = None
    timeout: float | None = None


class DesignTask(vf.Task[DesignData, vf.State, JudgeOptions]):
    @vf.reward(weight=1.0)
    async def tecpatl(self, trace: vf.Trace) -> float:
        result = await asyncio.to_thread(
            reward,
            self.data.name,
            trace.last_reply,
            spec_level=self.data.spec_level,
            **self.config.model_dump(include={"effort", "gates", "timeout"}),
        )
        trace.record_metrics(figures(result))
        trace.info["feedback"] = result.judgement.feedback
        return value_or_raise(result)


class TecpatlConfig(vf.TasksetConfig):
    tasks: str | None = None
    """Names or folders, between commas. By default every task."""
    spec_level: str = FULL
    task: JudgeOptions = JudgeOptions()


class TecpatlTaskset(vf.Taskset[DesignTask, TecpatlConfig]):
    def load(self) -> Iterator[DesignTask]:
        level = self.config.spec_level
        for name, (system, request) in posed(self.config.tasks, level):
            texts = {"system_prompt": system["content"], "prompt": request["content"]}
            yield DesignTask(DesignData(name=name, spec_level=level, **texts), self.config.task)
