"""Convert a Llama-shaped model from bfloat16 safetensors to GGUF at 8 bits, with no torch."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Bfloat16 = NDArray[np.uint16]

_Q8 = gguf.GGMLQuantizationType.Q8_0
_ROWS_AT_ONCE = 1024


def convert(
    folder: Path, target: Path, pre_tokenizer: str, on_progress: Callable[[int, int], None]
) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, config["model_type"])
    _describe(writer, config)
    _add_vocabulary(writer, json.loads((folder / "tokenizer.json").read_bytes()), config)
    writer.add_tokenizer_pre(pre_tokenizer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = {
        str(names.get_name(name, try_suffixes=[".weight"])): tensor
        for file in sorted(folder.glob("*.safetensors"))
        for name, tensor in _read_safetensors(file)
    }
    # The table of contents comes first, so that only one tensor is ever in memory.
    for name, tensor in tensors.items():
        kind = _Q8 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        block, block_bytes = gguf.GGML_QUANT_SIZES[kind]
        size = tensor.size // block * block_bytes
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
    rotated = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, tensor) in enumerate(tensors.items(), 1):
            heads = rotated.get(name.split(".")[-2])
            writer.write_tensor_data(_encode(_pair_rows(tensor, heads) if heads else tensor))
            on_progress(done, len(tensors))
    finally:
        writer.close()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_vocabulary(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]
) -> None:
    kind = gguf.TokenType
    tokens = {number: (text, kind.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        added_kind = kind.CONTROL if added["special"] else kind.USER_DEFINED
        tokens[added["id"]] = added["content"], added_kind
    ordered = [tokens[number] for number in range(config["vocab_size"])]
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list([text for text, _ in ordered])
    writer.add_token_types([token_kind for _, token_kind in ordered])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _read_safetensors(file: Path) -> Iterator[tuple[str, Bfloat16]]:
    """The safetensors package cannot give bfloat16 to numpy, which has no such type."""
    data = np.memmap(file, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, not BF16")
        begin, end = entry["data_offsets"]
        yield name, data[start + begin : start + end].view("<u2").reshape(entry["shape"])


def _pair_rows(tensor: Bfloat16, heads: int) -> Bfloat16:
    """transformers rotates row i of a head with row i + half; ggml rotates neighbours."""
    order = np.arange(len(tensor)).reshape(heads, 2, -1).transpose(0, 2, 1).ravel()
    return tensor[order]


def _encode(tensor: Bfloat16) -> NDArray[Any]:
    if tensor.ndim == 1:
        return _widen(tensor)
    parts = np.split(tensor, range(_ROWS_AT_ONCE, len(tensor), _ROWS_AT_ONCE))
    return np.concatenate([gguf.quants.quantize(_widen(part), _Q8) for part in parts])


def _widen(tensor: Bfloat16) -> NDArray[np.float32]:
    """A bfloat16 is the upper half of a float32."""
    return (np.asarray(tensor, np.uint32) << 16).view(np.float32)
