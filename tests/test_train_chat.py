"""Learning from moderators, as a user does it: from made-up logs to a channel's verdicts."""

import csv
import json
import random
import shutil
import string
import sys
from pathlib import Path

import numpy as np
import pytest

from comity import Message, ModelError, Moderator
from comity.model import folder
from comity.model.classifier import Classifier
from comity.training.chat.events import GROUP_OF, Event
from comity.training.chat.sources import read_history

THINGS = ("map", "song", "boss", "jump", "build", "run", "patch", "clip")
FRAMES = ("nice {}", "what a {}", "that {} was close", "one more {} please", "i like this {}")
# These moderators allow no talk of pineapple, and their bot removes shouting.
FORBIDDEN, SHOUT = "pineapple", "WHAT IS GOING ON IN HERE"


def chat(count=400, every=8):
    """The seconds, the author, the text and who removes it."""
    pick = random.Random(0).choice
    for number in range(count):
        by = "person" if number % every == 5 else "bot" if number % 40 == 0 else None
        text = SHOUT if by == "bot" else pick(FRAMES).format(FORBIDDEN if by else pick(THINGS))
        yield 30 * number, f"visitor{number}" if by or number % 3 else f"regular{number % 20}", text, by


def write_log(path="pond.log", rows=None, day=2):
    def stamp(seconds):
        return f"[{10 + seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}]"

    lines = [f"# Log started: 2024-09-{day:02} 10:00:00 +0000", f"{stamp(0)} You have joined #pond"]
    for seconds, author, text, by in chat() if rows is None else rows:
        lines.append(f"{stamp(seconds)} <{author}> {text}")
        if by:
            lines.append(f"{stamp(seconds + 7 * (by != 'bot'))} BAN: {author} (600s)")
        if by == "reversed":
            lines.append(f"{stamp(seconds + 20)} MOD_ACTION: keeper (untimeout {author})")
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def verdicts(model, *texts):
    channel = Moderator(rules="twitch", model=model).channel("pond")
    return [channel.check(Message(f"newcomer{at}", text, 40 * at)) for at, text in enumerate(texts)]


def assert_learned(model):
    forbidden, fine = verdicts(model, f"we had {FORBIDDEN} today", "we had a nice run today")
    assert forbidden.risk > 0.5 > 5 * fine.risk


def manifest(model):
    return json.loads(Path(model, "model.json").read_text())


def label(path):
    events = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    for event in events:
        event["norms"] = ["begging"] if "please" in event["message"]["text"] else "non-identifiable"
    Path(path).write_text("\r\n".join(json.dumps(event, sort_keys=True) for event in events), "utf-8-sig")
    return events


@pytest.fixture(autouse=True)
def _no_leftover_models(tmp_path):
    yield
    for path in list(tmp_path.rglob("*.onnx")):
        path.unlink()


def test_a_log_teaches_the_risk_a_house_rule(comity):
    result = comity("train", write_log(), "-o", "out")
    assert "400 messages: 50 removed by people, 10 by bots, 0 reversed" in result.err
    assert "30 of 235 in train" in result.out
    assert folder.load().version in result.out
    assert_learned("out")
    assert verdicts(None, f"we had {FORBIDDEN} today")[0].risk < 0.1
    assert manifest("out")["format"] == 2
    written = b"".join(
        p.read_bytes() for p in Path("out").iterdir() if not (folder.DEFAULT / p.name).exists()
    )
    written += Path("out/MODEL_CARD.md").read_bytes() + Path("out/model.json").read_bytes()
    assert [word for word in (FORBIDDEN, "visitor", "pond") if word.encode() in written] == []

    assert comity("replay", "pond.log", "--model", "out", "-o", "rows.jsonl").code == 0
    rows = [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]
    assert np.mean([row["risk"] for row in rows if row["text"] != SHOUT]) == pytest.approx(50 / 390, abs=0.03)


def test_a_classifier_that_does_not_help_is_left_out_and_older_versions_can_read_the_folder(comity):
    rows = [(seconds, author, "nice run", by) for seconds, author, _, by in chat(200)]
    assert comity("train", write_log(rows=rows), "-o", "out", "--context", "none").code == 0
    assert "learned_all" in verdicts("out", "hi")[0].scores
    assert "leaves it out" in comity("train", "pond.log", "-o", "out").out
    assert (manifest("out")["format"], Path("out/classifier.npy").exists()) == (1, False)


def test_bots_teach_only_when_asked(comity):
    write_log(rows=[(*row[:3], row[3] and ("person" if row[0] < 900 else "bot")) for row in chat()])
    refused = comity("train", "pond.log", "-o", "out")
    assert (refused.code, Path("out").exists()) == (1, False)
    assert all(part in refused.err for part in ("needs 20", "5 removed by people", "55 by bots", "--bots"))
    assert comity("train", "pond.log", "-o", "out", "--bots").code == 0
    assert_learned("out")


def test_reversed_actions_teach_nothing(comity):
    write_log(rows=[(*row[:3], row[3] and "reversed") for row in chat()])
    refused = comity("train", "pond.log", "-o", "out", "--bots")
    assert "0 removed by people, 0 by bots, 60 reversed. Add more logs." in refused.err


def test_a_chat_table_needs_no_label(comity):
    with Path("chat.csv").open("w", newline="") as file:
        rows = ((author, text, "yes" if by == "person" else "no") for _, author, text, by in chat())
        csv.writer(file, delimiter=";").writerows([("Author", "Text", "Moderated"), *rows])
    assert "50 removed by people" in comity("train", "chat.csv", "-o", "out").err
    assert_learned("out")


def test_a_folder_of_logs_is_read_once_and_by_date(comity):
    write_log("logs/a.log", chat(80), day=3)
    write_log("logs/b.log", chat(160), day=1)
    Path("logs/notes.txt").write_text("Remember to ask about the schedule.\n")
    result = comity("train", "logs", "logs/b.log", "-o", "out", "--events", "events.jsonl")
    assert "Left out 'notes.txt'" in result.err
    times = [event["message"]["time"] for event in label("events.jsonl")]
    assert (len(times), times) == (30, sorted(times))


def test_each_message_keeps_the_category_of_its_time(comity):
    lines = "~Morning (Chess)~", "<ann> hello", "~Noon (Art)~", "<ann> hello again"
    Path("pond.log").write_text("".join(f"[10:00:0{at}] {line}\n" for at, line in enumerate(lines)))
    history = read_history([Path("pond.log")], Moderator(effort="fast"), print)
    assert [history.scene(row).category for row in range(2)] == ["Chess", "Art"]


def test_labelled_events_add_a_classifier_for_each_group(comity):
    comity("train", write_log(), "-o", "out", "--events", "events.jsonl")
    first = label("events.jsonl")[0]
    assert (first["comity_event"], first["message"]["author"], first["channel"]) == (1, "visitor5", "pond")
    assert first["action"] == {"kind": "timeout", "time": first["message"]["time"] + 7, "by": "person"}
    assert [said["author"] for said in first["before"]] == ["visitor2", "regular3", "visitor4"]

    for files, messages in ((["pond.log", "events.jsonl"], 400), (["events.jsonl"], 200)):
        result = comity("train", *files, "-o", "out")
        assert f"{messages} messages: 50 removed by people" in result.err
        assert ("may run high" in result.err) == (len(files) == 1)
        begging, other = verdicts("out", f"one more {FORBIDDEN} please", f"nice {FORBIDDEN}")
        assert begging.scores["learned_off_topic"] > 0.5 > other.scores["learned_off_topic"]
        assert other.scores["learned_incivility"] > 0.5
        assert "learned_spam" not in other.scores
        assert other.violations == ["incivility"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"comity_event": 2}', "Upgrade Comity"),
        ('{"comity_event": 1, "message": {"author": "a", "text": "b"}}', "message.time"),
        ('{"norms": ["rude"], "message": {"author": "a", "text": "b", "time": 1}}', "'rude' is not one of"),
        ('{"comity_event": 1, "mess', "not JSON"),
        ("[]", "no event"),
    ],
)
def test_a_bad_event_is_named_by_its_line(comity, line, cause):
    good = {"comity_event": 1, "message": {"author": "a", "text": "b", "time": 0}}
    Path("events.jsonl").write_text(f"{json.dumps(good)}\n\n{line}\n")
    result = comity("train", "events.jsonl", "-o", "out")
    assert (result.code, "line 3" in result.err, cause in result.err) == (1, True, True)


def test_the_manual_shows_a_valid_event_and_every_norm():
    page = (Path(__file__).parents[1] / "docs" / "moderators.md").read_text(encoding="utf-8")
    example = page.partition("```json\n")[2].partition("```")[0]
    assert Event.model_validate_json(example).decision == ("person", "timeout", 8, ("spoiler",))
    assert [name for name in (*GROUP_OF, *GROUP_OF.values()) if f"`{name}`" not in page] == []


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_of_events_is_refused_with_the_fix(comity, indent):
    event = {"comity_event": 1, "message": {"author": "a", "text": "b", "time": 0}}
    Path("events.json").write_text(json.dumps([event], indent=indent))
    assert "event on each line" in comity("train", "events.json", "-o", "out").err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--backbone", "gru"], "--backbone is for one table"),
        (["--label", "toxic", "--bots"], "--label is for a table of labels and --bots for chat"),
        (["--epochs", 2], "need an --encoder"),
        (["--context", "rule", "--context-size", 3], "needs a context of messages"),
        (["--arrangement", "shuffled"], "needs a context of messages"),
        (["--events", "pond.log"], "pond.log exists"),
        (["--events", "out/events.jsonl"], "no one's messages"),
        (["labels.csv"], "labels.csv is no chat log"),
        (["absent.log"], "Cannot read absent.log"),
        (["empty"], "holds no chat log"),
    ],
)
def test_a_request_that_makes_no_sense_names_its_cause(comity, options, cause):
    Path("labels.csv").write_text("text,toxic\nhello there,0\n")
    Path("empty").mkdir()
    result = comity("train", write_log(rows=chat(10)), "-o", "out", *options)
    assert (result.code, cause in result.err) == (1, True)


@pytest.mark.parametrize(
    "options",
    [
        ["--context", "user", "--arrangement", "shuffled", "--ratio", "1:2"],
        ["--context", "event", "--context-size", 2, "--arrangement", "with-rule", "--negatives", "nearby"],
        [
            "--context",
            "first",
            "--arrangement",
            "with-category",
            "--ratio",
            "original",
            "--negatives",
            "paper",
        ],
    ],
)
def test_a_channel_builds_the_input_that_training_built(comity, monkeypatch, options):
    assert comity("train", write_log(rows=chat(180)), "-o", "out", *options).code == 0
    history, moderator, read = (
        read_history([Path("pond.log")], Moderator(), print),
        Moderator(model="out"),
        [],
    )
    logits = Classifier.logits
    monkeypatch.setattr(Classifier, "logits", lambda *given: read.extend(given[1]) or logits(*given))
    messages = [Message(author, text, seconds) for seconds, author, text, _ in chat(180)][:30]
    together = moderator.channel("a").check_many(messages)
    assert read == [moderator.model.classifier.inputs.of(history.scene(row)) for row in range(30)]
    apart = [moderator.channel("b").check(message) for message in messages]
    assert [one.risk for one in apart] == pytest.approx([one.risk for one in together], abs=1e-3)


def test_a_damaged_classifier_gets_a_clear_error(comity):
    comity("train", write_log(rows=chat(180)), "-o", "out", "--context", "none")
    described = manifest("out")
    for change in ({"names": ["all", "spam"]}, {"inputs": {"context": "video"}}, {"encoder": 7}):
        changed = described | {"classifier": described["classifier"] | change}
        Path("out/model.json").write_text(json.dumps(changed))
        with pytest.raises(ModelError, match="damaged"):
            Moderator(model="out")


def tiny_roberta(path):
    from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *string.ascii_letters]
    RobertaTokenizer(vocab={piece: at for at, piece in enumerate(pieces)}, merges=[]).save_pretrained(path)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    RobertaModel(RobertaConfig(vocab_size=len(pieces), max_position_embeddings=66, **sizes)).save_pretrained(
        path
    )
    return path


@pytest.mark.parametrize("options", [["--epochs", 12, "--learning-rate", 0.005], ["--epochs", 0]])
def test_a_hugging_face_encoder_scores_without_pytorch(comity, monkeypatch, tmp_path, options):
    encoder = tiny_roberta(tmp_path / "tiny")
    result = comity("train", write_log(), "-o", "out", "--encoder", encoder, "--context", "user", *options)
    assert result.code == 0, result.err
    shutil.rmtree(encoder)
    assert b".py" not in Path("out/encoder-1.onnx").read_bytes()
    assert str(tmp_path) not in Path("out/MODEL_CARD.md").read_text()
    monkeypatch.setitem(sys.modules, "torch", None)
    forbidden, fine = verdicts("out", f"nice {FORBIDDEN}", "nice run")
    assert forbidden.scores["learned_all"] > 0.5 > fine.scores["learned_all"]
    assert verdicts("out", "word " * 5000)[0].risk >= 0


def test_an_encoder_that_cannot_be_used_is_refused(comity, monkeypatch, tmp_path):
    (tmp_path / "empty").mkdir()
    assert (
        "Cannot load the encoder"
        in comity("train", write_log(), "-o", "out", "--encoder", tmp_path / "empty").err
    )
    monkeypatch.delitem(sys.modules, "comity.training.chat.pretrained")
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "pip install '.[train]'" in comity("train", "pond.log", "-o", "out", "--encoder", tmp_path).err
