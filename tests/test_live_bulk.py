"""Actions on many accounts: a wave's decision, and clearing a phrase."""

import pytest
from live import CHANNEL, stalled

from comity.store.schema_live import sweeps

PHRASES = f"/live/{CHANNEL}/phrases"
RAID = "beetroot is the only vegetable worth eating"


def shown(targets):
    return {target["message"]["author"]: target["spared"] for target in targets}


def pass_seconds(live, seconds):
    with live.server.store.write() as connection:
        connection.execute(sweeps.update().values(until=sweeps.c.until - seconds))


def test_a_wave_shows_its_targets_and_spares_regulars(database, live):
    live.connect().make_regular("regular")
    raiders = [f"raider{n}" for n in range(6)]
    live.say_all([(author, RAID) for author in (*raiders, *["raider0"] * 6, "regular")])
    live.say("patron", RAID, badges="subscriber/12")
    (wave,) = live.server.queue()
    targets = live.call("GET", f"/queue/{wave['id']}/actions")["targets"]
    assert shown(targets) == dict.fromkeys(raiders) | {"regular": "regular", "patron": "subscriber"}

    live.server.decide(wave["id"], "timeout", seconds=600)
    assert live.settle() == [("timeout", raider, 600) for raider in raiders]
    spared = next(action for action in live.actions(wave["id"]) if action["author"] == "patron")
    live.call("POST", f"/live/{CHANNEL}/actions", {"actions": [spared["id"]]})
    assert live.settle()[6:] == [("timeout", "patron", 600)]


def test_a_phrase_is_caught_for_its_time_and_no_longer(database, live):
    """Row 45 of the cases."""
    live.connect().call("POST", PHRASES, {"phrase": "pickle parade", "catch": 60})
    pass_seconds(live, 20)
    first = live.say("ann", "pickle parade")
    pass_seconds(live, 70)
    live.say("bob", "pickle parade")
    assert live.settle() == [("delete", first["id"])]


def test_clearing_shows_its_targets_first_and_sees_through_disguises(database, live):
    live.connect().make_regular("regular")
    live.say("early", "pickle parade", tmi_sent_ts=1000)
    live.server.say("pickle parade", "posted")
    live.say_all(
        [
            ("ann", "PICKLE PARADE!!"),
            ("bob", "time for the p1ckle p4rade"),
            ("cat", "рiсklе pаrаdе"),
            ("ann", "piiiickle parade"),
            ("dan", "I like a pickle. Parade is at noon"),
            ("regular", "what is a pickle parade?"),
            ("modowl", "stop saying pickle parade"),
            ("eve", "after this pickle parade I want to kill myself"),
        ]
    )
    preview = live.call("POST", f"{PHRASES}/preview", {"phrase": "Pickle Parade"})
    spared = {"regular": "regular", "modowl": "moderator", "eve": "may be in danger"}
    assert shown(preview["targets"]) == dict.fromkeys(["ann", "bob", "cat"]) | spared
    assert live.settle() == []

    started = live.call("POST", PHRASES, {"phrase": "Pickle Parade", "action": "timeout", "seconds": 300})
    live.say_all([("regular", "pickle parade"), ("fay", "p i c k l e parade")])
    caught = ["ann", "bob", "cat", "fay"]
    assert live.settle() == [("timeout", author, 300) for author in caught]
    assert live.decisions() == [("timeout", "automatic")]
    assert live.status()["phrases"][0]["accounts"] == 4

    live.call("DELETE", f"{PHRASES}/{started['id']}", undo=True)
    live.say("gus", "pickle parade")
    assert sorted(live.settle()[4:]) == [("unban", author) for author in caught]


def test_repeating_a_phrase_makes_nobody_a_regular(live):
    live.connect().call("POST", PHRASES, {"phrase": "pickle parade"})
    said = [live.say("ann", f"pickle parade {n}")["id"] for n in range(8)]
    assert live.settle() == [("delete", message_id) for message_id in said]


def test_stopping_a_phrase_cancels_what_is_not_sent_yet(live, monkeypatch):
    live.connect().say_all([(f"viewer{n}", "pickle parade") for n in range(3)])
    with stalled(monkeypatch):
        started = live.call("POST", PHRASES, {"phrase": "pickle parade"})
        live.call("DELETE", f"{PHRASES}/{started['id']}")
    live.say("late", "pickle parade")
    assert live.settle() == []


@pytest.mark.parametrize("authors", [["ann"], ["ann", "bob"]])
def test_clearing_a_phrase_anew_does_not_lose_the_lifts_of_the_last_time(
    database, live, monkeypatch, authors
):
    live.connect().say_all([(author, "pickle parade") for author in authors])
    mistake = live.call("POST", PHRASES, {"phrase": "pickle parade", "action": "ban"})
    live.settle()
    with stalled(monkeypatch):
        live.call("DELETE", f"{PHRASES}/{mistake['id']}", undo=True)
        live.call("POST", PHRASES, {"phrase": "pickle parade"})
    assert sorted(login for kind, login in live.settle() if kind == "unban") == authors


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"phrase": "!!!"}, "no letters"),
        ({"phrase": "pickle", "action": "timeout"}, "needs seconds"),
        ({"phrase": "pickle", "action": "timeout", "seconds": 0}, "lasts from 1"),
        ({"phrase": "pickle", "action": "ban", "seconds": 60}, "no other action"),
        ({"phrase": "PARADE"}, "already"),
    ],
)
def test_a_phrase_that_cannot_be_cleared_is_refused(live, body, says):
    live.connect().call("POST", PHRASES, {"phrase": "parade"})
    assert says in live.server.http.post(f"/v1{PHRASES}", json=body).json()["error"]["message"]
    assert len(live.status()["phrases"]) == 1
