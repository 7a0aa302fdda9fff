"""Finding the header in a grid of cells that may have titles above it."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from comity.readers.names import name_key

SEARCHED_ROWS = 50


class Header(NamedTuple):
    """The header's place in the grid, and whether it names a text column."""

    place: int
    names_text: bool


def find_header(grid: Sequence[Sequence[str]], text_keys: frozenset[str]) -> Header:
    """The row that names the text column, or else the first that is about as full as the rest."""
    filled = [_filled(cells) for cells in grid]
    named = [
        place
        for place, cells in enumerate(grid)
        if any(name_key(cell) in text_keys for cell in cells) and _stands_out(filled, place)
    ]
    if named:
        return Header(max(named, key=filled.__getitem__), True)
    usual = median_low([count for count in filled if count] or [0])
    enough = min(usual, max(2, usual // 2 + 1))
    return Header(next((place for place, count in enumerate(filled) if count >= enough), 0), False)


def title_notes(grid: Sequence[Sequence[str]], header: Header) -> list[str]:
    titles = any(cell.strip() for cells in grid[: header.place] for cell in cells)
    return [f"The header is row {header.place + 1}; what stands above it is left out."] if titles else []


def _filled(cells: Sequence[str]) -> int:
    count = sum(1 for cell in cells if cell.strip())
    is_remark = count and cells[0].startswith(("# ", "```")) and (count == 1 or ":" in cells[0])
    return 0 if is_remark else count


def _stands_out(filled: list[int], place: int) -> bool:
    """Whether a row is more likely the header than data that happens to hold a word such as "comment"."""
    if filled[place] > max(filled[:place], default=0):
        return True
    return not filled[place - 1] and all(filled[place + 1 : place + 2]) and filled[place] >= max(filled)
