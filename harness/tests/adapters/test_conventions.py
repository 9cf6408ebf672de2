"""The adapters that import no library, called as their libraries call them."""

import math
import pickle
import subprocess
import sys

import pytest
from scripts_of_replies import NO_SEMICOLON, RIGHT

import tecpatl
from tecpatl.adapters import trl, verl
from tecpatl.gates.result import Judgement, Label, Verdict

TASK = "counter_4bit"
HEAVY = {"arro3", "gguf", "huggingface_hub", "litellm", "matplotlib", "mcp", "pyarrow", "torch"}


def test_rows_hold_the_prompt_that_a_run_sends():
    (row,), (for_verl,) = trl.rows(TASK), verl.rows([TASK])
    assert row == {"prompt": tecpatl.prompt(TASK), "task": TASK, "spec_level": "full"}
    assert (for_verl["prompt"], for_verl["reward_model"]["ground_truth"]) == (row["prompt"], TASK)
    assert [row["task"] for row in trl.rows()] == tecpatl.list_tasks()
    with pytest.raises(tecpatl.InputError, match="Did you mean counter_4bit"):
        trl.rows("mux_5way, counter_4bt")


def test_trl_gives_text_or_chat_and_rows_of_other_datasets():
    logged = []
    values = pickle.loads(pickle.dumps(trl.TecpatlReward(jobs=1)))(
        prompts=["?"] * 3,
        completions=["No.", [{"role": "assistant", "content": NO_SEMICOLON}], "42"],
        task=[TASK, TASK, None],
        log_metric=lambda *figure: logged.append(figure),
        trainer_state=None,
    )
    assert values == [0.0, 0.05, None]
    assert logged == [("tecpatl/passed", 0.0), ("tecpatl/has_verdict", 1.0)] * 2
    with pytest.raises(tecpatl.InputError, match="needs a column `task`"):
        trl.TecpatlReward()(prompts=["?"], completions=["No."])


def test_a_broken_judge_gives_no_number(monkeypatch):
    broken = tecpatl.Reward(math.nan, Judgement(Verdict.ERROR, Label.HARNESS_ERROR, "No room."))
    for adapter in (trl, verl):
        monkeypatch.setattr(adapter, "reward", lambda *_, **__: broken)
    assert trl.TecpatlReward()(completions=[RIGHT], task=[TASK]) == [None]
    with pytest.raises(tecpatl.HarnessError, match="The judge does not work: No room"):
        verl.compute_score("tecpatl", RIGHT, TASK)


def test_judging_imports_no_heavy_package():
    code = (
        "import sys, tecpatl.adapters.trl, tecpatl.adapters.verl as verl\n"
        f"print(verl.compute_score('tecpatl', {RIGHT!r}, {TASK!r})['score'], *sys.modules)"
    )
    score, *modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert (score, HEAVY.intersection(modules)) == ("1.0", set())
