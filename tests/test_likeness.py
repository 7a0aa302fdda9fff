import pytest

from comity.text.likeness import likeness, within_slips


@pytest.mark.parametrize(
    ("a", "b", "common"),
    [
        ("same", "same", 4),
        ("abc", "xyz", 0),
        ("abc", "", 0),
        ("abcbdab", "bdcaba", 4),
        ("ab" * 70, "b" * 90, 70),
    ],
)
def test_likeness_counts_the_longest_common_subsequence(a, b, common):
    assert likeness(a, b) == likeness(b, a) == 2 * common / (len(a) + len(b))


@pytest.mark.parametrize(
    ("spelt", "slips"),
    [
        ("idiot", 0),
        ("idoit", 1),
        ("idot", 1),
        ("idiots", 1),
        ("idiet", 1),
        ("dioit", 2),
        ("eejit", 4),
        ("", 5),
    ],
)
def test_slips_are_counted(spelt, slips):
    for pair in (("idiot", spelt), (spelt, "idiot")):
        assert [within_slips(*pair, most) for most in range(6)].index(True) == slips
