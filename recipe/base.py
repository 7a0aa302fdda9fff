"""Public base models, from Hugging Face or from a folder of the same files."""

import json
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from comity.training.network import from_bert


def _file(base: str, name: str) -> Path:
    return Path(base, name) if Path(base).is_dir() else Path(hf_hub_download(base, name))


def load_base(base: str, weights: Path | None = None) -> tuple[dict[str, Tensor], int, Tokenizer]:
    """A base model's weights, attention heads and tokenizer. `weights` is a checkpoint to use instead."""
    config = json.loads(_file(base, "config.json").read_text())
    state = load_file(weights or _file(base, "model.safetensors"))
    prefix = next(name for name in state if "word_embeddings" in name).partition("embeddings.")[0]
    state = {name.removeprefix(prefix): value for name, value in state.items()}
    tokenizer = Tokenizer.from_file(str(_file(base, "tokenizer.json")))
    tokenizer.no_padding()
    return from_bert(state, 2 * (config["model_type"] == "roberta")), config["num_attention_heads"], tokenizer
