"""How alike two strings are. The library that does this would add 12 MB to an install."""


def likeness(a: str, b: str) -> float:
    """The share of the characters of both that lie in their longest common subsequence."""
    if a == b:
        return 1.0
    # Hyyrö 2004: one row of the usual table is one integer, with a 0 wherever the row rises.
    places: dict[str, int] = {}
    for place, character in enumerate(a):
        places[character] = places.get(character, 0) | 1 << place
    row = whole = (1 << len(a)) - 1
    for where in filter(None, map(places.get, b)):
        matched = row & where
        row = (row + matched) | (row - matched)
    return 2 * (len(a) - (row & whole).bit_count()) / (len(a) + len(b))


def within_slips(a: str, b: str, slips: int) -> bool:
    """Whether so few slips turn one word into the other: a letter added, lost, changed or swapped."""
    if not slips or abs(len(a) - len(b)) > slips:
        return a == b
    if not (a and b):
        return True
    if a[0] == b[0]:
        return within_slips(a[1:], b[1:], slips)
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return any(within_slips(*rest, slips - 1) for rest in rests)
