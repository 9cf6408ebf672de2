import gguf
import numpy as np
import pytest
from small_models import tiny_files, tiny_tensors

from tecpatl.models.local.convert import convert


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    for name, content in tiny_files().items():
        (folder / name).write_bytes(content)
    convert(folder, folder / "tiny.gguf", "smollm", lambda *_: None)
    return gguf.GGUFReader(folder / "tiny.gguf")


def one_head(first):
    return [first + row for row in (0, 4, 1, 5, 2, 6, 3, 7)]


@pytest.mark.parametrize(
    ("ours", "theirs", "rows"),
    [
        ("token_embd", "embed_tokens", ...),
        ("output_norm", "norm", ...),
        ("blk.0.ffn_up", "layers.0.mlp.up_proj", ...),
        ("blk.0.attn_v", "layers.0.self_attn.v_proj", ...),
        ("blk.0.attn_k", "layers.0.self_attn.k_proj", one_head(0)),
        ("blk.0.attn_q", "layers.0.self_attn.q_proj", np.ravel([*map(one_head, (0, 8, 16, 24))])),
    ],
)
def test_weights_survive_to_8_bits_and_rotary_rows_are_paired(converted, ours, theirs, rows):
    [tensor] = [tensor for tensor in converted.tensors if tensor.name == f"{ours}.weight"]
    original = tiny_tensors()[f"model.{theirs}.weight"][rows]
    values = gguf.quants.dequantize(tensor.data, tensor.tensor_type)
    np.testing.assert_allclose(values, original, atol=abs(original).max() / 200, strict=True)


def test_the_vocabulary_keeps_its_numbers_and_adds_no_first_token(converted):
    def field(name):
        return converted.fields[f"tokenizer.ggml.{name}"].contents()

    assert (field("tokens"), field("merges")) == (["a", "b", "ab", "<end>"], ["a b"])
    assert field("token_type") == [gguf.TokenType.NORMAL] * 3 + [gguf.TokenType.CONTROL]
    assert (field("eos_token_id"), field("add_bos_token"), field("pre")) == (3, False, "smollm")
