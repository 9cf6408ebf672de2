"""The names under `local/`, and the pinned weights behind the built-in ones."""

import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files

from tecpatl.errors import InputError


@dataclass(frozen=True)
class PinnedFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class BuiltIn:
    """A publisher's safetensors on Hugging Face, which we convert."""

    name: str
    repository: str
    revision: str
    files: tuple[PinnedFile, ...]
    pre_tokenizer: str
    """llama.cpp's name for the way this tokenizer splits text."""
    context_tokens: int

    @property
    def download_bytes(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def converted_bytes(self) -> int:
        """Q8_0 holds 32 weights in 34 bytes, and bfloat16 in 64."""
        return self.download_bytes * 34 // 64

    @property
    def template(self) -> str:
        return (files(__package__) / "templates" / f"{self.name}.gotmpl").read_text("utf-8")

    @property
    def ollama_name(self) -> str:
        """Tagged by its recipe, so two releases of Tecpatl can share one store."""
        recipe = f"{self.revision} {self.template} {SAMPLING}"
        return f"tecpatl-{self.name}:{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"


# SmolLM3's publisher advises the first two. Ollama's usual penalty on repeats suits prose, but
# Verilog repeats its names on every line.
TEMPERATURE = 0.6
SAMPLING = {"top_p": 0.95, "repeat_penalty": 1.0, "stop": ["<|im_end|>"]}
MAX_TOKENS = 1024

_SMOLLM3 = BuiltIn(
    "smollm3-3b",
    "HuggingFaceTB/SmolLM3-3B",
    "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    (
        PinnedFile(
            "config.json", 1_915, "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1"
        ),
        PinnedFile(
            "tokenizer.json",
            17_208_819,
            "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005",
        ),
        PinnedFile(
            "model-00001-of-00002.safetensors",
            4_966_315_264,
            "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
        ),
        PinnedFile(
            "model-00002-of-00002.safetensors",
            1_183_919_744,
            "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
        ),
    ),
    "llama-bpe",
    65_536,
)
_SMOLLM2 = BuiltIn(
    "smollm2-135m",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    (
        PinnedFile(
            "config.json", 861, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"
        ),
        PinnedFile(
            "tokenizer.json",
            2_104_556,
            "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
        ),
        PinnedFile(
            "model.safetensors",
            269_060_552,
            "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        ),
    ),
    "smollm",
    8_192,
)
BUILT_IN = {weights.name: weights for weights in (_SMOLLM3, _SMOLLM2)}


@dataclass(frozen=True)
class LocalName:
    name: str
    """As a trace records it: `local` is spelt out, since the default may change."""
    ollama_name: str
    built_in: BuiltIn | None


def full_name(ollama_name: str) -> str:
    """As Ollama lists it, whatever case it was written in."""
    return ollama_name.lower() if ":" in ollama_name else f"{ollama_name.lower()}:latest"


def is_local(name: str) -> bool:
    return name.partition("/")[0] == "local"


def parse_local(name: str) -> LocalName:
    model = _SMOLLM3.name if name == "local" else name.removeprefix("local/")
    if built_in := BUILT_IN.get(model.lower()):
        return LocalName(f"local/{built_in.name}", built_in.ollama_name, built_in)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*(:\w[\w.-]*)?", model, re.ASCII):
        raise InputError(f"{name!r} names no Ollama model. Try local/qwen2.5-coder:7b.")
    return LocalName(name, model, None)
