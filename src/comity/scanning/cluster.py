"""Judging on a Ray cluster.

A task on the scan's own node reads ahead through the files, and workers anywhere judge its batches. The scan
takes their verdicts in order and writes them as it would its own, so workers need none of the user's files.
"""

import logging
import os
import pickle
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from functools import cached_property, partial
from hashlib import blake2b
from itertools import dropwhile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from comity.errors import ComityError, InputError
from comity.model import folder as model_folder
from comity.scanning.batches import Judge, text_batches
from comity.scanning.job import Judging, Reading
from comity.scanning.values import as_json
from comity.verdict import Verdicts
from comity.version import __version__

# Ray reads these when it is imported. By default it tries a wrong address for a quarter of an hour.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "2")

try:
    import ray
    import ray.data
except ImportError as error:
    raise ComityError("--ray needs Ray Data. In Comity's folder, run: pip install '.[ray]'") from error

_SECONDS_TO_ANSWER = 5

Record = dict[str, Any]


@contextmanager
def cluster_judge(address: str, files: list[Path], reading: Reading, judging: Judging) -> Iterator[Judge]:
    """Yield a judge that must be asked for the files' batches in order. It may be asked for only some.

    Meanwhile `sys.stdout` is standard error, because Ray prints there when a worker dies.
    """
    _check_address(address)
    with redirect_stdout(sys.stderr):
        try:
            _join(address)
            yield partial(map, _Cluster([file.absolute() for file in files], reading, judging).verdicts)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            raise ComityError(f"The scan failed on the cluster: {cause}") from error
        finally:
            ray.shutdown()


def _join(address: str) -> None:
    try:
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise ComityError(
            f"Cannot join Ray at {address}. Run the scan on one of the cluster's nodes. Ray says: {error}"
        ) from error


def _check_address(address: str) -> None:
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port) or parts.path:
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), _SECONDS_TO_ANSWER).close()
    except ValueError:
        raise InputError(f"--ray takes the head node's HOST:PORT, not {address!r}.") from None
    except OSError as error:
        raise ComityError(
            f"Nothing answers at {address} ({error.strerror or error}). Use the address from ray start."
        ) from None


class _Cluster:
    """The cluster's verdicts. Work starts at the first batch that is asked for, so a scan can resume."""

    def __init__(self, files: list[Path], reading: Reading, judging: Judging) -> None:
        self._read = partial(_read, files, reading)
        self._judging = judging
        self._records: Iterator[Record] | None = None
        self._gpus = int(judging.device == "cuda")
        kind = "GPU" if self._gpus else "CPU"
        self._workers = int(ray.cluster_resources().get(kind, 0))
        if not self._workers:
            raise ComityError(f"The Ray cluster has no {kind}. Add a node that has one.")

    def verdicts(self, texts: list[str]) -> Verdicts:
        wanted = _digest(texts)
        self._records = self._records or self._start(wanted)
        for record in self._records:
            if record["digest"] == wanted:
                return pickle.loads(record["verdicts"])
        raise ComityError("An input changed during the scan. Run the command again.")

    def _start(self, first: str) -> Iterator[Record]:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        context.raise_original_map_exception = True
        # A record is a whole batch, so each is to be a block, and a task, of its own.
        context.target_max_block_size = context.target_min_block_size = 1
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        folder = self._judging.model or model_folder.DEFAULT
        model = {file.name: file.read_bytes() for file in model_folder.files(folder)}
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        batches = ray.data.from_items([{"first": first}]).flat_map(
            self._read, num_cpus=0, label_selector=here
        )
        judged = batches.map(
            _Worker,
            fn_constructor_args=(__version__, ray.put((self._judging, model))),
            compute=ray.data.ActorPoolStrategy(
                min_size=1, initial_size=self._workers, max_size=self._workers
            ),
            num_cpus=1 - self._gpus,
            num_gpus=self._gpus,
        )
        return iter(judged.iter_rows())


def _read(files: list[Path], reading: Reading, start: Record) -> Iterator[Record]:
    def records() -> Iterator[Record]:
        for file in files:
            with reading.open(file) as (table, column):
                for _, texts in text_batches(table, column):
                    yield {"digest": _digest(texts), "texts": pickle.dumps(texts)}

    # The scan meets the same error at the same row, and reports it.
    with suppress(InputError):
        yield from dropwhile(lambda record: record["digest"] != start["first"], records())


def _digest(texts: list[str]) -> str:
    return blake2b(as_json(texts), digest_size=16).hexdigest()


class _Worker:
    def __init__(self, version: str, job: Any) -> None:
        self._version, self._job = version, job

    @cached_property
    def _judge(self) -> Callable[[list[str]], Verdicts]:
        """Not in the constructor, which Ray would call again after an error."""
        if self._version != __version__:
            raise ComityError(f"A worker has Comity {__version__}. Install {self._version} on every node.")
        judging, model = ray.get(self._job)
        with tempfile.TemporaryDirectory(prefix="comity-") as folder:
            for name, content in model.items():
                Path(folder, name).write_bytes(content)
            return judging.judge(replace(judging, model=Path(folder)).moderator())

    def __call__(self, record: Record) -> Record:
        verdicts = self._judge(pickle.loads(record["texts"]))
        return {"digest": record["digest"], "verdicts": pickle.dumps(verdicts)}
