"""What users stored with a release still opens. That release's code wrote its samples: never edit them.

The people, tokens and key are made up, and the models are toys. The databases are dated 2099, so that
nothing in them is old enough to be deleted.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
import serving

from comity import Message, Moderator
from comity.lexicon import storage
from comity.platforms.tokens import TokenFile
from comity.store import users
from comity.training.chat.events import read_events

SAMPLES = Path(__file__).parent / "released" / "0.2.0"
TERMS = {"wet turnip": "active", "git gud": "allowed", "noob": "blocked", "zorblat": "proposed"}


def unpack(name, folder):
    with ZipFile(SAMPLES / name) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return unpack("models.zip", tmp_path_factory.mktemp("models"))


def states():
    return {term.term: term.state for term in storage.load_user()}


def assert_the_community_goes_on():
    assert states() == TERMS
    with serving.running() as server:
        server.http.headers["Authorization"] = f"Bearer {(SAMPLES / 'key.txt').read_text().strip()}"
        assert users.log_in(server.store, "keeper", "a long enough password")
        first, second = (server.call("GET", f"/queue/{item}") for item in (1, 2))
        assert first["message"]["text"] == "you are a worthless idiot"
        assert (first["decision"]["seconds"], second["decision"]["action"]) == (600, "approve")
        assert server.call("GET", "/rules")["text"] == "preset = 'strict'"
        server.decide(3, "ban")
        assert server.say("what a parsnip")["item"] == 4


def test_a_database_and_a_lexicon(home):
    unpack("home.zip", home)
    assert_the_community_goes_on()


def test_a_backup(database, comity):
    assert comity("restore", SAMPLES / "backup.zip").code == 0
    assert_the_community_goes_on()


def test_tokens(home):
    unpack("home.zip", home)
    tokens = TokenFile("twitch").load()
    assert (tokens.refresh, tokens.account) == ("made-up-refresh", "examplefox")


def test_an_export_in_json(comity):
    assert comity("lexicon", "import", SAMPLES / "terms.json").code == 0
    assert states() == TERMS
    verdicts = Moderator(lexicon=SAMPLES / "terms.json").check_many(["a wet turnip", "a teapot"])
    assert ["spoiler" in verdicts[0].violations, verdicts[1].flagged] == [True, False]


def test_an_export_as_a_table(comity, models):
    assert comity("lexicon", "import", SAMPLES / "terms.csv", "--model", models / "table").code == 0
    assert states() == TERMS


def test_a_rules_file_with_every_key():
    moderator = Moderator(rules=SAMPLES / "rules.toml")
    assert moderator.thresholds["harassment"] == 0.8
    assert str(moderator.rules.norms["harassment"].action) == "timeout 10m"
    assert "incivility" in moderator.check("a wet turnip").violations


def test_a_recording(comity):
    replayed = comity("replay", SAMPLES / "recording.jsonl", "-o", "-").out.splitlines()
    assert [(row["text"], row["moderated"]) for row in map(json.loads, replayed)] == [
        ("good evening 🦊", False),
        ("you are a worthless idiot", True),
    ]


def test_an_events_file():
    events = read_events(SAMPLES / "events.jsonl")
    assert [(event.channel, event.decision[:3]) for event in events] == [
        ("pond", ("person", "timeout", 7))
    ] * 2


@pytest.mark.parametrize(
    ("effort", "scores"), [("fast", [0.998, 0.014, 0.278]), ("full", [0.997, 0.028, 0.825])]
)
def test_a_model_trained_on_a_table_scores_as_it_did(models, effort, scores):
    texts = [
        "only a zorblat would post that map",
        "what a hero you are with that song",
        "you friend, that clip is yours, you idiot",
    ]
    moderator = Moderator(model=models / "table", effort=effort)
    assert moderator.score(texts)["rudeness"] == pytest.approx(scores, abs=0.02)
    assert "rudeness" in moderator.check(texts[0]).violations


def test_a_model_trained_on_chat_finds_what_its_moderators_removed(models):
    channel = Moderator(rules="twitch", model=models / "chat").channel("pond")
    removed, kept = (
        channel.check(Message(f"newcomer{at}", text, 40 * at))
        for at, text in enumerate(["nice pineapple", "nice map"])
    )
    assert [removed.risk, kept.risk] == pytest.approx([0.61, 0], abs=0.1)
    assert removed.scores["learned_all"] > 0.5 > kept.scores["learned_all"]
