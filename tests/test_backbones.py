import subprocess
import sys

import numpy as np
import pytest
import torch
from samples import INSULT, comments, small_network, write_table

from comity import InputError
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model import folder
from comity.model.encoder import Encoder
from comity.model.scorer import Scorer
from comity.training.backbones import Task, backbone_class, gru
from comity.training.backbones.glove import read_glove
from comity.training.examples import Examples
from comity.training.export import export, recover
from comity.training.fit_network import predict, token_ids
from comity.training.splitting import split

ROWS = comments(120)
TEXTS = [text for text, _ in ROWS[:20]] + ["", "words that it never met"]


@pytest.fixture
def task():
    torch.set_num_threads(1)
    train, validation, _ = split(Examples.of(list(dict(ROWS)), list(dict(ROWS).values())))
    return Task(folder.load(), "toxicity", train, validation)


@pytest.fixture
def glove(tmp_path):
    def write(content):
        (tmp_path / "glove.txt").write_bytes(content.encode())
        return tmp_path / "glove.txt"

    return write


def test_the_exported_transformer_agrees_with_pytorch():
    shipped = folder.load().parts[0].encoder
    network = small_network(shipped.load()[1])
    torch.nn.init.normal_(network.head.weight)
    for linear in network.rounded().values():
        linear.round_weights = True
    arrays = network.arrays()
    features = Encoder(export(arrays, 2), shipped.tokenizer).encode(TEXTS).features
    expected = predict(network, token_ids(shipped.load()[1], TEXTS))
    found = features @ arrays["head.weight"].T + arrays["head.bias"]
    np.testing.assert_allclose(found, expected, atol=0.1 * expected.std())


def test_the_shipped_encoder_survives_recovery_and_export():
    shipped = folder.load().parts[0].encoder
    again = Encoder(export(*recover(shipped.graph)), shipped.tokenizer)
    np.testing.assert_allclose(again.encode(TEXTS).features, shipped.encode(TEXTS).features, atol=0.05)


def test_the_exported_grus_agree_with_pytorch(task):
    tokenizer, vectors = gru._vocabulary(task)
    networks = [gru._Network(vectors).to(gru.DEVICE) for _ in range(2)]
    for network in networks:
        for bias in (network.gru.bias_ih_l0, network.gru.bias_hh_l0):
            torch.nn.init.normal_(bias, std=0.5)
    features = Encoder(gru._export(networks), tokenizer.to_str()).encode(TEXTS).features
    for network, own in zip(networks, np.split(features, 2, axis=1), strict=True):
        expected = gru._array(network(token_ids(tokenizer, TEXTS)))
        np.testing.assert_allclose(own @ gru._array(network.head.weight)[0], expected, atol=0.01)


@pytest.mark.parametrize("name", ["default", "gru"])
def test_a_part_gives_the_scores_that_its_round_was_judged_by(task, name):
    part, scores = backbone_class(name)(task).fit(Lexicon([Term("song"), Term("post"), Term("yours")]))
    found = Scorer(task.base.with_only(part), "full").score(task.validation.texts)[:, 0]
    np.testing.assert_allclose(found, scores, atol=1e-3)
    assert not np.allclose(*part.heads.weights)


def test_the_gru_starts_from_glove_vectors(task, glove):
    path = glove(f"you 1 2 3\n{INSULT} 4 5 6\n")
    tokenizer, vectors = gru._vocabulary(
        Task(task.base, "toxicity", task.train, task.validation, embeddings=path)
    )
    assert vectors[tokenizer.encode(f"YOU {INSULT}").ids[1:]].tolist() == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    "content",
    [
        "the 0.5 -1\ncafé 2e0 3\n",
        "\ufeffthe 0.5 -1 \r\n\r\ncafé 2 3",
        "2 2\nthe 0.5 -1\ncafé 2 3\n",
        "The 0.5 -1\nthe 9 9\n. . . 7 7\ncafé 2 3\n",
    ],
    ids=["plain", "windows", "word2vec's header", "cases and a word with spaces"],
)
def test_gloves_format_is_read(glove, content):
    vectors = read_glove(glove(content), ())
    assert {word: vector.tolist() for word, vector in vectors.items()} == {"the": [0.5, -1], "café": [2, 3]}


def test_rare_glove_words_are_kept_only_if_wanted(glove, monkeypatch):
    monkeypatch.setattr("comity.training.backbones.glove._COMMON", 1)
    assert list(read_glove(glove("the 1 1\nrare 2 2\nwanted 3 3\n"), {"wanted"})) == ["the", "wanted"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no word vectors"),
        ("the\t1\t2\n", "line 1"),
        ("just some prose\n", "line 1"),
        ("the 1 2\ncut 1\n", "line 2: expected a word and 2 numbers"),
        ("the 1 2\nlong 1 2 3\n", "line 2"),
        ("the 1 2\nbad 1 nan\n", "line 2"),
    ],
)
def test_a_bad_glove_file_names_its_line(glove, content, message):
    with pytest.raises(InputError, match=message):
        read_glove(glove(content), ())


def train_without_the_extra(folder, *options):
    program = "import sys; sys.modules.update(torch=None, onnx=None); from comity.cli import main; main()"
    arguments = "train", write_table(folder / "rows.csv", ROWS), "-o", folder / "out", *options
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)


def test_the_default_backbone_never_imports_torch(tmp_path):
    result = train_without_the_extra(tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["encoder", "gru"])
def test_a_missing_extra_names_its_install_command(tmp_path, name):
    result = train_without_the_extra(tmp_path, "--backbone", name)
    assert result.returncode == 1
    assert result.stderr.endswith("pip install '.[train]'\n")
