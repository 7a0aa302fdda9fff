"""Each limit gets its refusal, and each refusal is counted where the owner sees it."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from itertools import islice

import pytest
import serving
from serving import INSULT, until

from comity.review import communities, queue
from comity.server.api.checks import Checking
from comity.server.limits import Limits

JSON = {"Content-Type": "application/json"}


def refusal(answer):
    return answer.status_code, answer.json()["error"]["cause"]


def counted(server):
    return {(row["caller"], row["cause"]): row["count"] for row in server.call("GET", "/refusals")}


def answer_to_half_a_request(server, length):
    until(lambda: server.service.keys)
    head = f"POST /v1/check HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {server.key}\r\n"
    with socket.create_connection(("127.0.0.1", server.http.base_url.port), timeout=30) as connection:
        connection.sendall(f"{head}Content-Length: {length}\r\n\r\n{{".encode())
        return int(connection.recv(100).split()[1])


@contextmanager
def held_up(monkeypatch, owner, name):
    """Calls of a function wait until the block ends."""
    go, function = threading.Event(), getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: go.wait() and function(*arguments))
    try:
        yield
    finally:
        go.set()


def test_refusals_are_counted_by_key_and_cause(database, server, comity):
    site = {"Authorization": f"Bearer {server.add_key('site', 'score')}"}
    for _ in range(2):
        answer = server.http.post("/v1/check-many", json={"texts": ["hi"] * 1001}, headers=site)
        assert refusal(answer) == (413, "batch too large") and "1,000" in answer.text
    answer = server.http.post("/v1/check", json={"text": "a" * 1_000_001}, headers=site)
    assert refusal(answer) == (413, "text too long")
    assert refusal(server.http.get("/v1/queue", headers=site)) == (403, "scope")
    assert refusal(server.http.get("/v1/queue", headers={"Authorization": "Bearer x"})) == (401, "bad key")
    until(lambda: "bad key" in comity("keys", "list").out)
    assert "site batch too large 2" in " ".join(comity("keys", "list").out.split())
    assert 'refusals_total{caller="site",cause="batch too large"} 2.0' in server.http.get("/metrics").text
    assert counted(server) == {
        ("site", "batch too large"): 2,
        ("site", "text too long"): 1,
        ("site", "scope"): 1,
        ("(no valid key)", "bad key"): 1,
    }


def test_a_large_body_is_refused_before_it_has_come(server):
    assert answer_to_half_a_request(server, 2_000_001) == 413
    unannounced = (b" " * 100_000 for _ in range(21))
    assert refusal(server.http.post("/v1/check", content=unannounced)) == (413, "body too large")
    assert counted(server) == {("admin", "body too large"): 2}


def test_a_body_that_never_comes_is_refused():
    with serving.running(Limits(body_seconds=0.2)) as server:
        assert answer_to_half_a_request(server, 10) == 408
        assert counted(server) == {("admin", "slow body"): 1}


def test_each_key_has_its_own_rate():
    with serving.running(Limits(rate=1)) as server:
        server.call("POST", "/check-many", {"texts": ["hi"] * 500})
        answer = server.http.post(
            "/v1/channels/a/messages", json={"messages": [{"author": "a", "text": "b"}]}
        )
        assert refusal(answer) == (429, "rate") and int(answer.headers["Retry-After"]) > 400
        other = {"Authorization": f"Bearer {server.add_key('other', 'score')}"}
        assert server.http.post("/v1/check", json={"text": "hi"}, headers=other).is_success
        assert counted(server) == {("admin", "rate"): 1}


def test_the_default_limits_admit_a_burst(server):
    def check(number):
        return server.http.post("/v1/check", json={"text": f"comment {number} on the news " * 10}).status_code

    with ThreadPoolExecutor(50) as pool:
        assert set(pool.map(check, range(300))) == {200}


def test_streams_are_limited():
    with serving.running(Limits(streams=1)) as server, server.events():
        assert refusal(server.http.get("/v1/events")) == (503, "streams")


def test_channels_are_limited(database, server, monkeypatch):
    monkeypatch.setattr(communities, "MOST_CHANNELS", 1)
    server.say("hello")
    answer = server.http.post("/v1/channels/b/messages", json={"messages": [{"author": "a", "text": "b"}]})
    assert answer.status_code == 400 and "limit of 1 channels" in answer.text
    assert [channel["name"] for channel in server.call("GET", "/channels")] == ["examplefox"]


def test_too_much_scoring_is_refused_while_the_accepted_waits(server, monkeypatch):
    body = {"text": "hello " * 6500, "explain": False}  # the lane holds 25 of these
    with ThreadPoolExecutor(30) as pool:
        with held_up(monkeypatch, Checking, "__call__"):
            sent = [pool.submit(server.http.post, "/v1/check", json=body) for _ in range(30)]
            for early in islice(as_completed(sent, 60), 5):
                assert (
                    refusal(early.result()) == (503, "overloaded") and early.result().headers["Retry-After"]
                )
            assert server.say(INSULT)["item"]
        assert sum(answer.result().is_success for answer in sent) == 25
    assert counted(server) == {("admin", "overloaded"): 5}


def test_too_many_requests_of_any_kind_are_refused(monkeypatch):
    with serving.running(Limits(requests=3)) as server, ThreadPoolExecutor(5) as pool:
        with held_up(monkeypatch, queue, "page"):
            sent = [pool.submit(server.http.get, "/v1/queue") for _ in range(5)]
            early = [refusal(answer.result()) for answer in islice(as_completed(sent, 60), 2)]
        assert early == [(503, "overloaded")] * 2
        assert sum(answer.result().is_success for answer in sent) == 3


@pytest.mark.parametrize("path", ["/v1/check", "/v1/channels/a/messages", "/v1/rules/preview"])
def test_broken_json_gets_400(server, path):
    for body in (
        "[" * 500_000,
        '{"text": ' + "[" * 900 + "]" * 900 + "}",
        '{"text": ' * 100_000,
        '{"text": ' + "9" * 100_000 + "}",
        '{"\\ud800": NaN}',
        b'{"text": "\xff"}',
        "",
    ):
        assert refusal(server.http.post(path, content=body, headers=JSON)) == (400, "invalid")


def test_a_body_that_is_not_marked_as_json_is_told_so(server):
    answer = server.http.post(
        "/v1/check", content=json.dumps({"text": "hi"}), headers={"Content-Type": "a/b"}
    )
    assert answer.status_code == 400 and "Content-Type: application/json" in answer.text


def test_a_bug_is_answered_and_counted(server, monkeypatch):
    monkeypatch.setattr(queue, "page", None)
    assert refusal(server.http.get("/v1/queue", headers={"Connection": "close"})) == (500, "bug")
    assert counted(server) == {("admin", "bug"): 1}
