"""A real LLM for tests and benchmarks: a SmolLM2 model from Hugging Face, served by llama.cpp."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import gguf
import httpx
import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16, the type of the published weights.
import numpy as np
from filelock import FileLock
from huggingface_hub import snapshot_download
from platformdirs import user_cache_path
from safetensors import safe_open

from benchmarks.services import Service, find_program

SMALLEST_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-for-the-local-server"


class LlamaServer(Service):
    def __init__(self, folder: Path, model: Path, threads: int = 1, most_tokens: int = -1) -> None:
        super().__init__(folder)
        self.model, self.threads, self.most_tokens = model, threads, most_tokens
        self.url = f"http://127.0.0.1:{self.port}"

    def command(self) -> Sequence[object]:
        address = ["--host", "127.0.0.1", "--port", self.port, "--api-key", KEY]
        sizes = ["-c", 8192, "-n", self.most_tokens, "-np", 1, "-t", self.threads]
        return [find_program("llama-server"), "-m", self.model, *address, *sizes]

    def is_ready(self) -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/health", trust_env=False).is_success
        return False


def gguf_model(name: str) -> Path:
    """The model in llama.cpp's format with 8-bit weights. It is downloaded and converted on first use."""
    target = user_cache_path("humdial-eval", appauthor=False) / "gguf" / f"{name.rpartition('/')[2]}.gguf"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            source = snapshot_download(name, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"])
            _convert(Path(source), target.with_suffix(".part"))
            target.with_suffix(".part").replace(target)
    return target


def _convert(source: Path, target: Path) -> None:
    """llama.cpp's own converter is not packaged with it, and needs PyTorch."""
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, source)
    _add_weights(writer, source, config["num_hidden_layers"], config["hidden_size"] // config["num_attention_heads"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    numbers, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_weights(writer: gguf.GGUFWriter, source: Path, layers: int, head_size: int) -> None:
    names, eight_bits = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers), gguf.GGMLQuantizationType.Q8_0
    with safe_open(source / "model.safetensors", "numpy") as weights:
        for name in list(weights.keys()):
            tensor = weights.get_tensor(name).astype(np.float32)
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                # Rotary embeddings pair a head's two halves in transformers, and neighbouring rows in llama.cpp.
                tensor = tensor.reshape(-1, 2, head_size // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            renamed = str(names.get_name(name, try_suffixes=[".weight"]))
            if tensor.ndim == 1:
                writer.add_tensor(renamed, tensor)
            else:
                writer.add_tensor(renamed, gguf.quantize(tensor, eight_bits), raw_dtype=eight_bits)
