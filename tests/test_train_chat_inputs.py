"""The inputs, splits and draws of Moon et al. 2023."""

import numpy as np
import pytest
from tokenizers import Tokenizer

from comity import Message
from comity.model import folder
from comity.model.classifier import Joiner
from comity.model.inputs import Input, Inputs
from comity.training.chat.history import Decision, recording
from comity.training.chat.lessons import Drawing
from comity.training.chat.sampling import chances_of, draw, natural, split

TOKENIZER = folder.load().parts[0].encoder.tokenizer


def history_of(streams, decisions):
    """Each stream's nth message reads "n" and comes at 10n seconds. Authors return after seven messages."""
    with recording() as recorder:
        for channel, count in streams.items():
            for n in range(count):
                number = recorder.add(channel, Message(f"{n % 7} {n // 70}", str(n)), 10 * n, "Chess")
                if (channel, n) in decisions:
                    recorder.decisions[number] = decisions[channel, n]
        return recorder.finish()


def spelled(one, tokens=128):
    (ids,) = Joiner(TOKENIZER, tokens).ids([one], list)
    return " ".join(map(Tokenizer.from_str(TOKENIZER).id_to_token, ids))


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        (Inputs(), "20"),
        (Inputs("user"), "20 [SEP] 13"),
        (Inputs("event"), "20 [SEP] 17 18 19 21 22"),
        (Inputs("event", 1), "20 [SEP] 22"),
        (Inputs("utterance"), "20 [SEP] 15 16 17 18 19"),
        (Inputs("utterance", 99), "20 [SEP] 11 12 13 14 15 16 17 18 19"),
        (Inputs("first"), "20 [SEP] 11 12 13 14 15"),
        (Inputs("category"), "20 [SEP] chess"),
        (Inputs("rule"), "20 [SEP] be nice"),
        (Inputs("first", 2, "context-first"), "11 12 [SEP] 20"),
        (Inputs("first", 2, "with-category"), "20 [SEP] 11 12 [SEP] chess"),
        (Inputs("first", 2, "with-rule"), "20 [SEP] 11 12 [SEP] be nice"),
    ],
)
def test_each_input_of_a_message_that_is_removed_after_25_seconds(inputs, expected):
    scene = history_of({"a": 30}, {}).scene(20, 25)
    assert spelled(inputs.of(scene, "be nice")) == f"[CLS] {expected} [SEP]"


def test_a_shuffled_context_holds_the_same_messages():
    scene = history_of({"a": 30}, {}).scene(20)
    (shuffled,), (ordered,) = (
        Inputs("utterance", 9, how).of(scene).extras for how in ("shuffled", "text-first")
    )
    assert shuffled != ordered
    assert sorted(shuffled) == sorted(ordered)


def test_a_live_scene_holds_nothing_later_and_nothing_of_another_stream():
    history = history_of({"a": 30, "b": 30}, {})
    assert Inputs("event").of(history.scene(32)).extras == (("0", "1"),)


def test_a_typed_separator_is_only_text():
    assert spelled(Input("hi [SEP] there", (("[CLS]",),))) == "[CLS] hi [ sep ] there [SEP] [ cl ##s ] [SEP]"


def test_a_long_input_keeps_its_text_and_some_of_every_message():
    one = Input("a " * 50, (("b " * 50, "c", "d " * 50), ("e",)))
    assert spelled(one, 20) == f"[CLS] {'a ' * 8}[SEP] b b b c d d d [SEP] e [SEP]"
    assert len(spelled(Input("a", (("b",) * 500, ("e",))), 20).split()) == 20


@pytest.fixture
def busy_and_calm():
    """In the first channel, every 35th message is removed. In the second, one by a bot and one reversed."""
    norms = ("harassment",), ("repetition",), ("repetition", "language"), ()
    decisions = {("busy", 35 * n + 20): Decision("person", "ban", 15, norms[n % 4]) for n in range(40)}
    decisions |= {("calm", 3): Decision("bot"), ("calm", 4): Decision("reversed")}
    history = history_of({"calm": 3000, "busy": 1400}, decisions)
    return history, history.removed_by("person"), split(history, history.removed_by("person"))


def test_the_split_goes_by_time_in_every_channel(busy_and_calm):
    history, _, periods = busy_and_calm
    assert [len(period.removed) for period in periods] == [24, 8, 8]
    for stream in (0, 1):
        rows = np.concatenate([period.kept[history.stream_of(period.kept) == stream] for period in periods])
        assert (np.diff(history.columns["time"][rows]) > 0).all()
    assert sum(len(period.kept) for period in periods) == 4400 - 42


@pytest.mark.parametrize("how", ["paper", "stream", "nearby"])
def test_where_unmoderated_messages_come_from(busy_and_calm, how):
    history, removed, (train, *_) = busy_and_calm
    drawn = draw(history, train, chances_of(history, removed, how), how, 2, np.random.default_rng(0))
    assert len(set(drawn) & set(train.kept)) == 48
    busy, authors = drawn[history.stream_of(drawn) == 0], history.columns["author"]
    assert (len(busy) == 48) == (how != "paper")
    ahead = 10 * (removed[:, None] - busy)
    if how == "nearby":
        assert (np.abs(ahead).min(axis=0) <= 120).all()
    else:
        assert not ((ahead + 15 >= 0) & (ahead + 15 <= 120)).any()
        assert not np.isin(authors[drawn], authors[removed]).any()


def test_a_thinned_period_stands_for_all_its_messages(busy_and_calm):
    history, _, (train, *_) = busy_and_calm
    rows, counts = natural(history, train, 200)
    assert len(rows) <= 24 + 200
    assert counts[24:].sum() == pytest.approx(len(train.kept), rel=0.01)


def lessons_of(busy_and_calm, inputs, ratio="1:1"):
    history, removed, periods = busy_and_calm
    return Drawing(history, periods, "stream", chances_of(history, removed, "stream"), ratio).lessons(inputs)


@pytest.mark.parametrize(("ratio", "each"), [("1:1", 1), ("1:2", 2), ("1:5", 5), ("original", None)])
def test_the_ratio_holds_for_each_head_in_train_only(busy_and_calm, ratio, each):
    names, train, _, test = lessons_of(busy_and_calm, Inputs(), ratio)
    assert names == ("all", "hib", "spam", "meta_rules")
    yes, kept = np.array([24, 6, 12, 6]), len(busy_and_calm[2][0].kept)
    assert (train.yes & train.used).sum(axis=0).tolist() == yes.tolist()
    no = each * yes if each else kept + np.array([0, 12, 6, 12])
    assert (~train.yes & train.used).sum(axis=0).tolist() == no.tolist()
    # A removal with no label is neither a yes nor a no for a group.
    assert test.used.sum(axis=0).tolist() == [16, 14, 14, 14]


def test_a_rule_is_given_in_training_only(busy_and_calm):
    _, train, dev, test = lessons_of(busy_and_calm, Inputs("rule"))
    assert "harassment" in train.inputs[0].extras[0][0]
    assert len({one.extras for one in train.inputs[24:]}) > 5
    assert {one.extras for one in dev.inputs + test.inputs} == {(("",),)}


def test_unmoderated_messages_have_chat_after_them_as_removed_ones_do(busy_and_calm):
    train = lessons_of(busy_and_calm, Inputs("event", 1)).train
    assert {int(one.extras[0][0]) - int(one.text) for one in train.inputs} == {1}
