"""`comity scan --ray` on a real cluster of two nodes."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from comity.lexicon import storage
from comity.lexicon.terms import Term
from comity.model import folder
from comity.scanning.batches import BATCH_ROWS

pytestmark = pytest.mark.xdist_group("ray")

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
RULES = "[norms.harassment]\n[[patterns]]\nregex = 'buy \\d+ coins'\nnorm = 'advertising'\n"


@pytest.fixture(scope="module")
def cluster():
    # pytest's own folders are too deep for the name of a socket.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        # Even with reporting off, a head node asks the clouds' metadata servers where it runs unless it finds
        # this file, and reports once that reporting is off unless the address for that is none.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            "HOME": home,
            "USERPROFILE": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "nowhere",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # the loopback only, on Linux too
            "RAY_worker_niceness": "0",  # or the other tests starve the workers
        }
        Path(home, "lexicon.json").write_text(storage.dumps([Term("parsnip", origin="user")]))
        command = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
        with subprocess.Popen(command, env=os.environ | settings | {"COMITY_HOME": home}, **PIPES) as process:
            yield SimpleNamespace(
                address=process.stdout.readline().strip(), settings=settings, process=process
            )


def start(cluster, *arguments):
    command = [sys.executable, "-m", "comity", "scan", "--ray", cluster.address, *arguments]
    return subprocess.Popen(command, env=os.environ | cluster.settings, stderr=subprocess.PIPE, **PIPES)


def contents(name):
    return {path.name: path.read_bytes() for path in Path(name).iterdir()}


def test_the_cluster_writes_what_one_process_does_with_the_same_rules_terms_and_model(cluster, comity):
    Path("in").mkdir()
    Path("in/a.csv").write_text("id,text\n1,turnip\n2,parsnip\n3,buy 50 coins\n4,\n5,you stupid idiot\n")
    Path("in/b.jsonl").write_text('{"text": ""}\n')
    Path("in/c.txt").write_text("".join(f"fine {n}\n" for n in range(2 * BATCH_ROWS + 9)))
    Path("rules.toml").write_text(RULES)
    manifest = Path(shutil.copytree(folder.DEFAULT, "model"), "model.json")
    described = json.loads(manifest.read_text())
    described["cuts"]["harassment"]["fast_threshold"] = 1.1
    manifest.write_text(json.dumps(described))
    assert comity("lexicon", "add", "turnip").code == 0
    arguments = ["in", "--to", "jsonl", "--rules", "rules.toml", "--model", "model", "--effort", "fast"]

    with start(cluster, *arguments, "-o", "there") as scan:
        _, errors = scan.communicate()
    assert scan.returncode == 0, errors
    assert comity("scan", *arguments, "-o", "here").code == 0
    assert contents("there") == contents("here")
    rows = map(json.loads, contents("there")["a.jsonl"].splitlines())
    assert [row["text"] for row in rows if row.get("flagged")] == ["turnip", "buy 50 coins"]


def test_no_row_is_lost_or_doubled_when_the_workers_are_killed(cluster, comity):
    # The first batches are quick, so the others are still being judged when the first row comes out.
    texts = ["hello"] * 3 * BATCH_ROWS + [f"idiot number {n // 200}" for n in range(5 * BATCH_ROWS)]
    Path("in.csv").write_text("id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts)))
    with start(cluster, "in.csv") as scan:
        first = scan.stdout.readline()
        print("kill", file=cluster.process.stdin, flush=True)
        killed = int(cluster.process.stdout.readline())
        lines = [first, *scan.stdout]
        assert scan.wait() == 0, scan.stderr.read()
    assert killed > 0
    assert [line for line in lines if not line.startswith("{")] == []
    assert [json.loads(line)["id"] for line in lines] == list(map(str, range(len(texts))))
    alone = comity("scan", "in.csv").out.splitlines()
    # A score's last digit can depend on the texts that it was computed beside.
    for there, here in zip(map(json.loads, lines), map(json.loads, alone), strict=True):
        assert (
            max(
                abs(a - b)
                for a, b in zip(*(row.pop("scores").values() for row in (there, here)), strict=True)
            )
            < 0.001
        )
        assert there == here


def test_a_cluster_with_no_gpu_says_so(cluster, comity):
    Path("in.csv").write_text("text\nhello\n")
    with start(cluster, "in.csv", "--device", "cuda") as scan:
        assert "The Ray cluster has no GPU" in scan.communicate()[1]
    assert scan.returncode == 1


def test_an_address_that_cannot_be_used_is_refused(comity):
    Path("in.csv").write_text("text\nhello\n")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f"Nothing answers at {address}" in comity("scan", "in.csv", "--ray", address).err
        assert "HOST:PORT" in comity("scan", "in.csv", "--ray", f"ray://{address}").err
        assert "cannot read a pipe" in comity("scan", "-", "--ray", address).err


def test_a_missing_extra_is_named(comity, monkeypatch):
    Path("in.csv").write_text("text\nhello\n")
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "comity.scanning.cluster", raising=False)
    result = comity("scan", "in.csv", "--ray", "nowhere")
    assert (result.code, "pip install '.[ray]'" in result.err) == (1, True)
