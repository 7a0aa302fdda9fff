"""Actions that need no moderator: what may cause one, and the alarm that stops them."""

import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
import serving
from live import CHANNEL, RULES, Live, stalled
from serving import INSULT, until

from comity import Moderator
from comity.errors import InputError
from comity.model import folder
from comity.review.learning.stored import Learned
from comity.review.live import accounts, thresholds
from comity.rules.actions import Action
from comity.rules.editing import with_action
from comity.rules.template import rules_file
from comity.store.database import Store
from comity.store.keys import revoke_key

DELETE_INSULTS = '[norms.harassment]\naction = "delete"\nthreshold = 0.1\n'


def measure(monkeypatch, threshold):
    part = thresholds.fingerprint(folder.load().parts[0])
    found = {"part": part, "auto": {"harassment": {"threshold": threshold}}}
    monkeypatch.setattr(thresholds, "_measured", lambda: found)


def test_the_thresholds_were_measured_on_the_default_model(moderator):
    """After retraining, run: python -m recipe acting WORK"""
    found = thresholds._measured()
    assert found["part"] == thresholds.fingerprint(moderator.model.parts[0])
    for effort in ("auto", "fast"):
        for norm, one in found[effort].items():
            assert one["threshold"] > moderator.model.thresholds(effort)[norm]
            assert one["right"] >= 0.95 * one["rows"]


def test_only_a_norm_that_is_switched_on_acts_and_it_can_be_undone(database, live):
    live.connect(acting=False, automatic=["spoiler"]).say("ann", "parsnip")
    live.set(acting=True)
    live.say_all([("bob", "celery"), ("cat", "beetroot"), ("modowl", "parsnip"), (CHANNEL, "parsnip")])
    assert live.settle() == []
    deleted = live.say("dan", "a t u r n i p")
    item = live.say("eve", "parsnip")["item"]
    assert live.settle() == [("delete", deleted["id"]), ("timeout", "eve", 600)]
    assert live.decisions() == [("remove", "automatic"), ("timeout", "automatic")]
    live.undo(live.call("GET", f"/queue/{item}")["decision"])
    assert live.settle()[2:] == [("unban", "eve")]
    assert item in [one["id"] for one in live.server.queue()]


def test_a_rule_that_is_not_automatic_lends_its_ban_to_no_other(live):
    said = live.connect(automatic=["spoiler"]).say("ann", "turnip and celery")
    assert said["verdict"]["action"] == "ban"
    assert live.settle() == [("delete", said["id"])]


def test_a_score_acts_only_from_its_measured_threshold(live, monkeypatch):
    live.connect(rules=DELETE_INSULTS, automatic=["harassment"])
    measure(monkeypatch, 1.0)
    score = live.say("ann", INSULT)["verdict"]["scores"]["harassment"]
    assert (live.settle(), len(live.server.queue())) == ([], 1)
    measure(monkeypatch, score)
    said = live.say("bob", INSULT)
    assert live.settle() == [("delete", said["id"])]

    live.call("PUT", "/rules", {"channel": CHANNEL, "text": DELETE_INSULTS.replace("0.1", f"{score - 0.01}")})
    assert live.say("cat", INSULT)["verdict"]["flagged"]
    assert len(live.settle()) == 1


def test_a_score_that_knowledge_has_raised_does_not_act(live, monkeypatch):
    live.connect(rules=DELETE_INSULTS, automatic=["harassment"])
    text = f"{INSULT} with that stutter"
    measure(monkeypatch, live.server.call("POST", "/check", {"text": text})["scores"]["harassment"] + 0.001)
    live.call("PATCH", f"/channels/{CHANNEL}", {"knowledge": ["The streamer has a stutter."]})
    needed = thresholds.measured(live.server.desk.communities, CHANNEL, "harassment")["threshold"]
    assert live.say("ann", text)["verdict"]["scores"]["harassment"] > needed
    assert live.settle() == []


def test_a_score_that_another_model_has_changed_has_no_threshold(server, monkeypatch):
    communities, model = server.desk.communities, folder.load()
    measure(monkeypatch, 0.9)
    retrained = model.part_for("harassment").column("harassment")
    other = replace(retrained, names=("rudeness",))
    model = replace(model, cuts=model.cuts | {"rudeness": model.cuts["harassment"]})
    for added, acts in ((other, True), (retrained, False)):
        monkeypatch.setattr(communities, "model", replace(model, parts=(*model.parts, added)))
        assert bool(thresholds.measured(communities, CHANNEL, "harassment")) == acts
    assert thresholds.measured(communities, CHANNEL, "threat") is None

    monkeypatch.setattr(communities, "model", model)
    version = SimpleNamespace(correction=SimpleNamespace(names=("harassment",)))
    monkeypatch.setattr(communities, "learned", lambda _: Learned(version, version))
    monkeypatch.setattr(communities, "moderator", lambda _: Moderator())
    assert thresholds.measured(communities, CHANNEL, "harassment") is None


def test_a_signal_acts_but_a_risk_a_watch_a_copy_a_late_message_and_self_harm_never_do(live):
    rules = """preset = "twitch"
        terms = [{ text = "turnip", norm = "self_harm" }, { text = "myself", norm = "repetition" }]
        norms.incivility = { action = "delete", threshold = 0.000001 }
        norms.repetition.action = "delete"
        norms.self_harm.action = "delete"
    """
    live.connect(rules=rules, automatic=["incivility", "repetition", "self_harm"])
    live.call("POST", f"/channels/{CHANNEL}/watches", {"account": live.twitch.user_id("ann")})
    sentence, shouting = (
        "that last jump over the bridge was really well timed",
        "WHAT A GREAT RUN THIS IS " * 5,
    )
    live.say("first", sentence)
    said = [
        live.say("ann", "hello"),
        live.say("bob", sentence, first_msg=1),
        live.say("cat", "I want to kill myself"),
        live.say("dan", "i feel like a turnip"),
        live.say("eve", shouting, tmi_sent_ts=int(1000 * time.time()) - 400_000),
    ]
    causes = {cause["name"] for one in said for cause in one["verdict"]["causes"]}
    assert causes >= {"risk", "watched", "copies", "myself", "turnip", "capitals"}
    assert {one["verdict"]["action"] for one in said} == {"delete"}
    assert live.settle() == []
    loud = live.say("fay", shouting)
    assert live.settle() == [("delete", loud["id"])]


def test_a_burst_is_one_offence_and_the_ladder_bans_only_at_its_step(database, live, monkeypatch):
    live.connect(automatic=["spoiler"])
    with stalled(monkeypatch):
        burst = live.say_all([("ann", f"radish {word}") for word in ("soup", "salad", "pie")])
    assert sorted(live.settle()) == sorted([("warn", "ann"), *(("delete", one) for one in burst)])
    assert live.decisions() == [("warn", "automatic")]
    monkeypatch.setattr(accounts, "IN_FLIGHT_SECONDS", 0)
    for text, step in (("a radish again", ("timeout", "ann", 600)), ("one last radish", ("ban", "ann"))):
        live.say("ann", text)
        assert live.settle()[-1] == step


def test_what_was_written_before_an_action_is_the_same_offence_however_late_it_is_read(live, monkeypatch):
    """YouTube is read every ten seconds or less often."""
    monkeypatch.setattr(accounts, "IN_FLIGHT_SECONDS", 0)
    first = live.connect(automatic=["spoiler"]).say("ann", "radish soup")
    live.settle()
    second = live.say("ann", "a radish pie", tmi_sent_ts=int(1000 * first["time"]))
    assert live.settle() == [("delete", first["id"]), ("warn", "ann"), ("delete", second["id"])]


def test_a_timeout_that_a_moderator_lifts_on_the_platform_is_no_step_towards_a_ban(database, live):
    live.connect(rules=RULES.replace('"warn", ', ""), automatic=["spoiler"]).say("ann", "radish soup")
    live.settle()
    live.twitch.by_hand("unban", CHANNEL, "ann")
    until(lambda: live.void() == 1)
    live.say("ann", "a radish pie")
    assert live.settle() == [("timeout", "ann", 600)] * 2


@pytest.mark.parametrize(("method", "body"), [("PATCH", {"acting": False}), ("DELETE", None)])
def test_an_automatic_action_that_is_cancelled_goes_back_to_the_queue(live, monkeypatch, method, body):
    live.connect(automatic=["spoiler"])
    with stalled(monkeypatch):
        item = live.say("ann", "parsnip")["item"]
        live.call(method, f"/live/{CHANNEL}", body)
        assert ([one["id"] for one in live.server.queue()], live.decisions()) == ([item], [])


def test_an_automatic_action_that_is_not_sent_goes_back_to_the_queue(live, monkeypatch):
    live.connect(automatic=["spoiler"])
    with stalled(monkeypatch):
        item = live.say("ann", "parsnip")["item"]
        live.say("ann", "thanks for the sword", badges="moderator/1")
    assert (live.states(item), live.decisions()) == (["protected"], [])


def test_an_automatic_action_that_fails_goes_back_to_the_queue(live):
    live.connect(automatic=["spoiler"]).twitch.channels[CHANNEL].moderators.remove("modfox")
    (action,) = live.actions(live.say("ann", "parsnip")["item"])
    assert (action["state"], "not a moderator" in action["note"]) == ("failed", True)
    assert (len(live.server.queue()), live.decisions()) == (1, [])


def test_a_spike_stops_it_across_a_restart_until_a_moderator_goes_on(database, quick_twitch, hurried):
    quick_twitch.log_in()
    with serving.running() as server, server.events() as events:
        live = Live(server, quick_twitch).connect(automatic=["spoiler"], spike=3)
        live.make_regular("regular")
        live.say_all([(f"raider{n}", "parsnip") for n in range(8)] + [("regular", "parsnip")])
        assert next(event for event in events if event["type"] == "alarm")["channel"] == CHANNEL
        assert live.settle() == [("timeout", f"raider{n}", 600) for n in range(3)]
        until(lambda: "comity_alarms 1.0" in server.http.get("/metrics").text)
    with Store() as store:
        revoke_key(store, "admin", "test")

    with serving.running() as server:
        live = Live(server, quick_twitch)
        until(lambda: live.status()["gaps"])
        deleted = live.say("raider8", "turnip")
        held = live.call("GET", f"/live/{CHANNEL}/held")
        proposed = [(one["kind"], one["spared"]) for one in held["targets"]]
        assert proposed == [("timeout", None)] * 5 + [("timeout", "regular"), ("delete", None)]
        live.say("unseen", "turnip")
        assert len(live.settle()) == 3

        assert live.call("POST", f"/live/{CHANNEL}/held", {"upto": held["upto"]}) == {"accounts": 6}
        approved = [("delete", deleted["id"]), *(("timeout", f"raider{n}", 600) for n in range(3, 8))]
        assert sorted(live.settle()[3:]) == approved
        assert {item["message"]["author"] for item in server.queue()} == {"regular", "unseen"}
        live.call("DELETE", f"/live/{CHANNEL}/alarm")
        live.say("later", "parsnip again")
        assert live.settle()[9:] == [("timeout", "later", 600)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        RULES,
        rules_file("twitch"),
        "\ufeff[norms.threat]\r\naction = 'ban'  # for now\r\n",
        "[norms.harassment]\nenabled = true",
    ],
    ids=range(5),
)
def test_an_action_is_set_in_rules_as_people_write_them(text, tmp_path):
    edited = with_action(text, "threat", Action("timeout", 600))
    (tmp_path / "rules.toml").write_text(edited, encoding="utf-8")
    assert Moderator(tmp_path / "rules.toml").rules.norms["threat"].action == ("timeout", 600)
    assert edited.count("\n#") == text.count("\n#")


def test_rules_that_cannot_be_edited_safely_are_left_alone():
    with pytest.raises(InputError, match="Rules page"):
        with_action("norms = { threat = { threshold = 0.9 } }", "threat", Action("ban"))
