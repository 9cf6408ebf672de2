"""Compare a built-in model under Ollama with the publisher's original under transformers.

    python scripts/check_conversion.py local/smollm2-135m [FOLDER_OF_THE_ORIGINAL]

It needs torch and transformers beside Tecpatl, and 15 GB of memory for SmolLM3. Ollama continues
each prompt greedily; the original, in float32, then scores those same tokens in one pass.
"""

import re
import sys
from statistics import mean
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tecpatl.models.local.names import LocalName, parse_local
from tecpatl.models.local.server import ollama_server
from tecpatl.models.local.weights import provide

TOKENS = 64
SYSTEM = "You design digital hardware in Verilog."
REQUESTS = [
    "Write module gray: it turns input [15:0] bin into output [15:0] code = bin ^ (bin >> 1).",
    "Why does this infer a latch?\n\nalways @(*) begin\n    if (sel == 2'b10) y = 8'hA5;\nend",
]
CHATS = [[{"role": "system", "content": SYSTEM}, {"role": "user", "content": r}] for r in REQUESTS]


def ask_ollama(model: LocalName) -> list[dict[str, Any]]:
    request = {"model": model.ollama_name, "stream": False, "logprobs": True}
    request["options"] = {"temperature": 0, "num_predict": TOKENS}
    with ollama_server() as server:
        provide(server, model)
        chat = f"{server.address}/api/chat"
        return [server.http.post(chat, json={**request, "messages": c}).json() for c in CHATS]


def main(name: str, folder: str | None = None) -> bool:
    model = parse_local(name)
    assert model.built_in, "Name a built-in model."
    answers = ask_ollama(model)
    source, revision = folder or model.built_in.repository, model.built_in.revision
    tokenizer = AutoTokenizer.from_pretrained(source, revision=revision)
    original = AutoModelForCausalLM.from_pretrained(source, revision=revision, dtype=torch.float32)

    lengths, agreements, gaps = [], [], []
    for chat, answer in zip(CHATS, answers, strict=True):
        text = tokenizer.apply_chat_template(
            chat, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        text = re.sub(r"Today Date: .*", "Today Date: 01 July 2025", text)
        prompt = tokenizer.encode(text, add_special_tokens=False)
        steps = answer["logprobs"]
        reply = [tokenizer.encode(step["token"], add_special_tokens=False)[0] for step in steps]
        with torch.no_grad():
            logits = original(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 : -1]
        lengths.append((answer.get("prompt_eval_count"), len(prompt)))
        for step, token, scores in zip(steps, reply, logits.log_softmax(-1), strict=True):
            agreements.append(int(scores.argmax()) == token)
            gaps.append(abs(float(scores[token]) - step["logprob"]))

    print(f"Prompt tokens (Ollama, original): {lengths}")
    print(f"Same first choice: {sum(agreements)} of {len(agreements)} tokens")
    print(f"Difference in log-probability: mean {mean(gaps):.3f}, largest {max(gaps):.3f}")
    return all(a == b for a, b in lengths) and mean(agreements) >= 0.9 and mean(gaps) <= 0.1


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
