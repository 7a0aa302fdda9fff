"""Terms that a community's moderators keep removing are proposed to them."""

import pytest
from chatting import noise
from serving import until
from teaching import CHANNEL, SMALL_TALK, USES, post, rule

from comity.review import decisions, terms
from comity.review.desk import Desk
from comity.review.erasure import erase_person
from comity.review.learning.loop import Loop
from comity.store.database import Store

VARIANTS = (
    "get snorkled", "GET SNORKLED LOL", "haha get sn0rkled", "get snorkleddddd", "@mossy77 get snorkled kid",
    "you just got snorkled", "s n o r k l e d again", "another one snorkled, love to see it",
)  # fmt: skip


@pytest.fixture
def desk():
    with Store() as store:
        desk = Desk(store)
        post(desk, SMALL_TALK)
        yield desk


def uses(word):
    return [use.replace("{}", word) for use in USES]


def proposed(desk, channel=CHANNEL):
    Loop(desk).round(channel)
    return {term["term"]: term["examples"] for term in terms.list_terms(desk, channel, "proposed")}


def test_a_coined_insult_is_proposed_accepted_and_then_caught_in_disguise(database, server):
    said = [*SMALL_TALK[:60], *VARIANTS, "get snorkled nerd", *SMALL_TALK[60:]]
    server.post([{"author": f"viewer_{n}", "text": text, "id": str(n)} for n, text in enumerate(said)])
    for number in range(60, 68):
        item = server.call("POST", "/queue", {"channel": CHANNEL, "message_id": str(number)})
        server.decide(item["id"], "remove")

    def with_all_evidence():
        return [term for term in server.call("GET", "/terms", state="proposed") if len(term["examples"]) == 8]

    (term,) = until(with_all_evidence, 60)
    assert (term["term"], term["channel"]) == ("snorkled", CHANNEL)
    assert [example["text"] for example in term["examples"]] == list(VARIANTS)
    assert server.call("GET", "/terms/matches", term="snorkled", channel=CHANNEL)["total"] == 9
    assert "harassment" not in server.say("so snorkled today", "waiting")["verdict"]["violations"]

    server.call("PUT", "/terms", {"term": "snorkled", "channel": CHANNEL})
    verdict = server.say("ooh, you got $n0rkl3d", "late")["verdict"]
    assert (verdict["reason"], verdict["spans"][-1]["term"]) == ("new_term", "snorkled")
    assert not server.say("ooh, you got $n0rkl3d", "late", "another")["verdict"]["flagged"]


@pytest.mark.parametrize("word", ["glorbo", "vrelk", "dunkleton", "zazzwit", "turnip"])
def test_only_the_word_that_the_removals_share_is_proposed(desk, word):
    rule(desk, uses(word), "remove")
    assert list(proposed(desk)) == [word]
    assert proposed(desk, "another") == {}


def test_the_words_around_several_insults_are_not_proposed(desk):
    words = ["glorbo", "vrelk", "dunkleton", "zazzwit", "plimbak", "krundo"]
    rule(desk, [use for word in words for use in uses(word)], "remove")
    assert sorted(proposed(desk)) == sorted(words)


@pytest.mark.parametrize("word", ["lesbian", "lesbain", "muslims", "mossy77", "examplefox"])
def test_names_of_people_and_groups_are_never_proposed(desk, word):
    rule(desk, uses(word), "remove")
    assert proposed(desk) == {}


@pytest.mark.parametrize(
    "how", [{"author": "one_troll"}, {"source": "bot"}, {"source": "automatic"}, {"norms": ["advertising"]}]
)
def test_some_removals_are_no_evidence(desk, how):
    rule(desk, uses("glorbo"), "remove", **how)
    assert proposed(desk) == {}


def test_a_raid_of_copies_proposes_nothing(desk):
    rule(desk, [f"you idiots are all glorbo and so is this stream {noise(n)}" for n in range(30)], "remove")
    assert proposed(desk) == {}


def test_a_word_that_the_chat_uses_freely_is_not_proposed(desk):
    post(desk, [f"{text} glorbo" for text in SMALL_TALK])
    rule(desk, uses("glorbo"), "remove")
    assert proposed(desk) == {}


@pytest.mark.parametrize(("state", "channel"), [("blocked", CHANNEL), ("allowed", CHANNEL), ("blocked", "")])
def test_a_settled_term_never_returns(desk, state, channel):
    terms.set_term(desk, channel, "glorbo", state, "mod_one")
    rule(desk, uses("glorbo") + uses("mega glorbo"), "remove")
    assert not any("glorbo" in term for term in proposed(desk))


def test_a_proposal_goes_when_its_evidence_is_undone(database, desk):
    made = rule(desk, uses("glorbo"), "remove")
    assert len(proposed(desk)["glorbo"]) == 8
    decisions.undo(desk, made[0]["id"], "mod_one")
    assert len(proposed(desk)["glorbo"]) == 7
    for decision in made[1:]:
        decisions.undo(desk, decision["id"], "mod_one")
    assert proposed(desk) == {}


def test_a_proposal_goes_when_its_authors_are_erased(desk):
    for author, said in zip(("ann", "bo", "cy"), (USES[:3], USES[3:6], USES[6:]), strict=True):
        rule(desk, [use.replace("{}", "glorbo") for use in said], "remove", author=author)
    assert "glorbo" in proposed(desk)
    erase_person(desk.store, "cy", None, "owner")
    assert proposed(desk) == {}


def test_a_proposal_stays_while_the_word_spreads(desk):
    rule(desk, uses("glorbo"), "remove")
    assert "glorbo" in proposed(desk)
    post(desk, [f"{text} glorbo" for text in SMALL_TALK])
    assert "glorbo" in proposed(desk)
