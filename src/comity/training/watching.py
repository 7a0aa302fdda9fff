"""Looking inside a network as it runs."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from torch import Tensor, nn


class Seen(NamedTuple):
    input: Tensor
    output: Tensor


@contextmanager
def watching(network: nn.Module, names: Iterable[str]) -> Iterator[dict[str, Seen]]:
    """What last went into and came out of each of the modules with these names."""
    seen: dict[str, Seen] = {}

    def note(name: str, module: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        seen[name] = Seen(inputs[0], output)

    with ExitStack() as hooks:
        for name in names:
            hooks.enter_context(network.get_submodule(name).register_forward_hook(partial(note, name)))
        yield seen
