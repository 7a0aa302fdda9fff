"""One replay from start to end."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, BinaryIO

from comity.files import replacing
from comity.replaying.fields import ReplayFields
from comity.replaying.playback import Playback, Row
from comity.replaying.summary import Summary
from comity.scanning.writing import write_lines, write_output


def replay_log(
    playback: Playback,
    rules: str,
    *,
    out: Path | BinaryIO | None,
    report: Path | None,
    on_batch: Callable[[list[Row]], None],
) -> dict[str, Any]:
    """Judge every message and return the summary. No file is replaced until all are complete.

    :param rules: what the summary calls the rules.
    :param out: a file, or a stream that takes JSON Lines.
    """
    summary, fields, played = Summary(playback, rules), ReplayFields(playback), iter(playback)
    if report:
        from comity.replaying.report import Report  # its templates are slow to load

        findings = Report(playback)

    def batches() -> Iterator[list[Row]]:
        for rows in played:
            summary.add(rows)
            if report:
                findings.add(rows)
            on_batch(rows)
            yield rows

    with closing(played), ExitStack() as stack:
        if isinstance(out, Path):
            draft = stack.enter_context(replacing(out.resolve()))
            # The name as given tells the format, though it may be a link to a file of another name.
            write_output(named := draft.with_suffix(out.suffix), fields, batches())
            named.replace(draft)
        elif out is not None:
            write_lines(out, fields, batches())
        else:
            deque(batches(), maxlen=0)
        found = summary.to_dict()
        if report:
            page = stack.enter_context(replacing(report.resolve()))
            page.write_text(findings.page(found), encoding="utf-8")
    return found
