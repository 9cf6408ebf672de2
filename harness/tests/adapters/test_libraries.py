"""The adapters and their examples, in the real libraries. Those are imported inside each test."""

import asyncio
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from loopback import Provider, only_our_servers
from made_traces import tecpatl as command
from made_traces import write_run
from scripts_of_replies import IGNORES_ENABLE, RIGHT

import tecpatl
from tecpatl.tools.cache import cache_dir

pytestmark = pytest.mark.trainers
EXAMPLES = Path(__file__).parents[3] / "examples" / "trainers"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASK = "counter_4bit"
REPLIES = [RIGHT, IGNORES_ENABLE, "I cannot."]


@pytest.fixture(scope="module")
def expected():
    right, wrong, prose = values = [float(tecpatl.reward(TASK, reply)) for reply in REPLIES]
    assert right == 1 > wrong > prose == 0
    return values


@pytest.fixture
def tokenizer():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(MODEL)


def test_a_grpo_step_learns_from_the_judge(monkeypatch, tokenizer):
    """The model is too weak to earn anything, so one of its two samples is swapped for a design."""
    from trl import GRPOTrainer

    sample = GRPOTrainer._generate_single_turn

    def with_a_right_one(trainer, prompt_ids, *arguments, **keywords):
        completions, *rest = sample(trainer, prompt_ids, *arguments, **keywords)
        completions[0] = tokenizer.encode(RIGHT + tokenizer.eos_token)
        return completions, *rest

    monkeypatch.setattr(GRPOTrainer, "_generate_single_turn", with_a_right_one)
    options = (
        f"--model_name_or_path {MODEL} --output_dir tuned --max_steps 1 --max_completion_length 8 "
        "--num_generations 2 --per_device_train_batch_size 2 --shuffle_dataset false --use_cpu "
        "--bf16 false --gradient_checkpointing false --logging_steps 1 --save_strategy no"
    )
    monkeypatch.setattr(sys, "argv", ["grpo.py", *options.split()])
    step = runpy.run_path(str(EXAMPLES / "grpo.py"))["trainer"].state.log_history[0]
    shutil.rmtree("tuned")
    assert step["rewards/TecpatlReward/mean"] == step["tecpatl/passed"] == 0.5
    assert step["tecpatl/has_verdict"] == 1 and step["grad_norm"] > 0


def test_trl_reads_the_exported_prompts_and_pairs(traces, tokenizer):
    from datasets import load_dataset
    from trl import apply_chat_template, is_conversational, unpair_preference_dataset

    from tecpatl.adapters.trl import TecpatlReward

    write_run(traces, "sim")
    write_run(traces, "pass", each={"reasoning": "Count up."})
    command("export", "--include-reasoning", "--task", TASK)
    with only_our_servers():
        pairs, prompts = (load_dataset("./export", n, split="train") for n in ("pairs", "prompts"))
    assert is_conversational(pairs[0]) and is_conversational(prompts[0])
    texts = apply_chat_template(pairs[0], tokenizer)
    assert texts["prompt"].endswith("assistant\n") and texts["rejected"].startswith("Here:")
    assert texts["chosen"].startswith("<think>\nCount up.\n</think>\n\nHere:")
    assert list(unpair_preference_dataset(pairs)["label"]) == [True, False]
    assert TASK in apply_chat_template(prompts[0], tokenizer)["prompt"]
    assert TecpatlReward()(completions=[RIGHT], **prompts[:1]) == [1.0]


def test_verl_reads_the_rows_and_loads_the_reward(tokenizer, expected, capsys):
    import torch
    from hydra import compose, initialize_config_module
    from verl import DataProto
    from verl.trainer.ppo.reward import load_reward_manager
    from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn

    runpy.run_path(str(EXAMPLES / "verl_data.py"))
    settings = capsys.readouterr().out.splitlines()[-1].split()
    with initialize_config_module("verl.trainer.config", version_base=None):
        config = compose("ppo_trainer", settings)
    with only_our_servers():
        row = RLHFDataset(config.data.train_files, tokenizer, config.data)[0]
    assert row["raw_prompt"] == tecpatl.prompt(TASK)

    async def scored(reply):
        tokens = torch.tensor(tokenizer.encode(reply))
        rollout = row | {"responses": tokens, "attention_mask": torch.ones_like(tokens)}
        manager = load_reward_manager(config, tokenizer)
        return await manager.run_single(DataProto.from_single_dict(collate_fn([rollout])))

    results = [asyncio.run(scored(reply)) for reply in REPLIES]
    assert [result["reward_score"] for result in results] == expected
    assert [result["reward_extra_info"]["acc"] for result in results] == [1, 0, 0]


ON_RAY = """
import json, sys, ray, tecpatl
ray.init("local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1",
         object_store_memory=80 << 20, log_to_driver=False)
task, *replies = sys.argv[1:]
results = ray.get([ray.remote(tecpatl.reward).remote(task, reply) for reply in replies * 2])
print(json.dumps([ray.util.get_node_ip_address(), *map(float, results)]))
"""


def test_rewards_come_back_from_ray_workers(expected, tmp_path):
    # Without this file Ray asks the clouds' metadata servers where it is, even with no statistics.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    home = {"HOME": str(tmp_path), "TECPATL_CACHE_DIR": str(cache_dir())}
    script = [sys.executable, "-c", ON_RAY, TASK, *REPLIES]
    printed = subprocess.check_output(script, env=os.environ | home, timeout=240)
    assert json.loads(printed.splitlines()[-1]) == ["127.0.0.1", *expected, *expected]


def inspected(task, replies, **options):
    from inspect_ai import eval as evaluate
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    # Given no count of tokens, the mock downloads a tokenizer.
    usage = {"usage": ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)}
    outputs = [ModelOutput.from_content("mock", r).model_copy(update=usage) for r in replies]
    model = get_model("mockllm/model", custom_outputs=outputs, memoize=False)
    with only_our_servers():
        (log,) = evaluate(task, model, display="none", max_samples=1, **options)
    assert log.status == "success", log.error
    return log


def test_inspect_finds_the_task_by_name_and_leaves_out_a_reply_with_no_verdict():
    unseen = RIGHT.replace("endmodule", "wire spare; endmodule")
    arguments = {"tasks": f"{TASK},mux_5way", "timeout": 1e-6}
    log = inspected("tecpatl/design", [unseen, "I cannot."], task_args=arguments)
    sent = [{"role": message.role, "content": message.text} for message in log.samples[0].input]
    assert sent == tecpatl.prompt(TASK)
    assert {(s.scored_samples, s.unscored_samples) for s in log.results.scores} == {(1, 1)}


def test_inspect_runs_the_example(expected):
    shutil.copy(EXAMPLES / "inspect_eval.py", ".")
    log = inspected("inspect_eval.py", REPLIES)
    means = {score.name: score.metrics["mean"].value for score in log.results.scores}
    assert means == pytest.approx({"passed": 1 / 3, "reward": sum(expected) / 3})
    verdicts = {score.metadata["verdict"] for s in log.samples for score in s.scores.values()}
    assert verdicts == {"PASS", "SIM_FAIL", "NO_CODE"}


def test_verifiers_runs_the_example(expected):
    with Provider(RIGHT, IGNORES_ENABLE) as server:
        options = ["--client.base-url", f"{server.url}/v1", "--no-rich", "-c", "1"]
        example = ["vf-eval", "@", EXAMPLES / "verifiers.toml"]
        subprocess.run([*example, *options], check=True, timeout=240)
    for request in server.requests:
        assert request.body["messages"] == tecpatl.prompt(TASK) and not request.body.get("tools")
    (stored,) = Path("outputs").glob("*/traces.jsonl")
    traces = [t for line in stored.read_text().splitlines() for t in json.loads(line)["traces"]]
    assert [trace["rewards"]["tecpatl"]["score"] for trace in traces] == expected[:2]
    assert [trace["metrics"]["passed"] for trace in traces] == [1, 0]
