"""What the screen, the scout and the encoder each read."""

from dataclasses import replace

import numpy as np
import pytest

from comity import Moderator
from comity.model import folder
from comity.model.encoder import Encoder
from comity.model.scorer import Scorer
from comity.model.sharing import with_shared, without_shared
from comity.review.learning.stored import base_of
from comity.text.words import without_chants

INSULT = "you are a stupid idiot"
CALM = "The bridge opened in 1932, and the article should give a source for the length of its main span. "
THREAT = "I will find you and kill you."
SHARED = np.random.default_rng(0).bytes(5000)


@pytest.fixture
def windows(monkeypatch):
    """How many windows the default model's scout, pruned encoder and whole encoder have run."""
    part, encode = folder.load().parts[0], Encoder.encode
    names = {part.scout.encoder: "scout", part.scout.pruned: "pruned", part.encoder: "encoder"}
    counts = dict.fromkeys(names.values(), 0)

    def counting(self, folded, **options):
        encoded = encode(self, folded, **options)
        counts[names[self]] += int(encoded.features.any(axis=1).sum())
        return encoded

    monkeypatch.setattr(Encoder, "encode", counting)
    return counts


def without_scout(model):
    return replace(model, parts=(replace(model.parts[0], scout=None),))


@pytest.mark.parametrize(("effort", "scout", "encoder"), [("fast", 0, 0), ("auto", 2, 1), ("full", 0, 3)])
def test_the_effort_decides_what_reads_each_distinct_text(windows, effort, scout, encoder):
    Moderator(effort=effort).score([INSULT, "hi", CALM, INSULT])
    assert windows == {"scout": scout, "pruned": 0, "encoder": encoder}


def test_the_preset_twitch_reads_less_than_strict(windows):
    texts = [
        f"{who} {what}" for who in ("you", "he", "they") for what in ("ok", "lost", "wins", "ran", "slow")
    ]
    Moderator("twitch").score([*texts, INSULT])
    lean = dict(windows)
    Moderator("strict").score([*texts, INSULT])
    strict = {reader: windows[reader] - lean[reader] for reader in lean}
    assert 0 < lean["scout"] < strict["scout"]
    assert 0 < lean["pruned"] + lean["encoder"] < strict["pruned"] + strict["encoder"]


@pytest.mark.parametrize("before", [0, 13, 40])
def test_a_threat_does_not_drown_in_a_long_text(before):
    (verdict,) = Moderator().check_many([f"{CALM * before}{THREAT} {CALM * (40 - before)}"])
    assert "threat" in verdict.violations


def test_the_encoder_reads_only_the_doubtful_windows(windows):
    Moderator().score([CALM * 40])
    assert windows["pruned"] == windows["encoder"] == 0
    Moderator().score([CALM * 40 + THREAT])
    assert 0 < windows["encoder"] < windows["scout"] / 4


def test_the_pruned_encoder_settles_what_is_far_from_a_flag(windows):
    texts = ["that was a terrible idea", "I hate this weather", "what a dumb rule", "this map sucks"]
    auto = Moderator().score(texts)
    assert windows["pruned"] > windows["encoder"] == 0
    full = Moderator(effort="full").score(texts)
    assert auto["toxicity"] == pytest.approx(full["toxicity"], abs=0.15)


def test_a_model_with_no_pruned_encoder_has_the_whole_one_read_instead(windows):
    model, texts = folder.load(), ["I hate this weather", "this map sucks"]
    part = replace(model.parts[0], scout=replace(model.parts[0].scout, pruned=None))
    assert np.array_equal(
        Scorer(replace(model, parts=(part,)), "auto").score(texts), Scorer(model, "full").score(texts)
    )
    assert windows["pruned"] == 0


@pytest.mark.parametrize(
    "original", [b"<" + SHARED + b">", SHARED, SHARED[:-1], b"another graph", b""], ids=range(5)
)
@pytest.mark.parametrize("graph", [b"start" + SHARED + b"end", SHARED, b"tiny"], ids=range(3))
def test_a_graph_comes_back_whole_from_what_it_does_not_share(graph, original):
    own = without_shared(graph, original)
    assert with_shared(original, **own) == graph
    assert len(own["start"]) + len(own["end"]) <= (9 if SHARED[:-1] in original else len(graph))


@pytest.mark.parametrize("rules", ["comments", "twitch", "strict"])
def test_a_flag_always_has_the_encoders_score(rules):
    texts = [
        INSULT,
        THREAT,
        "gift me a sub please",
        "women are vermin",
        CALM + INSULT,
        CALM,
        "damn, nice shot",
    ]
    auto, full = (Moderator(rules, effort=effort).check_many(texts) for effort in ("auto", "full"))
    assert [verdict.violations for verdict in auto] == [verdict.violations for verdict in full]
    for mine, whole in zip(auto, full, strict=True):
        assert [mine.scores[norm] for norm in mine.violations] == pytest.approx(
            [whole.scores[norm] for norm in mine.violations], abs=2e-4
        )


def test_a_low_threshold_lowers_the_scouts_gate():
    model = folder.load()
    column, scouted = model.names.index("controversial"), Scorer(model, "auto").score([CALM])
    watching = Scorer(model, "auto", {"controversial": float(scouted[0, column])})
    assert watching.score([CALM]) == pytest.approx(Scorer(model, "full").score([CALM]))
    assert watching.score([CALM])[0, column] != scouted[0, column]


def test_a_trained_score_has_no_scout_and_changes_no_other():
    model, texts = folder.load(), [INSULT, CALM, "hi", CALM * 9 + THREAT]
    part = replace(model.parts[0].column("toxicity"), names=("rude",))
    cuts = model.cuts | {"rude": replace(model.cuts["toxicity"], gate=0)}
    scores = Scorer(replace(model, parts=(*model.parts, part), cuts=cuts), "auto", {"rude": 0.5}).score(texts)
    assert scores[:2, :-1] == pytest.approx(Scorer(model, "auto").score(texts[:2]), abs=1e-5)
    assert scores[:, -1] == pytest.approx(Scorer(model, "full").score(texts)[:, 0], abs=0.01)


def test_the_scout_explains_what_it_sees_and_the_encoder_the_rest(windows, monkeypatch):
    assert {span.term for span in Moderator().check(INSULT).spans} >= {"idiot"}
    assert windows["encoder"] == 1
    monkeypatch.setattr("comity.model.explain._SEEN_BY_SCOUT", 2)
    assert {span.term for span in Moderator().check(INSULT).spans} >= {"idiot"}
    assert windows["encoder"] > 2


def test_a_second_thread_changes_no_score():
    encoder = Encoder(folder.load().parts[0].encoder.graph, folder.load().parts[0].encoder.tokenizer)
    alone = encoder.encode([INSULT]).features
    encoder.load(hurry=True)
    assert np.array_equal(encoder.encode([INSULT]).features, alone)


def test_versions_learned_on_the_released_default_model_stay_in_force():
    assert base_of(folder.load(), "auto") == "default-bbcdd44f"


def test_a_scout_is_saved_and_leaves_learned_versions_in_force(tmp_path):
    model = folder.load()
    plain = folder.save(without_scout(model), tmp_path / "model", "mine", "")
    scouted = folder.save(model, tmp_path / "model", "mine", "")
    loaded = folder.load(tmp_path / "model")
    assert loaded.version == scouted.version != plain.version
    assert base_of(loaded, "auto") == base_of(plain, "auto") == plain.version
    assert loaded.parts[0].scout.pruned.graph == model.parts[0].scout.pruned.graph
    assert np.array_equal(*(Scorer(one, "auto").score([CALM, INSULT]) for one in (loaded, model)))

    (own := tmp_path / "model" / "part-1.json").write_text("{}")
    folder.save(without_scout(loaded), tmp_path / "model", "mine", "")
    assert not list((tmp_path / "model").glob("scout*"))
    assert not list((tmp_path / "model").glob("pruned*"))
    assert own.exists()


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("go go go go", "go go"),
        ("you  suck you  suck you  suck you", "you  suck you  suck you"),
        (f"hi hi hi hi {THREAT} a b a b a b", f"hi hi {THREAT} a b a b"),
        ("no no nope", "no no nope"),
    ],
)
def test_a_chant_is_read_twice_and_nothing_else_is_lost(text, read):
    assert without_chants(text) == read


def test_lean_rules_flag_a_chanted_insult_from_one_window(windows):
    assert "harassment" in Moderator("twitch").check_many([f"{INSULT} " * 60])[0].violations
    assert windows == {"scout": 1, "pruned": 0, "encoder": 1}
