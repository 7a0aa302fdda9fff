"""Loading the parts of training that need the extra `train`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from comity.errors import ComityError


@contextmanager
def importing_pytorch(for_what: str) -> Iterator[None]:
    # PyTorch's threads spin while they wait, which makes it ten times slower beside another busy program.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        yield
    except ModuleNotFoundError as error:
        raise ComityError(
            f"{for_what} needs {error.name}. In Comity's folder, run: pip install '.[train]'"
        ) from error
