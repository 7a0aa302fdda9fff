"""Perspective's `comments:suggestscore` is kept as decisions."""

import json

import pytest
from compatible import SUGGEST, send
from serving import INSULT
from sqlalchemy import select

from comity.review.communities import channel_name
from comity.server.limits import Refusal
from comity.server.perspective.feedback import community_name, decision
from comity.server.perspective.shapes import SuggestCommentScoreRequest
from comity.store.schema import decisions, messages


def suggesting(text, **scores):
    given = {name: {"summaryScore": {"value": value}} for name, value in scores.items()}
    return {"comment": {"text": text}, "attributeScores": given}


def coral(text, value, comment):
    return suggesting(text, TOXICITY=value) | {
        "context": {"entries": [{"text": json.dumps({"Coral_comment_id": comment})}]},
        "languages": ["en"],
        "communityId": "Coral:https://news.example/",
        "clientToken": f"comment:{comment}",
    }


def kept(server):
    columns = messages.c.channel, messages.c.text, decisions.c.action, decisions.c.scores
    query = select(*columns).join(decisions, decisions.c.item_id == messages.c.item_id)
    with server.store.read() as connection:
        return [tuple(row) for row in connection.execute(query.order_by(decisions.c.id))]


def test_corals_later_decision_on_a_comment_replaces_its_earlier(database, server):
    answer = send(server, coral(INSULT, 0, "1"), SUGGEST).json()
    assert answer == {"detectedLanguages": ["en"], "requestedLanguages": ["en"], "clientToken": "comment:1"}
    send(server, coral(INSULT, 1, "1"), SUGGEST)
    send(server, coral("fine\0 \ud83d", 0, "2"), SUGGEST)
    site = community_name("Coral:https://news.example/")
    assert site.startswith("coral-https-news.example@")
    assert kept(server) == [
        (site, INSULT, "remove", {"TOXICITY": 1}),
        (site, "fine\ufffd \ufffd", "approve", {"TOXICITY": 0}),
    ]
    assert server.queue() == []


def test_the_widgets_comments_share_a_token_and_belong_to_the_key(server):
    key = server.add_key("blog", "score")
    for text in (INSULT, "спасибо за стрим"):
        scores = {"TOXICITY": {"summaryScore": {"value": 1}}}
        send(
            server, {"comment": {"text": text}, "attribute_scores": scores, "client_token": "7"}, SUGGEST, key
        )
    assert [row[:2] for row in kept(server)] == [("blog", INSULT), ("blog", "спасибо за стрим")]


def test_a_refused_suggestion_stores_nothing(server):
    for body in (suggesting("hi"), suggesting("hi", TOXICITY=2), suggesting("", TOXICITY=1)):
        assert send(server, body, SUGGEST).json()["error"]["status"] == "INVALID_ARGUMENT"
    assert kept(server) == []


@pytest.mark.parametrize(
    ("scores", "action"),
    [
        ({"TOXICITY": 0.4}, "approve"),
        ({"TOXICITY": 0, "THREAT_EXPERIMENTAL": 0.5}, "remove"),
        ({"ATTACK_ON_AUTHOR": 1}, "remove"),
        ({"PROFANITY": 1}, "remove"),
        ({"OBSCENE": 1, "TOXICITY": 0}, "approve"),
        ({"RESPECT_EXPERIMENTAL": 1, "TOXICITY": 0}, "approve"),
    ],
)
def test_which_attributes_decide(scores, action):
    found = decision(SuggestCommentScoreRequest.of(suggesting("hi", **scores)), "site")
    assert (found.action, found.scores, found.source) == (action, scores, "feedback")


def test_spans_stand_in_for_a_summary():
    spans = [{"begin": 0, "end": 1, "score": {}}, {"begin": 1, "end": 2, "score": {"value": 1}}]
    body = {"comment": {"text": "hi"}, "attributeScores": {"INSULT": {"spanScores": spans}}}
    assert decision(SuggestCommentScoreRequest.of(body), "site").action == "remove"


@pytest.mark.parametrize("given", [{"FLIRTATION": {"summaryScore": {"value": 1}}}, {"TOXICITY": {}}])
def test_a_suggestion_that_decides_nothing_is_refused_by_name(given):
    asked = SuggestCommentScoreRequest.of({"comment": {"text": "hi"}, "attributeScores": given})
    with pytest.raises(Refusal, match=next(iter(given))):
        decision(asked, "site")


def test_each_label_has_a_channel_of_its_own():
    labels = [
        "forum",
        "Forum",
        "my site",
        "my-site",
        "my/site",
        "форум",
        "блог",
        "a" * 200,
        "a" * 201,
        "-",
        "a\n",
    ]
    labels.append(community_name("Forum"))
    names = [community_name(label) for label in labels]
    assert names[0] == "forum"
    assert len(set(names)) == len(labels)
    assert [channel_name(name) for name in names] == names
