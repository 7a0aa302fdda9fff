import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest
from samples import comments

from comity import InputError
from comity.training.personal_attacks import COMMENTS, VOTES, load

ROWS = comments(100)
SPLITS = ("train", "train", "train", "dev", "test")
FILES = {
    COMMENTS: "rev_id\tcomment\tyear\tlogged_in\tns\tsample\tsplit\n"
    + "".join(
        f"{at}\tNEWLINE_TOKEN{text}TAB_TOKEN`ok`\t2015\tTrue\tuser\trandom\t{SPLITS[at % 5]}\n"
        for at, (text, _) in enumerate(ROWS)
    ),
    VOTES: "rev_id\tworker_id\tquoting_attack\trecipient_attack\tthird_party_attack\tother_attack\tattack\n"
    + "".join(
        f"{at}\t{worker}\t0.0\t0.0\t0.0\t0.0\t{float(label and worker > 0)}\n"
        for at, (_, label) in enumerate(ROWS)
        for worker in range(4)
    ),
}
COMMENTS_PATH, VOTES_PATH = "/files/7554634", "/files/7554637"


@pytest.fixture(autouse=True)
def figshare(monkeypatch):
    """A stand-in on this machine. `answers` holds each path's status, body and missing bytes."""
    answers = {COMMENTS_PATH: (200, FILES[COMMENTS], 0), VOTES_PATH: (200, FILES[VOTES], 0)}
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            status, body, missing = answers[self.path]
            self.send_response(status)
            self.send_header("Content-Length", str(len(body) + missing))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("COMITY_FIGSHARE_URL", f"http://127.0.0.1:{server.server_port}/files/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(answers=answers, asked=asked)
        server.shutdown()


@pytest.fixture
def corpus(comity):
    assert comity("download", "personal-attacks", "corpus").code == 0
    return Path("corpus")


def test_the_corpus_loads_with_shares_of_votes_and_its_own_split(corpus):
    examples = load(corpus)
    assert examples.texts[0] == f"\n{ROWS[0][0]}\t`ok`"
    assert examples.labels.tolist() == [0.75 * label for _, label in ROWS]
    assert examples.splits.tolist() == list(SPLITS) * 20


def test_train_and_evaluate_read_the_folder(comity, corpus):
    assert "60 train, 20 validation, 20 test" in comity("train", corpus, "-o", "out", "-k", 0).out
    found = json.loads(comity("evaluate", corpus, "--split", "test", "--model", "out", "--json").out)
    assert (found["rows"], found["trained_on"]) == (20, 0)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, FILES[VOTES], 500), "Try again"),
        ((200, "<html>Please sign in</html>", 0), "not the corpus"),
        ((202, "", 0), "not the corpus"),
        ((404, "Gone", 0), "404"),
    ],
)
def test_a_bad_answer_leaves_no_file_and_the_next_try_fetches_only_that(comity, figshare, answer, message):
    good, figshare.answers[VOTES_PATH] = figshare.answers[VOTES_PATH], answer
    result = comity("download", "personal-attacks", "corpus")
    assert result.code == 1
    assert message in result.err
    assert [path.name for path in Path("corpus").iterdir()] == [COMMENTS]
    assert VOTES in comity("evaluate", "corpus").err

    figshare.answers[VOTES_PATH] = good
    assert comity("download", "personal-attacks", "corpus").code == 0
    assert figshare.asked == [COMMENTS_PATH, VOTES_PATH, VOTES_PATH]
    assert Path("corpus", VOTES).read_text() == FILES[VOTES]


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        (COMMENTS, "999\tnobody voted\t2015\tTrue\tuser\trandom\ttrain", "row 102: expected a comment"),
        (COMMENTS, "1\tcut off in the mid", "row 102: expected a comment"),
        (VOTES, "1\t7\t0.0", "row 402: expected a revision and a vote"),
    ],
)
def test_a_damaged_file_names_its_row(corpus, name, line, message):
    (corpus / name).write_text(FILES[name] + line)
    with pytest.raises(InputError, match=message):
        load(corpus)
