"""The Wikipedia Personal Attacks corpus (Wulczyn et al. 2017), as it is published on figshare."""

import os
from collections import defaultdict
from pathlib import Path

from comity.errors import InputError
from comity.files import replacing
from comity.readers.tables import open_table
from comity.training.examples import Examples

COMMENTS, VOTES = "attack_annotated_comments.tsv", "attack_annotations.tsv"
_FILES = {COMMENTS: 7554634, VOTES: 7554637}
_ADDRESS = "https://ndownloader.figshare.com/files"


def download(folder: Path) -> None:
    """Fetch the files that the folder lacks."""
    import httpx2  # slow to import, and reading needs none

    for name, number in _FILES.items():
        if (folder / name).exists():
            continue
        address = f"{os.environ.get('COMITY_FIGSHARE_URL', _ADDRESS).rstrip('/')}/{number}"
        try:
            with replacing(folder / name) as draft, draft.open("w+b") as file:
                with httpx2.stream("GET", address, follow_redirects=True, timeout=60) as answer:
                    file.writelines(answer.iter_bytes())
                file.seek(0)
                if answer.is_error or b"rev_id" not in file.readline(1000):
                    raise ValueError(f"the answer ({answer.status_code}) is not the corpus")
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            raise InputError(
                f"Cannot download {address}: {error}. Try again, or save it as {folder / name}."
            ) from None


def load(folder: Path) -> Examples:
    """Each comment with the share of its annotators who called it an attack, in the published split."""
    votes = defaultdict(list)
    with open_table(folder / VOTES, text="attack") as table:
        revision, attack = table.column("rev_id"), table.column("attack")
        for row in table:
            try:
                votes[_revision(row.values[revision])].append(float(row.values[attack]))
            except ValueError:
                raise InputError(f"{table.name}, row {row.number}: expected a revision and a vote.") from None
    texts, labels, splits = [], [], []
    with open_table(folder / COMMENTS, text="comment") as table:
        revision, comment, split = (table.column(name) for name in ("rev_id", "comment", "split"))
        for row in table:
            cast = votes.get(_revision(row.values[revision]))
            if row.error or not cast or row.values[split] not in ("train", "dev", "test"):
                raise InputError(
                    f"{table.name}, row {row.number}: expected a comment with votes and a split."
                )
            texts.append(row.values[comment].replace("NEWLINE_TOKEN", "\n").replace("TAB_TOKEN", "\t"))
            labels.append(sum(cast) / len(cast))
            splits.append(row.values[split])
    return Examples.of(texts, labels, splits)


def _revision(cell: str) -> str:
    return cell.removesuffix(".0")
