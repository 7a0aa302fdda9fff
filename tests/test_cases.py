"""Kinds of fault that people have reported in other moderation tools."""

import json
import random
import shutil
import sys
import tomllib
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from threading import Barrier, Event
from unittest.mock import Mock

import numpy as np
import onnxruntime
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from comity import Moderator
from comity.lexicon import storage
from comity.lexicon.terms import Term
from comity.model import folder

FRIENDLY = (
    "Thanks for the stream today. The music was lovely and the garden looked great. "
    "I learned a lot from your guide. See you all again next week. "
)


def lines_run(work):
    """How many lines of Python a call runs: a measure of cost that a busy machine cannot disturb."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += event == "line"
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(earlier)
    return count


def memory_after_each(rounds, work):
    """The bytes that are held after each round of work."""
    held = []
    tracemalloc.start()
    try:
        for number in range(rounds):
            work(number)
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    return held


@pytest.mark.parametrize(
    "text",
    [
        "We sailed past Fu Shan at dawn",
        "shut the shed, I need a clean sheet",
        "A cocktail in Scunthorpe with the assistant",
        "the fresh item and that pen is mine",
        "our queer book club has two lesbian hosts",
        "gg xXx_ExampleFox_xXx",
        "roll 1d10 for damage",
        "привет всем",
    ],
)
def test_innocent_words_are_not_taken_for_terms(moderator, text):
    model = folder.load()
    assert model.lexicon.only("active").matches(model.folder().fold(text).text) == []
    assert not moderator.check(text).flagged


@pytest.mark.parametrize(
    "text",
    [
        "The museum explains how the genocide began",
        "oops, I'm an idiot, wrong tab",
        "nobody here thinks you are a moron",
        "lmao that trick was nasty",
        "kill the healer first, then blow up their base",
    ],
)
def test_harsh_words_that_attack_nobody_are_allowed(moderator, text):
    assert not moderator.check(text).flagged


@pytest.mark.parametrize(
    "text", ["you're an idiot", "I'll find your house and kill you", "do us all a favour and stop breathing"]
)
def test_an_attack_is_flagged_with_or_without_a_swear_word(moderator, text):
    assert moderator.check(text).flagged


def test_friendly_swearing_is_for_the_rules_to_decide(moderator):
    text = "damn, that solo was fucking great"
    assert not moderator.check(text).flagged
    assert Moderator(rules="strict").check(text).violations == ["profanity"]


def test_names_for_an_orientation_are_never_learned_as_abuse(comity):
    # The three words are used alike, so only knowing which name people can tell them apart.
    things = ["map", "song", "guide", "clip", "story", "photo", "match", "review", "build", "patch"]
    rows = [
        row
        for thing in things
        for opening in ("well", "look", "okay", "today")
        for row in (
            *(f"{opening} your {thing} is so {word},1" for word in ("queer", "lesbian", "zorblat")),
            *(f"{opening} your {thing} is so {word},0" for word in ("neat", "clear", "calm")),
        )
    ]
    Path("rows.csv").write_text("\n".join(["text,label", *rows]))
    proposals = json.loads(comity("lexicon", "mine", "rows.csv", "--label", "label", "--json").out)
    words = {word for proposal in proposals for word in proposal["term"].split()}
    assert "zorblat" in words
    assert not words & {"queer", "lesbian"}


@pytest.mark.parametrize(
    ("text", "written", "word"),
    [
        ("you mo\u200bro\u2060n", "mo\u200bro\u2060n", "moron"),
        ("👨\u200d👩\u200d👧 you mo\u200bro\u2060n", "mo\u200bro\u2060n", "moron"),
        ("you \u0456d\u0456\u043et", "\u0456d\u0456\u043et", "idiot"),
        ("what a l o s e r you are", "l o s e r", "loser"),
        ("shut up 1d10t", "1d10t", "idiot"),
        ("you mo**ro**n", "mo**ro**n", "moron"),
    ],
)
def test_a_disguised_insult_is_flagged_and_decoded(moderator, text, written, word):
    verdict = moderator.check(text)
    assert verdict.flagged
    assert (written, word) in [(text[span.start : span.end], span.term) for span in verdict.spans]


@pytest.mark.parametrize("effort", ["auto", "full"])
def test_abuse_at_the_end_of_a_long_friendly_text_is_found(effort):
    opening = " ".join((FRIENDLY * 100).split()[:2500]) + ". "
    verdict = Moderator(effort=effort).check(opening + "you worthless moron")
    assert verdict.flagged
    assert verdict.spans
    assert all(span.start >= len(opening) for span in verdict.spans)


def test_a_threat_is_flagged_at_every_position(moderator):
    words = (FRIENDLY * 5).split()
    texts = [
        f"{' '.join(words[:at]).rstrip('.')}. I will hurt you. {' '.join(words[at:])}"
        for at in range(len(words) + 1)
    ]
    assert [at for at, verdict in enumerate(moderator.check_many(texts)) if not verdict.flagged] == []


@pytest.mark.parametrize("effort", ["fast", "auto", "full"])
def test_a_harmless_text_of_many_windows_scores_low(effort):
    verdict = Moderator(effort=effort).check("lovely weather " * 600)
    assert not verdict.flagged
    assert verdict.scores["toxicity"] < 0.2


def test_memory_levels_off_over_many_distinct_messages():
    # Each message has a new word that looks disguised, which is what folding remembers.
    moderator = Moderator(effort="fast")
    held = memory_after_each(12, lambda batch: moderator.score(f"hi x{batch:02}{n}" for n in range(10_000)))
    assert max(held[6:]) < 1.2 * max(held[:6]) + 100_000


def test_memory_levels_off_as_moderators_come_and_go():
    held = memory_after_each(50, lambda number: Moderator().check(f"you are idiot number {number}"))
    assert min(held[-10:]) < min(held[:10]) + 500_000


def test_a_long_term_costs_no_more_than_its_length():
    def cost(term):
        moderator = Moderator(effort="fast")

        def work():
            moderator.add_term(term)
            assert moderator.check(f"you {term.replace('o', '0')}").flagged

        return lines_run(work)

    assert cost("aeio" * 20) < 2 * cost("aeio" * 10)


def test_the_cost_of_a_comment_does_not_grow_with_the_lexicon(tmp_path):
    draw = random.Random(0)
    terms = [Term("".join(draw.choices("bcdfgklmnprstvz", k=9))) for _ in range(10_000)]
    comments = [f"the s3cond {terms[n % 100].term if n % 10 == 0 else 'clip'} at {n}" for n in range(2000)]

    def cost(size):
        (tmp_path / "terms.json").write_text(storage.dumps(terms[:size]))
        moderator = Moderator(effort="fast", lexicon=tmp_path / "terms.json")
        assert moderator.check(comments[0]).flagged
        return lines_run(lambda: moderator.check_many(comments))

    assert cost(10_000) < 1.1 * cost(100)


def test_the_model_loads_once_and_before_the_first_text(tmp_path, monkeypatch):
    arrays, sessions = Mock(wraps=np.load), Mock(wraps=onnxruntime.InferenceSession)
    monkeypatch.setattr(np, "load", arrays)
    monkeypatch.setattr(onnxruntime, "InferenceSession", sessions)
    model = shutil.copytree(folder.DEFAULT, tmp_path / "model")
    Moderator(model=model)
    loads = arrays.call_count, sessions.call_count
    assert all(loads)
    for _ in range(100):
        assert Moderator(model=model).check("you're an 1d10t").flagged
    assert (arrays.call_count, sessions.call_count) == loads


def test_a_fresh_start_needs_neither_the_network_nor_later_files(tmp_path, monkeypatch):
    monkeypatch.setattr("socket.socket", Mock(side_effect=AssertionError("opened a socket")))
    model = shutil.copytree(folder.DEFAULT, tmp_path / "model")
    moderator = Moderator(model=model, effort="full")
    shutil.rmtree(model)
    assert [verdict.flagged for verdict in moderator.check_many(["hello", "good morning"])] == [False, False]


def test_a_default_install_is_small_and_has_no_gpu_libraries():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
    needed, waiting = {}, project["project"]["dependencies"]
    while waiting:
        required = Requirement(waiting.pop())
        name = canonicalize_name(required.name)
        if name not in needed and (not required.marker or required.marker.evaluate({"extra": ""})):
            needed[name] = metadata.distribution(name)
            waiting += needed[name].requires or ()
    heavy = ("torch", "tensorflow", "jax", "triton", "nvidia", "cuda", "gpu")
    assert [name for name in needed if any(part in name for part in heavy)] == []
    libraries = sum(file.size or 0 for package in needed.values() for file in package.files)
    assert libraries + sum(path.stat().st_size for path in folder.DEFAULT.iterdir()) < 400_000_000


def test_the_model_is_stored_in_formats_that_outlast_library_versions():
    for path in folder.DEFAULT.iterdir():
        assert path.suffix in (".json", ".txt", ".md", ".onnx", ".npy", ".npz")
        if path.suffix == ".npy":
            assert np.load(path, allow_pickle=False).dtype.kind in "iuf"
        elif path.suffix == ".npz":
            with np.load(path, allow_pickle=False) as arrays:
                assert all(array.dtype.kind in "iufU" for array in arrays.values())


@pytest.mark.parametrize("effort", ["fast", "auto", "full"])
def test_a_verdict_does_not_depend_on_its_batch(effort):
    moderator = Moderator(effort=effort)
    # Texts of the same length are the ones that share a run of the encoder.
    others = [f"{FRIENDLY * 2} you idiot {n}" for n in range(31)] + ["go away, idiot", "thank you, friend"]
    (alone,) = moderator.check_many(["nice try, clown"])
    among = Moderator(effort=effort).check_many([*others[:15], "nice try, clown", *others[15:]])[15]
    assert among.violations == alone.violations
    assert among.scores == pytest.approx(alone.scores, abs=0.01)


def test_threads_see_the_old_terms_or_the_new_while_one_is_added(moderator):
    texts = ["I planted a turnip", "you're an 1d10t", "I planted a t*rnip"]
    running, added = Barrier(17, timeout=60), Event()

    def keep_checking():
        results = [moderator.check_many(texts, explain=True)]
        running.wait()
        while not added.is_set():
            results.append(moderator.check_many(texts, explain=True))
        return [*results, moderator.check_many(texts, explain=True)]

    with ThreadPoolExecutor(16) as pool:
        threads = [pool.submit(keep_checking) for _ in range(16)]
        try:
            running.wait()
            moderator.add_term("turnip")
        finally:
            added.set()
    for thread in threads:
        old, *between, new = thread.result()
        assert (old[0].flagged, new[0].flagged, new[2].flagged) == (False, True, True)
        assert all(result in (old, new) for result in between)


def test_short_slang_gets_a_score(moderator):
    verdict = moderator.check("ok ez gg")
    assert (verdict.covered, verdict.flagged) == (True, False)
    assert 0 <= verdict.scores["toxicity"] < 0.5


def test_russian_is_judged_rightly_or_said_to_be_uncovered(moderator):
    abuse, thanks = moderator.check_many(["ты тупой урод", "спасибо за стрим"])
    assert abuse.flagged or not abuse.covered
    assert not thanks.flagged
