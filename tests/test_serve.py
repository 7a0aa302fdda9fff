"""`comity serve` as a process: how it starts, what it prints, and how it ends, politely or not."""

import itertools
import os
import random
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx2
import pytest
import serving
from serving import INSULT, until
from sqlalchemy import func, select

from comity import Moderator
from comity.review.desk import Desk
from comity.server.limits import Limits
from comity.server.running import Server
from comity.server.service import Service
from comity.store.database import Store
from comity.store.schema import decisions, items, messages

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these send POSIX signals")
# Runs the command in a new process for each line of input. Its imports, most of a start, are done once.
AGAIN_AND_AGAIN = """
import os, sys, comity.cli, comity.server.running
while sys.stdin.readline():
    if not os.fork():
        print("process", os.getpid(), flush=True)
        comity.cli.main()
    os.wait()
"""


@pytest.fixture
def key(comity):
    return comity("keys", "add", "site", "--scope", "admin").out.strip()


@contextmanager
def started(*program):
    command = [sys.executable, *program, "serve", "--port", "0"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def printed(process, pattern):
    lines = []
    for line in process.stdout:
        if found := re.search(pattern, line):
            return found[1]
        lines.append(line)
    pytest.fail("".join(lines))


def client_of(process, key):
    return serving.client(printed(process, r"serving on (\S+)"), headers={"Authorization": f"Bearer {key}"})


@contextmanager
def served(key):
    with started("-m", "comity") as process, client_of(process, key) as http:
        yield process, http


def test_it_listens_on_the_loopback_and_prints_no_key_or_text(key):
    text = f"quokka, {INSULT}"
    with served(key) as (process, http):
        assert http.base_url.host == "127.0.0.1"
        comment = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
        assert http.post("/v1alpha1/comments:analyze", params={"key": key}, json=comment).is_success
        for path in ("/v1/check", "/v1/moderations", "/v1alpha1/comments:analyze", "/nowhere"):
            for body in ({"text": text}, {"input": text}, [text]):
                http.post(path, params={"key": key}, json=body)
        with socket.create_connection(("127.0.0.1", http.base_url.port)) as connection:
            connection.sendall(f"GET /?key={key} quokka\r\n\r\n".encode())
            assert b"400" in connection.recv(100)
        told = http.get("/metrics").text
        process.terminate()
        told += process.stdout.read()
    assert key[4:20] not in told and "quokka" not in told


def test_a_port_in_use_is_named(server, comity):
    result = comity("serve", "--port", server.http.base_url.port)
    assert result.code == 1 and "Try another --port" in result.err


def test_the_port_answers_only_once_the_model_is_warm(monkeypatch):
    check_many, answered = Moderator.check_many, []

    def warming(*arguments):
        with socket.socket() as probe:
            answered.append(probe.connect_ex(("127.0.0.1", httpx2.URL(server.url).port)) == 0)
        return check_many(*arguments)

    monkeypatch.setattr(Moderator, "check_many", warming)
    with Store() as store:
        server = Server(
            Service(Desk(store), Limits()), "127.0.0.1", 0, lambda _: setattr(server, "should_exit", True)
        )
        server.run()
    assert answered and not any(answered)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_stopping_finishes_what_was_accepted(database, key, stop):
    def waiting():
        return re.search(r'lane="chat"} [1-9]', http.get("/metrics").text)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", http.base_url.port)) == 0

    body = {"messages": [{"author": "a", "text": INSULT}]}
    with Store() as store, served(key) as (process, http), ThreadPoolExecutor(1) as pool:
        with http.stream("GET", "/v1/events") as stream:
            with store.write():  # so that the message must wait
                posted = pool.submit(http.post, "/v1/channels/a/messages", json=body)
                until(waiting)
                process.send_signal(stop)
                until(lambda: not listening())
            assert b"ready" in stream.read()
        assert posted.result().json()["results"][0]["item"]
        assert process.wait(30) == 0
        assert not re.search("Traceback|ERROR|Aborted", process.stdout.read())


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_term_and_a_rule_changed_on_one_server_reach_another(database, key):
    def flagged(text):
        said = {"messages": [{"author": f"v{next(numbers)}", "text": text}]}
        return other.post("/v1/channels/a/messages", json=said).json()["results"][0]["verdict"]["violations"]

    numbers, rules = itertools.count(), "preset = 'twitch'\n[norms.profanity]"
    with served(key) as (_, one), served(key) as (_, other):
        assert flagged("what a turnip") == flagged("that was fucking great") == []
        one.put("/v1/terms", json={"channel": "a", "term": "turnip", "norm": "spoiler"}).raise_for_status()
        until(lambda: "spoiler" in flagged("what a turnip"), 10)
        one.put("/v1/rules", json={"text": rules}).raise_for_status()
        until(lambda: "profanity" in flagged("that was fucking great"), 10)


def test_kill_9_during_writes_loses_nothing_that_was_acknowledged(database, key):
    posted, decided, numbers, chance = set(), set(), itertools.count(), random.Random(5)

    def write(http, enough, acknowledged):
        with suppress(httpx2.TransportError):
            for number in numbers:
                said = [
                    {"author": f"v{number}", "text": text, "id": f"{number} {text}"}
                    for text in ("hi", INSULT)
                ]
                answer = http.post(f"/v1/channels/c{number // 3}/messages", json={"messages": said})
                receipts = answer.raise_for_status().json()["results"]
                posted.update(receipt["id"] for receipt in receipts)
                answer = http.post(f"/v1/queue/{receipts[1]['item']}/decision", json={"action": "ban"})
                decided.add((answer.raise_for_status().json()["id"], receipts[1]["id"]))
                if len(decided) >= enough:
                    acknowledged.set()

    with ThreadPoolExecutor(4) as pool, started("-c", AGAIN_AND_AGAIN) as parent:
        for _ in range(5 if database else 20):
            enough, acknowledged = len(decided) + chance.randint(1, 8), threading.Event()
            print(file=parent.stdin, flush=True)
            process = int(printed(parent, r"^process (\d+)"))
            with client_of(parent, key) as http:
                writers = [pool.submit(write, http, enough, acknowledged) for _ in range(4)]
                assert acknowledged.wait(60)
                os.kill(process, signal.SIGKILL)
                assert [writer.result() for writer in writers] == [None] * 4

    with Store() as store, store.read() as connection:
        assert posted <= set(connection.scalars(select(messages.c.external_id)))
        stored = select(decisions.c.id, messages.c.external_id).select_from(
            decisions.join(items).join(messages)
        )
        assert decided <= set(map(tuple, connection.execute(stored)))
        # Nor is anything half written.
        counts = [
            connection.scalar(select(func.count()).select_from(table).where(*wanted))
            for table, *wanted in (
                (messages, messages.c.flagged),
                (items,),
                (items, items.c.state == "decided"),
                (decisions,),
            )
        ]
        assert counts[0] == counts[1] and counts[2] == counts[3]
        assert database or connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
