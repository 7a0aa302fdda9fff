from dataclasses import replace

import numpy as np
import pytest
from samples import comments, write_table

from comity import InputError
from comity.training.examples import Columns, Examples, read_examples
from comity.training.labels import parse_label
from comity.training.splitting import split

ROWS = comments()


@pytest.fixture
def read(tmp_path):
    def read(rows, *more, **columns):
        path = write_table(tmp_path / "rows.csv", rows, ("text", "label", *more))
        return read_examples(path, Columns(**columns))

    return read


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        ([1, 1.0, True, "1", " 1.0 ", "1,0", "Yes", "Y", "TRUE", "toxic", "100%"], 1),
        ([0, 0.0, False, "0", "no", "False", "OK", "none", "not toxic", "non-toxic", "NOT_OFFENSIVE"], 0),
        ([0.25, "0.25", "0,25", ".25", "25%", "25 %", "1/4", "2.5E-1"], 0.25),
        ([None, float("nan"), "", " ", "NA", "#N/A", "null"], None),
    ],
)
def test_label_spellings(cells, label):
    assert [parse_label(cell) for cell in cells] == [label] * len(cells)


@pytest.mark.parametrize("cell", ["2", "-1", "maybe", "positive", "not ok", "inf", "1/0", "150%"])
def test_a_meaningless_label_names_its_row_and_the_fix(read, cell):
    with pytest.raises(InputError, match=f"row 3: the label '{cell}' .* --positive"):
        read([("hello there", 0), ("go away", cell)])


def test_positive_names_the_values_that_mean_yes(read):
    rows = [("a", "Rude"), ("b", "2.0"), ("c", "1"), ("d", "toxic"), ("e", ""), ("f", "3")]
    assert read(rows, positive="rude, 2,3.0").labels.tolist() == [1, 1, 0, 0, 1]


def test_the_label_column_must_be_named_when_two_could_be_it(read):
    rows = [("hello there", 0, 1)]
    with pytest.raises(InputError, match="--label"):
        read(rows, "toxic")
    assert read(rows, "toxic", label="Toxic").labels.tolist() == [1]


def test_unusable_rows_are_left_out_and_counted(read):
    examples = read([("hello", 0), ("", 1), ("no label", ""), ("x" * 1_000_001, 1), ("one", "too", "many")])
    assert examples.texts == ["hello"]
    assert "Left out 4" in examples.notes[0]


def test_duplicates_become_one_text_with_the_mean_label():
    distinct = Examples.of(
        ["Go  away", "go away", "hello", "GO AWAY ", "go away"], [1, 1, 0, 1, 0]
    ).distinct()
    found = sorted(zip(distinct.texts, distinct.labels.tolist(), distinct.counts.tolist(), strict=True))
    assert found == [("Go  away", 0.75, 4), ("hello", 0, 1)]


def test_no_text_is_in_two_parts_and_each_has_its_share_of_a_class(read):
    parts = split(read(ROWS + [(text.upper(), label) for text, label in ROWS]))
    assert sorted(text for part in parts for text in part.texts) == sorted(text for text, _ in ROWS)
    assert [part.positive.mean() for part in parts] == pytest.approx([1 / 3] * 3, abs=0.02)


def test_the_seed_and_not_the_order_of_rows_decides_the_split(read):
    first, again, other = (
        split(read(rows), seed)[2] for rows, seed in ((ROWS, 1), (ROWS[::-1], 1), (ROWS, 2))
    )
    assert first.texts == again.texts != other.texts


def test_a_group_stays_in_one_part(read):
    parts = split(read([(*row, place % 20) for place, row in enumerate(ROWS)], "author", group="author"))
    assert sorted(int(group) for part in parts for group in set(part.groups)) == list(range(20))


@pytest.mark.parametrize("seed", range(5))
def test_a_few_abusive_authors_reach_every_part(read, seed):
    rows = [(text, label, f"troll {at % 4}" if label else at % 40) for at, (text, label) in enumerate(ROWS)]
    assert all(part.positive.any() for part in split(read(rows, "author", group="author"), seed))


def test_rows_without_a_group_are_not_one_group(read):
    assert all(split(read([(*row, "") for row in ROWS], "author", group="author")))


def test_two_groups_are_too_few(read):
    with pytest.raises(InputError, match="three groups"):
        split(read([(*row, place % 2) for place, row in enumerate(ROWS)], "author", group="author"))


def test_a_split_column_stands_but_a_train_text_leaves_the_test_rows(read):
    names = ["Train"] * 120 + ["validation"] * 60 + [" TEST"] * 60
    rows = [(*row, name) for row, name in zip(ROWS, names, strict=True)] + [(*ROWS[0], "test")]
    found = [set(part.texts) for part in split(read(rows, "Split"))]
    assert found == [set(dict(part)) for part in (ROWS[:120], ROWS[120:180], ROWS[180:])]


def test_a_part_that_the_split_column_lacks_is_drawn_from_train(read):
    rows = [(*row, "test" if place < 60 else "fold 1") for place, row in enumerate(ROWS)]
    examples = read(rows, "split")
    train, validation, test = split(examples)
    assert set(test.texts) == set(dict(ROWS[:60]))
    assert len(train) + len(validation) == 180
    assert "count as train" in examples.notes[0]


def test_a_given_part_with_one_class_is_refused(read):
    examples = read(ROWS)
    splits = np.where(examples.positive | (np.arange(len(ROWS)) > 30), "train", "test")
    with pytest.raises(InputError, match="the test part has 0 and 20"):
        split(replace(examples, splits=splits))
