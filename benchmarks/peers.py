"""The tools that Comity is measured beside."""

from collections.abc import Callable

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer


def detoxify() -> Callable[[list[str]], np.ndarray]:
    """The toxicity by Detoxify's default model at its best: float32, in batches of 16 sorted by length."""
    tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")
    model = AutoModelForSequenceClassification.from_pretrained("unitary/toxic-bert").eval()

    @torch.inference_mode()
    def score(texts: list[str]) -> np.ndarray:
        order, scores = np.argsort([len(text) for text in texts]), np.empty(len(texts))
        for start in range(0, len(texts), 16):
            rows = order[start : start + 16]
            batch = tokenizer(
                [texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt"
            )
            scores[rows] = model(**batch).logits[:, 0].sigmoid().numpy()
        return scores

    return score


def alt_profanity_check() -> Callable[[list[str]], np.ndarray]:
    from profanity_check import predict_prob  # only the extra `benchmarks` has it

    return predict_prob
