"""Converting a Whisper checkpoint of transformers for CTranslate2, whose own converter needs PyTorch."""

import hashlib
import json
import shutil
import tempfile
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from challenge.common.environment import cache_folder

COPIED_FILES = ("tokenizer.json", "preprocessor_config.json")
TIMESTAMP_STEP = 0.02


def converted_whisper(source: Path) -> Path:
    """The folder of the converted model, which is made on first use."""
    weights = (source / "model.safetensors").resolve(strict=True)
    identity = f"{weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    target = cache_folder() / "whisper" / hashlib.sha256(identity.encode()).hexdigest()[:16]
    if target.is_dir():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        staged = Path(scratch, "model")
        staged.mkdir()
        _describe(source).save(str(staged))
        for name in COPIED_FILES:
            shutil.copyfile(source / name, staged / name)
        try:
            staged.rename(target)
        except OSError:
            if not target.is_dir():  # otherwise another worker finished first
                raise
    return target


def _describe(source: Path) -> WhisperSpec:
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        *(config[f"{half}_{n}"] for half in ("encoder", "decoder") for n in ("layers", "attention_heads"))
    )
    weights = _Weights(load_file(source / "model.safetensors"))

    weights.fill_linear(spec.encoder.conv1, "encoder.conv1")
    weights.fill_linear(spec.encoder.conv2, "encoder.conv2")
    weights.fill_stack(spec.encoder, "encoder")
    weights.fill_stack(spec.decoder, "decoder")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads") or _later_heads(config)
    spec.register_vocabulary(_vocabulary(source, config["vocab_size"]))
    spec.validate()
    spec.optimize(quantization="int8")
    return spec


def _later_heads(config: dict[str, Any]) -> list[tuple[int, int]]:
    """Whisper's own choice for timing words, where a checkpoint names no attention heads."""
    layers = config["decoder_layers"]
    return list(product(range(layers // 2, layers), range(config["decoder_attention_heads"])))


def _vocabulary(source: Path, size: int) -> list[str]:
    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[:size]
    return tokens + [f"<|{step * TIMESTAMP_STEP:.2f}|>" for step in range(size - len(tokens))]


class _Weights:
    def __init__(self, tensors: dict[str, Any]) -> None:
        self._tensors = tensors

    def __getitem__(self, name: str) -> Any:
        return self._tensors[f"model.{name}"].astype(np.float32, copy=False)

    def _bias(self, name: str) -> Any:
        has_bias = f"model.{name}.bias" in self._tensors  # the projections of keys have none
        return self[f"{name}.bias"] if has_bias else np.zeros(len(self[f"{name}.weight"]), np.float32)

    def fill_linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([self._bias(name) for name in names])

    def fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]

    def fill_attention(self, spec: Any, name: str, fused: list[str]) -> None:
        """`fused` lists the projections that CTranslate2 makes in one product, such as "q" and "kv"."""
        for linear, letters in zip(spec.linear[:-1], fused, strict=True):
            self.fill_linear(linear, *(f"{name}.{letter}_proj" for letter in letters))
        self.fill_linear(spec.linear[-1], f"{name}.out_proj")
        self.fill_norm(spec.layer_norm, f"{name}_layer_norm")

    def fill_stack(self, spec: Any, half: str) -> None:
        spec.position_encodings.encodings = self[f"{half}.embed_positions.weight"]
        self.fill_norm(spec.layer_norm, f"{half}.layer_norm")
        for index, layer in enumerate(spec.layer):
            name = f"{half}.layers.{index}"
            self.fill_attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
            if half == "decoder":
                self.fill_attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
            self.fill_linear(layer.ffn.linear_0, f"{name}.fc1")
            self.fill_linear(layer.ffn.linear_1, f"{name}.fc2")
            self.fill_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
