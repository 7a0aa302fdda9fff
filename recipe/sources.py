"""The public data sets and our labels for them, as rows, without test rows and test channels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from comity.message import Message
from comity.readers.logs import open_log
from comity.rules.norms import ABUSE, SCORES
from comity.text.digest import digest
from recipe.rows import COLUMN, OWN_DATA, Rows, decode, toxicity

TEST_CHANNELS = (
    "dogdog", "esl_dota2", "maximilian_dood", "neppienep", "ninja", "overwatchleague", "quackityhq",
    "quietteshy",
)  # fmt: skip
# The log that risk is measured on, and those of a test channel.
_TEST_LOGS = ("riotgames2", "dogdog")
FOREIGN_CHANNELS = ("dota2ruhub", "playhearthstoneru", "solaryhs")
CHAT_COLUMNS = {score: score for score in SCORES[2:]} | {
    "harassment": "insult", "discrimination": "hate", "nsfw": "sexual", "advertising": "advert",
}  # fmt: skip
# For each set, its weight and the column that labels each score.
SETS: dict[str, tuple[float, dict[str, str]]] = {
    "jigsaw2018": (1, {
        "toxicity": "toxic", "severe_toxicity": "severe_toxic", "profanity": "obscene", "threat": "threat",
        "harassment": "insult", "discrimination": "identity_hate",
    }),
    "civil_comments": (1, {
        "toxicity": "toxic", "severe_toxicity": "severe_toxicity", "profanity": "obscene", "threat": "threat",
        "harassment": "insult", "discrimination": "identity_attack", "nsfw": "sexual_explicit",
    }),
    "dynahate": (1.5, {"discrimination": "hate"}),
    "hatemoji_build": (1, {"discrimination": "hate"}),
    "measuring_hate_speech": (0.7, {"discrimination": "hate"}),
    "davidson": (0.4, {"discrimination": "hate"}),
    "cad": (0.5, {"harassment": "person", "discrimination": "identity"}),
    "edos": (0.5, {"discrimination": "sexist"}),
    "convabuse": (0.7, {"toxicity": "abusive", "harassment": "abusive", "nsfw": "sexual_harassment"}),
    "youtube_spam": (0.5, {"advertising": "spam"}),
    "sms_spam": (0.5, {"advertising": "spam"}),
    "hatexplain": (0, {}),
    "toxic_spans": (0, {}),
    "twitch_model_labelled": (1, CHAT_COLUMNS),
    "chat_model_written": (1, CHAT_COLUMNS),
}  # fmt: skip
_GUESS_WEIGHT = 0.15


def read_sets(data: Path, warm_start: Path | None) -> Iterator[Rows]:
    ours = _our_labels()
    for name, (weight, columns) in SETS.items():
        table = pq.read_table(data / "labelled" / f"{name}.parquet")
        split = table["split"].to_numpy()
        rows = Rows.unlabelled(table["text"].to_pylist(), name, split == "dev")
        _guess(rows, warm_start and warm_start / "teacher" / f"{name}.parquet")
        _label(rows, {score: _floats(table[column]) for score, column in columns.items()}, weight)
        if "spans" in table.column_names:
            rows.spans = table["spans"].to_pylist()
        if "natural_rate" in table.column_names:
            rows.source[rows.dev & ~table["natural_rate"].to_numpy()] = f"{name}:picked"
        # A comment set's own toxicity votes outrank ours.
        _apply_ours(rows, ours["comments"], keep="toxicity" if "toxicity" in columns else None)
        yield rows.take(split != "test")


def read_chat(data: Path, warm_start: Path | None) -> Iterator[Rows]:
    """The distinct messages of the training channels: those that we labelled, and the rest by channel."""
    table = pq.read_table(data / "chat" / "twitch.parquet")
    rows = Rows.unlabelled(table["text"].to_pylist(), "")
    channels = table["channel"].to_numpy()
    rows.source = "chat:" + channels
    _guess(rows, warm_start and warm_start / "teacher" / "twitch.parquet")
    ours = _our_labels()
    logged = [text for text in _logged(data) if digest(text) in ours["chat-picked"]]
    rows = Rows.join([rows.take(~np.isin(channels, TEST_CHANNELS)), Rows.unlabelled(logged, "chat:logs")])
    keys = np.array([digest(text) for text in rows.texts])
    keys, firsts = np.unique(keys, return_index=True)
    rows, keys = rows.take(np.sort(firsts)), keys[np.argsort(firsts)]
    picked, random = _apply_ours(rows, ours["chat-picked"]), _apply_ours(rows, ours["chat-random"])
    rows.source[picked], rows.source[random] = "chat_picked", "chat_random"
    rows.dev = random | (picked & (keys % 12 == 0))
    yield rows


def training_logs(data: Path) -> list[Path]:
    paths = sorted((data / "chat" / "moderated").iterdir())
    return [path for path in paths if not any(name in path.stem for name in _TEST_LOGS)]


def _logged(data: Path) -> Iterator[str]:
    for path in training_logs(data):
        with open_log(path) as log:
            yield from (event.text for _, event in log if isinstance(event, Message))


def held_out_texts(data: Path) -> list[str]:
    """Every test text, so that lines of our own writing that happen to repeat one can be dropped."""
    tables = (
        pq.read_table(path, columns=["text", "split"]) for path in sorted(data.glob("labelled/*.parquet"))
    )
    return [
        text for table in tables for text in table["text"].to_numpy()[table["split"].to_numpy() == "test"]
    ]


def _floats(column: pa.ChunkedArray) -> np.ndarray:
    return column.cast(pa.float32(), safe=False).to_numpy()


def _guess(rows: Rows, earlier_scores: Path | None) -> None:
    """Give every label a weak guess. A set that labels only one score would otherwise teach its style."""
    rows.weights[:, COLUMN["nsfw"] :] = _GUESS_WEIGHT / 3
    if earlier_scores:
        scores = np.stack([_floats(column) for column in pq.read_table(earlier_scores).columns], axis=1) / 255
        rows.guesses, given = scores, ~np.isnan(scores)
        rows.labels[given], rows.weights[given] = scores[given], _GUESS_WEIGHT


def _label(rows: Rows, labels: dict[str, np.ndarray], weight: float) -> None:
    if "toxicity" in labels:
        for score in (*ABUSE, "severe_toxicity"):
            rows.label(score, np.where(labels["toxicity"] < 0.1, 0, np.nan), weight)
    elif "backseating" in labels:
        rows.label("toxicity", toxicity(labels), weight / 2)
    elif "discrimination" in labels:
        rows.label("toxicity", np.where(labels["discrimination"] > 0.6, 0.9, np.nan), weight / 4)
    for score, values in labels.items():
        rows.label(score, values, weight)


def _our_labels() -> dict[str, dict[int, str]]:
    lines = {path.stem: path.read_text().splitlines() for path in (OWN_DATA / "labels").glob("*.tsv")}
    return {name: {int(line[:12], 16): line[13:] for line in found} for name, found in lines.items()}


def _apply_ours(rows: Rows, codes: dict[int, str], keep: str | None = None) -> np.ndarray:
    found = [codes.get(digest(text)) for text in rows.texts]
    labelled = np.array([code is not None for code in found])
    for score, values in decode([code or "" for code in found]).items():
        if score != keep:
            rows.label(score, np.where(labelled, values, np.nan))
    return labelled
