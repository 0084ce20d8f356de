"""Whisper as the transformers library saves it, to CTranslate2's 8-bit format. Its own converter needs torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec  # type: ignore[import-untyped]
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

from infer.core.errors import InferError
from infer.core.messages import Json

SHRINKAGE = 0.55  # 8 bits a weight, from 16 or 32
NUMBERS = {"F32": np.float32, "F16": np.float16}
SECONDS_PER_TIMESTAMP = 0.02


def convert(folder: Path, result: Path) -> None:
    config = _read(folder, "config.json")
    if config.get("model_type") != "whisper":
        raise InferError(f"This model is a {config.get('model_type')}, not a Whisper. Check speech_to_text.model.")
    sizes = (config[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    spec = WhisperSpec(*sizes)
    Weights(folder / "model.safetensors").fill(spec)
    spec.register_vocabulary(_vocabulary(_read(folder, "tokenizer.json"), config["vocab_size"]))
    generation = _read(folder, "generation_config.json")
    spec.config.suppress_ids = generation.get("suppress_tokens", [])
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens", [])
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    result.mkdir(parents=True)
    spec.save(str(result))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(folder / name, result / name)


class Weights:
    def __init__(self, file: Path) -> None:
        self._tensors = SafetensorsLocal(file).tensors

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = self._array("decoder.embed_tokens.weight")
        for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            half.position_encodings.encodings = self._array(f"{name}.embed_positions.weight")
            self._norm(half.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(half.layer):
                prefix = f"{name}.layers.{number}"
                self._attention(layer.self_attention, f"{prefix}.self_attn", fused=("qkv",))
                if name == "decoder":
                    self._attention(layer.attention, f"{prefix}.encoder_attn", fused=("q", "kv"))
                self._linear(layer.ffn.linear_0, f"{prefix}.fc1")
                self._linear(layer.ffn.linear_1, f"{prefix}.fc2")
                self._norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")

    def _attention(self, spec: Any, name: str, fused: tuple[str, ...]) -> None:
        for linear, letters in zip(spec.linear, fused, strict=False):
            self._linear(linear, *(f"{name}.{letter}_proj" for letter in letters))
        self._linear(spec.linear[-1], f"{name}.out_proj")
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self._array(f"{name}.weight") for name in names])
        spec.bias = np.concatenate([self._bias(name) for name in names])

    def _bias(self, name: str) -> NDArray[Any]:
        has_none = name.endswith("k_proj")
        return np.zeros_like(self._array(f"{name}.weight")[:, 0]) if has_none else self._array(f"{name}.bias")

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._array(f"{name}.weight"), self._array(f"{name}.bias")

    def _array(self, name: str) -> NDArray[Any]:
        tensor = self._tensors[f"model.{name}"]
        return np.array(tensor.mmap_bytes().view(NUMBERS[tensor.dtype]), np.float32).reshape(tensor.shape)


def _vocabulary(tokenizer: Json, size: int) -> list[str]:
    """Older tokenizers leave out the timestamps, which come last."""
    numbers = tokenizer["model"]["vocab"] | {added["content"]: added["id"] for added in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    return tokens + [f"<|{step * SECONDS_PER_TIMESTAMP:.2f}|>" for step in range(size - len(tokens))]


def _read(folder: Path, name: str) -> Json:
    try:
        return dict(json.loads((folder / name).read_bytes()))
    except (OSError, ValueError) as error:
        raise InferError(f"The model's {name} is missing or damaged. Check speech_to_text.model.") from error
