"""Keys and scopes, and what is open without either."""

import re
from types import SimpleNamespace

import pytest
import serving
from fastapi.routing import iter_route_contexts
from serving import INSULT, until
from sqlalchemy import select

from comity.review.desk import Desk
from comity.server.access import CSRF_HEADER
from comity.server.app import create_app
from comity.server.limits import Limits
from comity.server.service import Service
from comity.store.keys import SCOPES
from comity.store.upgrades import all_tables

# None of these scores a text or shows stored data. docs/server.md lists them.
OPEN = {
    "GET /healthz",
    "GET /docs",
    "GET /openapi.json",
    "GET /$discovery/rest",
    "GET /",
    "GET /static",
    "GET /console/login",  # says who is logged in, if anyone
    "POST /console/login",
    "POST /console/invited",
    "POST /console/join",
}


def ask(server, method, path, key=None):
    """The status alone, since a stream's body has no end."""
    headers = {CSRF_HEADER: "none"} | ({"Authorization": f"Bearer {key}"} if key else {})
    path = re.sub(r"\{.*?\}", "1", path)
    with serving.client(server.url) as http, http.stream(method, path, json={}, headers=headers) as answer:
        return SimpleNamespace(status=answer.status_code, body=b"" if answer.is_success else answer.read())


def stored(server):
    with server.store.read() as connection:
        return {table.name: connection.execute(select(table)).all() for table in all_tables().sorted_tables}


@pytest.mark.parametrize("key", [None, "cmt_wrong"])
def test_every_route_but_a_few_needs_a_key(server, key):
    def refused(method, path):
        answer = ask(server, method, path, key)
        # Google answers a missing key with 403 and a wrong one with 400.
        return answer.status in (401, 403) or b"API key not valid" in answer.body

    routes = iter_route_contexts(create_app(Service(Desk(server.store), Limits())).routes)
    calls = {(method, route.path) for route in routes for method in route.methods or ["GET"]}
    calls = {call for call in calls if call[0] not in ("HEAD", "OPTIONS")}
    assert {re.sub("/static/.*", "/static", " ".join(call)) for call in calls if not refused(*call)} == OPEN


def test_each_route_needs_the_scope_that_its_reference_names(server):
    only = {scope: server.add_key(f"only {scope}", scope) for scope in SCOPES}
    lacking = {scope: server.add_key(f"no {scope}", *SCOPES.keys() - {scope, "admin"}) for scope in SCOPES}
    for path, operations in server.http.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            if path != "/healthz":
                scope = re.search(r"Scope:\s+(\w+)", operation["description"])[1]
                assert ask(server, method, path, lacking[scope]).status == 403, (method, path)
                assert ask(server, method, path, only[scope]).status not in (401, 403), (method, path)


def test_a_key_works_at_once_and_until_it_is_revoked(database, server, comity):
    key = comity("keys", "add", "site", "--scope", "score, review").out.removesuffix("\n")
    assert ask(server, "GET", "/v1/queue", key).status == 200
    assert "already" in comity("keys", "add", "site").err
    with server.http.stream("GET", "/v1/events", headers={"Authorization": f"Bearer {key}"}) as stream:
        assert comity("keys", "revoke", "site").code == 0
        assert b"ready" in stream.read()  # which returns once the stream ends
    assert ask(server, "GET", "/v1/queue", key).status == 401
    assert "no key named" in comity("keys", "revoke", "site").err
    assert key[4:20] not in str(stored(server)) + comity("keys", "list").out


@pytest.mark.parametrize("arguments", [["site", "--scope", "everything"], ["<b>"]])
def test_a_wrong_scope_or_name_makes_no_key(comity, arguments):
    result = comity("keys", "add", *arguments)
    assert (result.code, result.out) == (1, "")


def test_scoring_stores_nothing(database, server):
    before = stored(server)
    assert server.call("POST", "/check", {"text": INSULT, "channel": "examplefox"})["flagged"]
    verdicts = server.call("POST", "/check-many", {"texts": [INSULT, "hello"]})["verdicts"]
    assert [verdict["flagged"] for verdict in verdicts] == [True, False]
    assert stored(server) == before


def test_a_closed_stream_frees_its_place(server):
    with server.events():
        assert server.desk.events.listeners
    until(lambda: not server.desk.events.listeners)
