"""The model-written lines that ship with Comity and keep a community's model from drifting."""

import gzip
from functools import cache
from importlib.resources import files


def _lines(name: str) -> list[str]:
    return gzip.decompress(files(__package__).joinpath(name).read_bytes()).decode().splitlines()


@cache
def general_set() -> dict[str, list[str]]:
    """Each text with the norms that it breaks. They check a correction, and are never fitted on."""
    return {text: norms.split() for norms, text in (line.split("\t") for line in _lines("general.tsv.gz"))}


@cache
def anchors() -> list[str]:
    """Other texts, whose scores a correction is fitted to leave alone."""
    return _lines("anchors.txt.gz")
