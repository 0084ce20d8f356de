"""Safetensors of the Llama family to 8-bit GGUF, a few rows at a time."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from infer.core.errors import InferError
from infer.core.messages import Json

SHRINKAGE = 0.54  # 8.5 bits a weight, from 16
ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
STORED_KINDS = {"BF16": Kind.BF16, "F16": Kind.F16, "F32": Kind.F32}
ROWS_AT_ONCE = 512

# llama.cpp knows each way of splitting text by a name.
SPLITTERS = {
    ("Digits", "ByteLevel"): "smollm",
    (
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",  # noqa: E501
        "ByteLevel",
    ): "llama-bpe",
}


def _refusal(reason: str) -> InferError:
    return InferError(f"This model cannot be converted: {reason}.\nName a GGUF file or repository of it instead.")


class Checkpoint:
    """A model as the transformers library saves it. One that would not convert faithfully is refused."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._config = config = self._read("config.json")
        if config.get("model_type") not in ARCHITECTURES:
            raise _refusal(f"its type is {config.get('model_type')!r}, not {' or '.join(ARCHITECTURES)}")
        self._rope = config.get("rope_parameters") or config
        if config.get("rope_scaling") or self._rope.get("rope_type", "default") != "default":
            raise _refusal("it scales its positions (rope_scaling)")
        self._tokenizer = self._read("tokenizer.json")
        steps = (self._tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", ())
        splitter = SPLITTERS.get(tuple(step.get("pattern", {}).get("Regex", step["type"]) for step in steps))
        if not splitter or self._tokenizer.get("normalizer"):
            raise _refusal("its tokenizer is not that of Llama 3 or SmolLM")
        self._splitter = splitter
        self._architecture = ARCHITECTURES[config["model_type"]]
        self._heads = config["num_attention_heads"]
        self._key_heads = config.get("num_key_value_heads") or self._heads

    def convert(self, target: Path, advance: Callable[[int, int], None]) -> None:
        tensors = self._tensors()
        writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[self._architecture])
        self._add_dimensions(writer)
        self._add_vocabulary(writer)
        for name, tensor in tensors.items():
            kind = _kind_for(tensor)
            shape = gguf.quant_shape_to_byte_shape(tensor.shape, kind)
            writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        done, total = 0, sum(tensor.data_range.size for tensor in tensors.values())
        for name, tensor in tensors.items():
            advance(done, total)
            rows = _quantised(tensor)
            if heads := {"attn_q": self._heads, "attn_k": self._key_heads}.get(name.split(".")[-2]):
                # transformers rotates the two halves of a head; llama.cpp rotates neighbours.
                rows = rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
            writer.write_tensor_data(rows)
            done += tensor.data_range.size
        writer.close()
        advance(total, total)

    def _read(self, name: str) -> Json:
        try:
            return dict(json.loads((self._folder / name).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise _refusal(f"its {name} is missing or damaged") from error

    def _tensors(self) -> dict[str, LocalTensor]:
        names = gguf.get_tensor_name_map(self._architecture, self._config["num_hidden_layers"])
        tensors = {}
        for file in sorted(self._folder.glob("*.safetensors")):
            for stored_name, tensor in SafetensorsLocal(file).tensors.items():
                name = names.get_name(stored_name, try_suffixes=(".weight",))
                if not name or tensor.dtype not in STORED_KINDS:
                    raise _refusal(f"its tensor {stored_name} ({tensor.dtype}) is of an unknown kind")
                tensors[name] = tensor
        return tensors

    def _add_dimensions(self, writer: gguf.GGUFWriter) -> None:
        config = self._config
        head_size = config.get("head_dim") or config["hidden_size"] // self._heads
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        writer.add_vocab_size(config["vocab_size"])
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(self._heads)
        writer.add_head_count_kv(self._key_heads)
        writer.add_key_length(head_size)
        writer.add_value_length(head_size)
        writer.add_rope_dimension_count(head_size)
        writer.add_rope_freq_base(self._rope.get("rope_theta", 10000))
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    def _add_vocabulary(self, writer: gguf.GGUFWriter) -> None:
        size, types = self._config["vocab_size"], gguf.TokenType
        tokens = {number: (text, types.NORMAL) for text, number in self._tokenizer["model"]["vocab"].items()}
        for added in self._tokenizer["added_tokens"]:
            tokens[added["id"]] = added["content"], types.CONTROL if added["special"] else types.USER_DEFINED
        ordered = [tokens.get(number, (f"[PAD{number}]", types.UNUSED)) for number in range(size)]
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self._splitter)
        writer.add_token_list([text for text, _ in ordered])
        writer.add_token_types([kind for _, kind in ordered])
        special = gguf.SpecialVocab(self._folder, load_merges=True, n_vocab=size)
        special.add_special_token.setdefault("bos", False)
        special.add_to_gguf(writer, quiet=True)


def _kind_for(tensor: LocalTensor) -> Kind:
    block = gguf.GGML_QUANT_SIZES[Kind.Q8_0][0]
    return Kind.Q8_0 if len(tensor.shape) == 2 and tensor.shape[1] % block == 0 else Kind.F32


def _quantised(tensor: LocalTensor) -> NDArray[Any]:
    """The tensor's rows, as bytes."""
    stored, kind = STORED_KINDS[tensor.dtype], _kind_for(tensor)
    shape = (int(np.prod(tensor.shape[:-1])), tensor.shape[-1])
    rows = np.empty(gguf.quant_shape_to_byte_shape(shape, kind), np.uint8)
    with tensor.data_range.filename.open("rb") as file:
        file.seek(tensor.data_range.offset)
        for first in range(0, len(rows), ROWS_AT_ONCE):
            part = rows[first : first + ROWS_AT_ONCE]
            raw = np.frombuffer(file.read(len(part) * tensor.data_range.size // len(rows)), np.uint8)
            part[:] = gguf.quantize(gguf.dequantize(raw.reshape(len(part), -1), stored), kind).view(np.uint8)
    return rows
