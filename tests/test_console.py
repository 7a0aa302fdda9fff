"""The console's logins, guards and routes, without a browser."""

import re
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import pytest
from argon2 import PasswordHasher
from serving import INSULT, client, until

from comity.review.decisions import Decision
from comity.review.feedback import keep_feedback
from comity.server import console
from comity.server.console import volume
from comity.store import users
from comity.store.database import Store
from comity.store.schema import messages
from comity.store.schema_users import invitations, logins

PASSWORD = "a long enough password"


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(users, "_HASHER", PasswordHasher(1, 8, 1))


@pytest.fixture
def post(server):
    """Post as the console's page does, from a new browser, which is the answer's `browser`."""
    with ExitStack() as stack:

        def send(path, headers=(), **body):
            browser = stack.enter_context(client(server.url, headers={"X-CSRF-Token": "none"}))
            answer = browser.post(f"/console/{path}", json=body, headers=headers)
            if login := browser.get("/console/login").json():
                browser.headers["X-CSRF-Token"] = login["csrf"]
            answer.browser = browser
            return answer

        yield send


@pytest.fixture
def owner(server, post):
    return post(
        "join", token=users.first_invitation(server.store), name="owner_one", password=PASSWORD
    ).browser


def invitation(owner, role="moderator"):
    return owner.post("/console/invitations", json={"role": role}).json()["token"]


@pytest.fixture
def moderator(owner, post):
    return post("join", token=invitation(owner), name="mod_one", password=PASSWORD).browser


def is_in(browser):
    return browser.get("/v1/queue").status_code == 200


def test_only_one_first_link_makes_an_owner(database, server, post):
    tokens = [users.first_invitation(server.store) for _ in range(2)] * 2

    def join(number):
        return post("join", token=tokens[number], name=f"owner_{number}", password=PASSWORD).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(join, range(4))) == [204, 404, 404, 404]
    assert users.first_invitation(server.store) is None


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [("Owner_One", PASSWORD, "is taken"), ("<b>", PASSWORD, "A name has"), ("mod", "short", "at least 10")],
)
def test_a_slip_does_not_use_up_an_invitation(owner, post, name, password, cause):
    token = invitation(owner)
    assert cause in post("join", token=token, name=name, password=password).text
    assert is_in(post("join", token=token, name="mod_one", password=PASSWORD).browser)


def test_invitations_are_withdrawn_and_expire_as_logins_do(database, server, owner, post):
    withdrawn, expired = invitation(owner), invitation(owner)
    first = owner.get("/console/access").json()["invitations"][0]["id"]
    assert owner.delete(f"/console/invitations/{first}").is_success
    assert [post("invited", token=token).status_code for token in (withdrawn, expired)] == [404, 200]
    with server.store.write() as connection:
        for table in (invitations, logins):
            connection.execute(table.update().values(expires=time.time() - 1))
    assert post("invited", token=expired).status_code == 404 and not is_in(owner)


def test_no_secret_is_stored(server, owner):
    secrets = PASSWORD, invitation(owner), *owner.cookies.values()
    stored = b"".join(path.read_bytes() for path in Path(server.store.name).parent.glob("comity.db*"))
    assert b"$argon2id$" in stored and not [secret for secret in secrets if secret.encode() in stored]


def test_the_cookie_is_guarded(owner, post):
    plain, proxied = (
        post("login", headers, name="OWNER_ONE ", password=PASSWORD).headers["set-cookie"]
        for headers in ({}, {"Origin": "https://comity.example"})
    )
    assert (
        "HttpOnly" in plain and "SameSite=strict" in plain and "Secure" not in plain and "Secure" in proxied
    )


def test_a_change_needs_the_token_of_its_own_login(server, owner, moderator):
    path = f"/v1/queue/{server.say(INSULT)['item']}/decision"
    own = moderator.headers.pop("X-CSRF-Token")
    for headers in ({}, {"X-CSRF-Token": owner.headers["X-CSRF-Token"]}, {"X-CSRF-Token": b"\xe9"}):
        assert moderator.post(path, json={"action": "ban"}, headers=headers).status_code == 403
    assert moderator.post("/console/login", json={"name": "mod_one", "password": PASSWORD}).status_code == 403
    assert (
        moderator.post(path, json={"action": "ban"}, headers={"X-CSRF-Token": own}).json()["actor"]
        == "mod_one"
    )


def test_guessing_is_limited(owner, post):
    guesses = [post("login", name="Owner_One", password=f"guess {n}").status_code for n in range(12)]
    assert guesses[0] == 401 and guesses[-1] == 429
    assert post("login", name="owner_one", password=PASSWORD).headers["Retry-After"] and is_in(owner)
    names = (f"nobody_{n}" for n in range(100))
    assert any(post("login", name=name, password="guess").status_code == 429 for name in names)


def test_each_route_needs_its_role(server, moderator):
    open_to_all = {"/login", "/invited", "/join"}
    with client(server.url, headers={"X-CSRF-Token": "none"}) as stranger:
        for part in (console.logins, console.chat, console.rules, console.overview, console.owner):
            for route in part.router.routes:
                (method,), path = route.methods, "/console" + route.path.format_map(defaultdict(int))
                if route.path not in open_to_all:
                    assert stranger.request(method, path, json={}).status_code == 401, path
                if part is console.owner:
                    assert moderator.request(method, path, json={}).status_code == 403, path
    assert moderator.post("/v1/check", json={"text": "hello"}).is_success
    assert moderator.put("/v1/rules", json={"text": ""}).status_code == 403
    assert moderator.post("/v1/channels/a/messages", json={"messages": []}).status_code == 403


def test_an_admin_key_does_not_make_a_moderator_an_owner(server, moderator):
    key = {"Authorization": f"Bearer {server.key}"}
    assert moderator.post("/console/invitations", json={"role": "owner"}, headers=key).status_code == 403


def test_a_new_password_ends_the_other_logins(database, owner, post):
    other = post("login", name="owner_one", password=PASSWORD).browser
    assert owner.put("/console/password", json={"old": "wrong", "new": "x" * 10}).status_code == 400
    assert owner.put("/console/password", json={"old": PASSWORD, "new": "cafe\u0301 au lait"}).is_success
    assert is_in(owner) and not is_in(other)
    assert post("login", name="owner_one", password=PASSWORD).status_code == 401
    assert is_in(post("login", name="owner_one", password="caf\xe9 au lait").browser)


def test_a_lost_password_is_reset_by_command(owner, post, comity):
    assert "owner_one" in comity("users", "list").out
    assert "comity users list" in comity("users", "reset", "nobody").err
    password = comity("users", "reset", "Owner_One").out.strip()
    assert not is_in(owner) and is_in(post("login", name="owner_one", password=password).browser)


def test_the_stream_ends_with_the_login(moderator):
    with moderator.stream("GET", "/v1/events") as stream:
        lines = stream.iter_lines()
        assert "ready" in next(lines)
        assert moderator.delete("/console/login").is_success
        assert len(list(islice(lines, 40))) < 40  # an open stream has a pulse


def test_a_removed_owner_takes_their_invitations_along(database, owner, post):
    second = post("join", token=invitation(owner, "owner"), name="owner_two", password=PASSWORD).browser
    token, (own, other) = (
        invitation(second),
        (one["id"] for one in owner.get("/console/access").json()["people"]),
    )
    assert "cannot remove yourself" in owner.delete(f"/console/people/{own}").text
    assert owner.delete(f"/console/people/{other}").is_success
    assert not is_in(second) and post("invited", token=token).status_code == 404


def test_the_page_may_load_nothing_from_elsewhere(server):
    (place,) = set(re.findall(r"static/\w+", server.http.get("/").text))
    for path in ("/", f"/{place}/main.js"):
        policy = server.http.get(path).headers["Content-Security-Policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )


def test_the_page_names_its_modules_ahead_and_only_its_own_files_are_served(server):
    named = re.findall(r'"(static/[^"]+)"', server.http.get("/").text)
    assert any(path.endswith("queue/rows.js") for path in named)
    assert {server.http.get(f"/{path}").status_code for path in named} == {200}
    assert server.http.get(f"/{named[0]}/%2e%2e/%2e%2e/files.py").status_code == 404


def test_a_search_is_paged_and_counted_whole(database, server):
    for channel in "abc":
        server.say(INSULT, channel=channel)
    server.say("merch at shop.example")
    first = server.call("GET", "/queue", search="idiot", limit=2)
    last = first["items"][-1]
    rest = server.call("GET", "/queue", search="idiot", after=last["id"], after_urgency=last["urgency"])
    assert [(len(page["items"]), page["total"]) for page in (first, rest)] == [(2, 3), (1, 3)]


def test_search_finds_words_and_names_literally(database, server):
    server.say(f"{INSULT} 100%", "Grump_One")
    server.say("merch at shop.example", "promo_one")
    found = {words: len(server.queue(search=words)) for words in ("WORTHLESS", "grump", "%", "_one", "s_op")}
    assert found == {"WORTHLESS": 1, "grump": 1, "%": 1, "_one": 2, "s_op": 0}


def test_the_overview_counts_what_people_decided(database, server):
    server.decide(server.say(INSULT, "a")["item"], "remove")
    server.decide(server.say("merch at shop.example", "b")["item"], "approve")
    server.decide(server.say("i want to kill myself", "c")["item"], "approve")
    server.say("lovely weather", "d", id="missed")
    server.decide(
        server.call("POST", "/queue", {"channel": "examplefox", "message_id": "missed"})["id"], "ban"
    )
    server.say(INSULT, "e", "another")

    def overview(**params):
        found = server.http.get("/console/overview", params=params).json()
        return found | {"volume": [sum(column) for column in zip(*found["volume"], strict=True)][1:]}

    found = overview(hours=1, channel="examplefox")
    assert found["total"] == {"upheld": 1, "approved": 1, "other": 1, "missed": 1}
    assert found["norms"]["harassment"] == {"upheld": 1} and found["volume"] == [4, 3]
    with server.store.write() as connection:
        connection.execute(messages.delete().where(messages.c.channel == "another"))
    server.say("good night", "f")
    until(lambda: overview(hours=720)["volume"] == [6, 4])


def test_two_servers_count_each_message_once(database, server):
    server.post([{"author": "ann", "text": INSULT}, {"author": "bob", "text": "hello"}])
    with Store() as store:

        def overtaken():
            del store.write
            volume.count_new(server.store)
            server.say("good night")
            return store.write()

        store.write = overtaken
        volume.count_new(store)
        with store.read() as connection:
            for step in (volume.MINUTE, volume.HOUR):
                _, said, flagged = zip(
                    *volume.series(connection, "", step, (int(time.time()) // step - 2) * step), strict=True
                )
                assert (sum(said), sum(flagged)) == (len(connection.execute(messages.select()).all()), 1)


def test_feedback_is_a_miss_only_if_the_comment_is_not_flagged(database, server):
    for text in (INSULT, "lovely weather"):
        for action in ("remove", "approve"):
            keep_feedback(server.desk, "news", text, None, Decision(action, "site", "feedback"))
    found = server.http.get("/console/overview", params={"hours": 1}).json()
    assert found["total"] == {"upheld": 1, "approved": 1, "missed": 1}


def test_a_preview_of_the_servers_rules_spares_channels_with_their_own(server):
    server.call("PUT", "/rules", {"channel": "another", "text": "preset = 'twitch'"})
    for channel in ("examplefox", "another"):
        server.say("merch at shop.example", channel=channel)
    found = server.call("POST", "/rules/preview", {"text": "preset = 'comments'"})
    assert (found["flagged_before"], found["flagged_after"]) == (2, 1)


def test_a_preview_of_dropping_the_servers_rules_shows_the_default_ones(server):
    server.call("PUT", "/rules", {"text": "preset = 'comments'"})
    server.say("merch at shop.example")
    found = server.call("POST", "/rules/preview", {"text": None})
    assert (found["flagged_before"], found["flagged_after"]) == (0, 1)


def test_the_demo_refuses_a_database(comity):
    assert "Drop --database" in comity("serve", "--demo", "--database", "sqlite:///mine.db").err
