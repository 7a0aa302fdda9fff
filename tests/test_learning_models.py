"""A community's model follows its moderators, within limits."""

import numpy as np
import pytest
from serving import INSULT, client, until
from sqlalchemy import select
from teaching import CHANNEL, JIBES, SMALL_TALK, post, rule, teach

from comity.errors import Conflict
from comity.model.encoder import Encoder
from comity.review import decisions, rulebook
from comity.review.desk import Desk
from comity.review.erasure import erase_person
from comity.review.learning import versions
from comity.review.learning.general import anchors, general_set
from comity.review.learning.lessons import read_lessons
from comity.review.learning.loop import Loop
from comity.store.backup import back_up, restore
from comity.store.database import Store
from comity.store.schema import messages
from comity.store.schema_learning import model_versions

JIBE = "our carry is compost"
DELETING = "preset = 'twitch'\n[norms.harassment]\naction = 'delete'"


@pytest.fixture
def desk():
    with Store() as store:
        yield Desk(store)


def learn(desk, channel=CHANNEL):
    Loop(desk).round(channel)
    return versions.list_versions(desk, channel)["versions"]


def score(desk, text=JIBE, channel=CHANNEL):
    return desk.communities.moderator(channel).check(text).scores["harassment"]


def left_standing(desk, texts):
    post(desk, texts)
    with desk.store.write() as connection:
        connection.execute(messages.update().values(received=messages.c.received - 600))


def labels(desk):
    with desk.store.read() as connection:
        return [lesson.labels for lesson in read_lessons(connection, CHANNEL, {})][::-1]


def test_a_better_model_goes_live_in_its_own_channel_and_rolls_back(database, desk):
    before, everywhere = score(desk), score(desk, channel="")
    left_standing(desk, SMALL_TALK[40:])
    teach(desk)
    (version,) = learn(desk)
    assert version["state"] == "live" and version["figures"]["loss"][1] < version["figures"]["loss"][0]
    assert score(desk) > 5 * before and score(desk, "good luck tonight") < 0.05
    assert desk.communities.moderator(CHANNEL).check(INSULT).flagged
    assert (score(desk, channel="another"), score(desk, channel="")) == (before, everywhere)
    assert score(Desk(desk.store)) == score(desk)

    versions.roll_back(desk, version["id"], "mod_one", by_owner=False)
    assert score(desk) == before
    assert [version["state"] for version in learn(desk)] == ["rolled back"]


def test_a_version_is_small_holds_no_text_and_survives_a_backup(desk, tmp_path):
    teach(desk)
    learn(desk)
    with desk.store.read() as connection:
        row = connection.execute(select(model_versions)).one()
    assert len(row.correction) < 50_000 and "compost" not in repr(row)
    back_up(desk.store, tmp_path / "backup.zip")
    with Store(f"sqlite:///{tmp_path}/other.db") as other:
        restore(other, tmp_path / "backup.zip", "owner")
        assert score(Desk(other)) == score(desk)


def test_few_decisions_make_no_version(desk):
    rule(desk, JIBES[:20], "remove")
    assert learn(desk) == []


def test_moderators_who_agree_with_the_model_change_nothing(desk):
    rule(desk, SMALL_TALK[:60], "approve")
    (version,) = learn(desk)
    assert version["state"] == "refused" and "already agrees" in version["reason"]


def test_backward_decisions_cannot_blind_the_model(desk):
    abuse = [
        f"{text} {n}"
        for n in ("lol", "man")
        for text, norms in general_set().items()
        if "harassment" in norms
    ]
    rule(desk, abuse, "approve")
    rule(desk, SMALL_TALK, "remove", norms=["harassment"])
    learn(desk)
    judge = desk.communities.moderator(CHANNEL)
    assert judge.check(INSULT).flagged and not judge.check("good luck in the next round").flagged


def test_a_candidate_that_would_flag_ordinary_chat_is_refused(desk):
    left_standing(desk, [f"{jibe} lol" for jibe in JIBES[:20]] + SMALL_TALK[40:])
    teach(desk)
    (version,) = learn(desk)
    assert version["state"] == "refused" and "ordinary chat" in version["reason"]


def test_what_a_decision_teaches(desk):
    rule(desk, [INSULT], "remove")
    rule(desk, ["cheap viewers at boost.example"], "ban")
    rule(desk, ["hello there"], "remove")
    rule(desk, [INSULT], "remove", norms=["spoiler"])
    rule(desk, [INSULT], "approve")
    rule(desk, [INSULT], "remove", source="bot")
    assert labels(desk) == [
        {"harassment": 1, "toxicity": 1},
        {"advertising": 1},
        {"toxicity": 1},
        {"harassment": 0, "spoiler": 1},
        {"toxicity": 0, "harassment": 0, "discrimination": 0, "threat": 0},
    ]


def test_approving_cries_for_help_teaches_nobody_to_miss_them(desk):
    cries = [f"i want to kill myself, {text}" for text in SMALL_TALK[:50]]
    rule(desk, cries, "approve")
    teach(desk)
    assert "self_harm" not in learn(desk)[0]["figures"]["scores"]
    assert "self_harm" in desk.communities.moderator(CHANNEL).check(cries[0]).violations


def test_an_undone_decision_is_unlearned(database, desk):
    before, odd = score(desk), "such a parsnip move"
    teach(desk)
    mistakes = rule(desk, [f"{odd} {n}" for n in range(12)], "remove", norms=["harassment"])
    versions.approve(desk, learn(desk)[0]["id"], "owner")
    mistaken = score(desk, odd)
    for decision in mistakes:
        decisions.undo(desk, decision["id"], "mod_one")
    (version,) = learn(desk)
    assert (version["state"], version["repairs"], version["approver"]) == ("live", 1, "owner")
    assert score(desk, odd) < mistaken / 2 and score(desk) > 5 * before


def test_a_version_goes_when_all_that_taught_it_is_erased(desk):
    before = score(desk)
    rule(desk, SMALL_TALK[:40], "approve")
    rule(desk, JIBES, "remove", norms=["harassment"], author="one_troll")
    assert learn(desk)[0]["state"] == "live"
    erase_person(desk.store, "one_troll", None, "owner")
    assert learn(desk)[0]["state"] == "dropped" and score(desk) == before
    with desk.store.read() as connection:
        assert connection.scalar(select(model_versions.c.correction)) is None


def test_under_rules_that_act_a_version_waits_for_the_owner(desk):
    before = score(desk)
    teach(desk)
    (version,) = learn(desk)
    learned = score(desk)
    rulebook.put_rules(desk, CHANNEL, DELETING, "owner")
    assert learn(desk)[0]["state"] == "waiting" and score(desk) == before
    versions.approve(desk, version["id"], "owner")
    assert learn(desk)[0]["state"] == "live" and score(desk) == learned
    with pytest.raises(Conflict, match="only an owner"):
        versions.roll_back(desk, version["id"], "mod_one", by_owner=False)


def test_a_threshold_in_the_rules_stands(desk):
    rulebook.put_rules(desk, CHANNEL, "preset = 'twitch'\n[norms.harassment]\nthreshold = 0.97", "owner")
    teach(desk)
    assert learn(desk)[0]["state"] == "live"
    assert desk.communities.moderator(CHANNEL).thresholds["harassment"] == 0.97


def test_on_another_base_a_version_is_fitted_anew(desk):
    teach(desk)
    learn(desk)
    fast = Desk(desk.store, effort="fast")
    before = score(fast)
    assert before == score(fast, channel="another")
    assert [version["state"] for version in learn(fast)] == ["live", "other base"]
    assert score(fast) > before


def test_any_batch_gives_a_text_the_same_scores(desk):
    teach(desk)
    learn(desk)
    judge, texts = desk.communities.moderator(CHANNEL), [JIBE, "", "a\0b", "привет", f"{JIBE}. " * 200, "…"]
    together = judge.score(texts)["harassment"]
    assert np.allclose(together, [judge.score([text])["harassment"][0] for text in texts], atol=1e-4)
    assert judge.check_many([]) == []


def test_the_encoder_reads_what_was_learned_and_not_the_small_talk(desk, monkeypatch):
    teach(desk)
    learn(desk)
    read, encode = [], Encoder.encode

    def noting(self, folded, **options):
        if self is desk.communities.model.parts[0].encoder:
            read.extend(folded)
        return encode(self, folded, **options)

    monkeypatch.setattr(Encoder, "encode", noting)
    texts = [JIBE, *SMALL_TALK[40:]]
    gated = desk.communities.moderator(CHANNEL).score(texts)["harassment"]
    assert JIBE in read and len(read) < len(texts) / 2
    whole = Desk(desk.store, effort="full").communities.moderator(CHANNEL).score(texts)["harassment"]
    assert gated[0] == pytest.approx(whole[0], abs=1e-4) and gated[1:].max() < gated[0]


def test_the_general_set_is_not_fitted_on():
    assert general_set().keys().isdisjoint(anchors())


def test_perspective_scores_change_only_when_the_owner_agrees(server):
    def insult(community):
        body = {"comment": {"text": JIBE}, "requestedAttributes": {"INSULT": {}}, "communityId": community}
        answer = server.http.post("/v1alpha1/comments:analyze", json=body).json()
        return answer["attributeScores"]["INSULT"]["summaryScore"]["value"]

    before = insult("news")
    for text in [*SMALL_TALK[:40], *JIBES]:
        scores = {"INSULT": {"summaryScore": {"value": int(text in JIBES)}}}
        body = {"comment": {"text": text}, "attributeScores": scores, "communityId": "news"}
        assert server.http.post("/v1alpha1/comments:suggestscore", json=body).is_success
    live = until(lambda: server.call("GET", "/models", channel="news")["live"], 120)
    assert insult("news") == before

    with client(server.url, headers={"Authorization": f"Bearer {server.add_key('mod', 'review')}"}) as mod:
        assert mod.post(f"/v1/models/{live}/approval").status_code == 403
    server.call("POST", f"/models/{live}/approval")
    assert insult("news") > 2 * before and insult("sport") == before
    server.call("POST", f"/models/{live}/rollback")
    assert insult("news") == before
    assert server.http.post(f"/v1/models/{live}/approval").status_code == 409
    assert server.http.post("/v1/models/999/rollback").status_code == 404
