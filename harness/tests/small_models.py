"""Stand-ins for what a local model needs: an Ollama server, its program, and tiny weights."""

import hashlib
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from loopback import Provider, Raw

from tecpatl.models.local.names import BuiltIn, PinnedFile, full_name


class OllamaServer(Provider):
    """Keeps a list of models, which `pull` and `create` add to."""

    def __init__(self, *models, store="/srv/ollama", pull_events=None):
        self.models = list(models)
        self.pulls, self.uploads, self.recipes = [], [], []
        self.pull_events = pull_events or [
            {"digest": "a", "total": 4_000_000, "completed": done} for done in (0, 4_000_000)
        ]
        routes = {
            "/api/version": {"version": "1.2.3"},
            "/api/tags": lambda _: {"models": [{"name": m, "digest": "d1"} for m in self.models]},
            "/api/show": {"modelfile": f"# FROM a:latest\n\nFROM {store}/blobs/sha256-ab12\n"},
            "/api/pull": self._pull,
            "/api/blobs/*": self._upload,
            "/api/create": self._create,
        }
        super().__init__("a reply", routes=routes)

    def _pull(self, request):
        self.pulls.append(request.body["model"])
        last = self.pull_events[-1]
        if last.get("completed", -1) == last.get("total"):
            self.models.append(full_name(request.body["model"]))
        return Raw("".join(json.dumps(event) + "\n" for event in self.pull_events))

    def _upload(self, request):
        assert request.path.endswith(hashlib.sha256(request.data).hexdigest())
        self.uploads.append(request.data)
        return Raw("", 201)

    def _create(self, request):
        self.recipes.append(request.body)
        self.models.append(request.body["model"])
        return {"status": "success"}


# It listens and starts a child, as `ollama serve` does, and has no models.
_PROGRAM = """\
import http.server, subprocess, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"models": []}')
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
subprocess.Popen(["/bin/sleep", "600"])
print(f"Listening on 127.0.0.1:{server.server_port} (stand-in)", flush=True)
server.serve_forever()
"""


def write_ollama_program(folder, source=_PROGRAM):
    program = folder / "ollama"
    program.write_text(f"#!{sys.executable} -IS\n{source}")
    program.chmod(0o755)
    return program


def still_running(processes):
    """Those that have not ended within a generous wait. A zombie has ended."""

    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while (left := [*filter(is_running, processes)]) and time.monotonic() < deadline:
        time.sleep(0.02)
    return left


def assert_server_dies_with_its_owner(source, ending):
    """`source` starts a server, prints "ready" and waits for input."""
    # A test run in the background hands SIGINT on as ignored.
    source = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{source}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        TemporaryDirectory() as scratch,
        psutil.Popen(
            [sys.executable, "-c", source], env={**os.environ, "TMPDIR": scratch}, **pipes
        ) as owner,
    ):
        assert owner.stdout.readline() == b"ready\n"
        family = owner.children(recursive=True)
        assert len(family) >= 3, "the server, its child and their watcher"
        owner.send_signal(ending)
        assert not still_running([*family, owner])


def tiny_tensors():
    """Seeded float32 values that bfloat16 holds exactly."""
    shapes = {
        "model.embed_tokens.weight": (4, 32),
        "model.norm.weight": (32,),
        "model.layers.0.self_attn.q_proj.weight": (32, 32),
        "model.layers.0.self_attn.k_proj.weight": (8, 32),
        "model.layers.0.self_attn.v_proj.weight": (8, 32),
        "model.layers.0.mlp.up_proj.weight": (1056, 32),
    }
    rng = np.random.default_rng(1)
    return {n: (rng.integers(-99, 99, s) / 64).astype(np.float32) for n, s in shapes.items()}


def tiny_files():
    header, data = {"__metadata__": {}}, b""
    for name, tensor in tiny_tensors().items():
        halves = tensor.astype("<f4").view("<u2")[..., 1::2].tobytes()
        offsets = [len(data), len(data) + len(halves)]
        header[name] = {"dtype": "BF16", "shape": tensor.shape, "data_offsets": offsets}
        data += halves
    table = json.dumps(header).encode()
    config = {
        "model_type": "llama",
        "vocab_size": 4,
        "max_position_embeddings": 64,
        "hidden_size": 32,
        "intermediate_size": 1056,
        "num_hidden_layers": 1,
        "num_attention_heads": 4,
        "num_key_value_heads": 1,
        "rms_norm_eps": 1e-5,
        "rope_theta": 1e4,
        "bos_token_id": 3,
        "eos_token_id": 3,
    }
    tokenizer = {
        "model": {"vocab": {"ab": 2, "a": 0, "b": 1}, "merges": [["a", "b"]]},
        "added_tokens": [{"id": 3, "content": "<end>", "special": True}],
    }
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": len(table).to_bytes(8, "little") + table + data,
    }


def tiny_built_in():
    """Under a real model's name, whose chat template it borrows."""
    files = [PinnedFile(n, len(b), hashlib.sha256(b).hexdigest()) for n, b in tiny_files().items()]
    return BuiltIn("smollm2-135m", "maker/tiny", "0" * 40, tuple(files), "smollm", 8_192)
