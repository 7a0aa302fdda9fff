"""`comity scan --effort fast` on several cores."""

import multiprocessing
import subprocess
import sys
from multiprocessing.connection import wait
from pathlib import Path

import pytest

from comity import Moderator
from comity.scanning import scanner, workers

TEXTS = ["you stupid idiot", "good morning", "", "muchas gracias por el directo de hoy amigos", "turnip"]
# A scan that says when its worker has started, and then waits to be killed.
WAITING = """
import sys
from comity.lexicon.lexicon import Lexicon
from comity.scanning.job import Judging
from comity.scanning.workers import shared_judge
with shared_judge(1, Judging("comments", None, "fast", Lexicon(), "cpu", False), None):
    print("started", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def shared(monkeypatch):
    """Make a small file's scan wait for its worker, and gather the batches that the scan judges itself."""
    monkeypatch.setattr(scanner, "CORES", 2)
    monkeypatch.setattr(scanner, "WORTH_SHARING_BYTES", 0)
    monkeypatch.setattr("comity.scanning.batches.BATCH_ROWS", 7)
    submit, verdicts, here = workers.ProcessPoolExecutor.submit, Moderator.verdicts, []

    def patient(pool, work, texts):
        future = submit(pool, work, texts)
        if not texts:
            future.result()
        return future

    def noted(self, texts, explain):
        here.append(texts)
        return verdicts(self, texts, explain)

    monkeypatch.setattr(workers.ProcessPoolExecutor, "submit", patient)
    monkeypatch.setattr(Moderator, "verdicts", noted)
    return here


@pytest.fixture(autouse=True)
def rows(comity):
    Path("in.csv").write_text("id,text\n" + "".join(f"{n},{TEXTS[n % 5]}\n" for n in range(700)))


def test_workers_write_what_one_process_does(comity, shared, monkeypatch):
    comity("lexicon", "add", "turnip")
    assert comity("scan", "in.csv", "-o", "shared.jsonl", "--effort", "fast").code == 0
    assert len(shared) < 100
    assert multiprocessing.active_children() == []
    monkeypatch.setattr(scanner, "CORES", 1)
    comity("scan", "in.csv", "-o", "alone.jsonl", "--effort", "fast")
    assert Path("shared.jsonl").read_bytes() == Path("alone.jsonl").read_bytes()


def test_a_scan_whose_worker_died_says_so_and_can_be_resumed(comity, shared, monkeypatch):
    def kill(*_):
        for worker in multiprocessing.active_children():
            worker.kill()
            wait([worker.sentinel])

    arguments = "scan", "in.csv", "-o", "out.parquet", "--effort", "fast"
    with monkeypatch.context() as patch:
        patch.setattr("comity.scanning.summary.Summary.add", kill)
        result = comity(*arguments)
    assert (result.code, "A worker died" in result.err) == (1, True)
    monkeypatch.setattr(scanner, "CORES", 1)
    assert "Resumed" in comity(*arguments).err


def test_a_worker_ends_when_its_scan_is_killed():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WAITING], **pipes) as scan:
        assert scan.stdout.readline().strip() == b"started"
        scan.kill()
        # The worker has the same pipes, so they end only when it does.
        assert scan.communicate(timeout=120)[0] == b""
