"""Judgements of learned terms. They are model-labelled, in one pass, without the terms' texts."""

from pathlib import Path

KINDS = ("abusive", "partly", "harmless")


def judgements() -> dict[str, str]:
    lines = Path(__file__).with_name("judged.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)
