"""Saving and loading a model, and the one that ships."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from comity import InputError, Message, ModelError, Moderator
from comity.lexicon.terms import Term
from comity.model import folder

TEXTS = ["you're an 1d10t", "thanks, that was lovely", "I will hurt you"]
NEEDED = sorted(path.name for path in folder.DEFAULT.iterdir() if path.suffix != ".md")


class Trap:
    """Leaves a file behind if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def copy(tmp_path):
    yield shutil.copytree(folder.DEFAULT, tmp_path / "model")
    shutil.rmtree(tmp_path / "model")


def edit_manifest(model, **changes):
    path = model / folder.MANIFEST
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_the_default_model_is_under_50_mb():
    assert sum(path.stat().st_size for path in folder.DEFAULT.iterdir()) < 50_000_000


def test_the_default_model_states_its_format_and_version(moderator):
    manifest = json.loads((folder.DEFAULT / folder.MANIFEST).read_text())
    assert (manifest["format"], manifest["version"]) == (folder.FORMAT, moderator.model_version)


def test_the_default_model_has_a_card():
    card = (folder.DEFAULT / "MODEL_CARD.md").read_text(encoding="utf-8").lower()
    assert [topic for topic in ("data", "licen", "weights", "limit") if topic not in card] == []


def test_a_saved_model_gives_the_same_verdicts(moderator, tmp_path):
    saved = folder.save(folder.load(), tmp_path / "model", "mine", "# Café")
    loaded = Moderator(model=tmp_path / "model")
    assert loaded.model_version == saved.version
    assert saved.version.startswith("mine-")
    assert loaded.thresholds == moderator.thresholds
    assert loaded.check_many(TEXTS, explain=True) == moderator.check_many(TEXTS, explain=True)
    assert (tmp_path / "model" / "MODEL_CARD.md").read_text(encoding="utf-8") == "# Café"


def test_a_model_saved_over_another_is_loaded_afresh_and_keeps_no_messages(copy):
    old = folder.load(copy)
    (copy / "notes.txt").write_text("mine")
    learned = Term("zorblat", origin="learned", round=1, examples=("a private message",))
    folder.save(replace(old, lexicon=old.lexicon.plus([learned])), copy, "default", "")
    new = folder.load(copy)
    assert new.version != old.version
    assert new.lexicon.get("zorblat") == replace(learned, examples=())
    assert (copy / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("destination", [".", "notes.txt"])
def test_saving_never_replaces_what_is_not_a_model(tmp_path, destination):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds no model"):
        folder.save(folder.load(), tmp_path / destination, "mine", "")
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["trained-on.npy", "part-0.npz"])
def test_a_pickle_in_a_folder_is_never_run(copy, name):
    trap = np.array([Trap(copy / "sprung")])
    if name.endswith(".npy"):
        np.save(copy / name, trap)
    else:
        np.savez(copy / name, screen_table=trap)
    with pytest.raises(ModelError, match="damaged"):
        Moderator(model=copy)
    assert not (copy / "sprung").exists()


@pytest.mark.parametrize("name", NEEDED)
def test_a_file_cut_short_gets_one_clear_error(copy, name):
    content = (copy / name).read_bytes()
    (copy / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(ModelError, match=r"damaged.*Restore"):
        Moderator(model=copy)


def test_a_changed_byte_in_any_file_is_noticed(copy):
    folder.save(folder.load(), copy, "again", "")
    for name in set(NEEDED) - {folder.MANIFEST}:
        content = (copy / name).read_bytes()
        (copy / name).write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
        with pytest.raises(ModelError, match=f"{name} has changed"):
            folder.load(copy)
        (copy / name).write_bytes(content)


@pytest.mark.parametrize("name", NEEDED)
def test_a_missing_file_is_named(copy, name):
    (copy / name).unlink()
    with pytest.raises(ModelError, match=name):
        Moderator(model=copy)


def test_arrays_that_do_not_fit_the_manifest_are_refused(copy):
    edit_manifest(copy, parts=[{"scores": ["toxicity"], "encoder": 0, "split": []}])
    with pytest.raises(ModelError, match="does not fit"):
        Moderator(model=copy)


def test_a_newer_format_asks_for_an_upgrade_in_one_line(comity, copy):
    edit_manifest(copy, format=folder.FORMAT + 1, parts="of a shape unknown today")
    result = comity("check", "hello", "--model", copy)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert f"format {folder.FORMAT + 1}" in result.err
    assert "Upgrade Comity" in result.err


def test_a_path_that_is_no_model_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent", folder.DEFAULT / folder.MANIFEST):
        with pytest.raises(ModelError, match="not a model folder"):
            Moderator(model=path)


def test_a_folder_from_before_there_was_a_risk_model_judges_chat(tmp_path):
    folder.save(replace(folder.load(), risk=None), tmp_path / "old", "old", "")
    risks = [
        Moderator("twitch", model).channel("a").check(Message("a", "you idiot")).risk
        for model in (tmp_path / "old", None)
    ]
    assert not (tmp_path / "old" / "risk.npz").exists() and risks[0] == risks[1] > 0
