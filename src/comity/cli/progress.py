"""Showing how far training has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from comity.cli.terminal import stderr


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal; elsewhere, a line for each stage."""
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)

        def update(stage: str, done: int, total: int) -> None:
            if stage != bar.tasks[0].description and not stderr.is_terminal:
                stderr.print(stage)
            bar.update(task, description=stage, completed=min(done, total - 0.01), total=total)

        yield update
