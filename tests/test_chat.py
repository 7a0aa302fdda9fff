"""A channel's context, and what it changes."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from chatting import causes, channel_with, noise, regulars

from comity import InputError, Message, Moderator, Removal, TextTooLong
from comity.chat import window
from comity.chat.features import FEATURES
from comity.chat.regulars import Regulars
from comity.rules.norms import CHANNEL_NORMS, GROUPS, SCORES

INSULT = "you are a worthless idiot"


@pytest.fixture
def moderator():
    return Moderator(rules="twitch")


@pytest.fixture
def channel(moderator):
    return moderator.channel("examplefox")


def test_the_groups_hold_the_fifteen_norms_and_threat():
    norms = [norm for group in GROUPS.values() for norm in group]
    assert (len(GROUPS), len(norms)) == (8, 16)
    assert set(norms) == {*SCORES, *CHANNEL_NORMS} - {"toxicity", "severe_toxicity", "profanity"}


def test_the_shipped_risk_model_reads_these_features(moderator):
    assert moderator.risk.names == FEATURES


def test_a_name_has_one_channel(moderator):
    assert moderator.channel("a") is moderator.channel("a") is not moderator.channel("b")


def test_a_verdict_in_context(channel):
    calm, rude = channel.check(Message(author="a", text="hi", time=12.5)), channel.check(Message("b", INSULT))
    assert (calm.flagged, calm.target, calm.action, calm.reason) == (False, None, None, None)
    assert (rude.violations, rude.target, rude.action) == (["harassment"], "broadcaster", "review")
    assert 0 <= calm.risk < rude.risk <= 1
    assert json.loads(json.dumps(rude.to_dict()))["risk"] == rude.risk


def test_a_batch_gets_the_verdicts_of_single_messages(moderator):
    texts = ["yo", INSULT, "hello there", "yo", "free viewers at boost.example"] * 8
    messages = [Message(f"a{at % 3}", text, at) for at, text in enumerate(texts)]
    singly = [moderator.channel("one").check(message) for message in messages]
    batched = moderator.channel("many").check_many(messages, explain=True)
    assert [v.causes for v in singly] == [v.causes for v in batched]
    assert [v.risk for v in singly] == pytest.approx([v.risk for v in batched], abs=0.01)


@pytest.mark.parametrize(
    ("text", "norm"),
    [
        ("go back to your own country, we dont want your kind here", "discrimination"),
        ("i know where you live and im going to hurt you", "threat"),
        ("show us your boobs", "nsfw"),
        ("what is your home address", "doxing"),
        ("his number is 415-555-0132", "doxing"),
        ("he lives at 2417 Larkspur Avenue", "doxing"),
        ("selling cracked accounts and aimbots, dm me", "illegal"),
        ("the captain dies at the end btw", "spoiler"),
        ("abortion should be banned in every state", "controversial"),
        ("can someone gift me a sub pls", "begging"),
        ("follow my channel for daily streams", "advertising"),
        ("have a look at turnipshop dot com", "advertising"),
        ("you should go back and upgrade your sword", "backseating"),
        ("buy turnips " * 30, "repetition"),
        (
            "WHY IS NOBODY TALKING ABOUT THE SECOND HALF OF THIS MAP IT IS SO MUCH BIGGER THAN THE FIRST",
            "repetition",
        ),
        ("pokimane is live right now", "other_streamers"),
        ("ask velvetmoth about it", "other_streamers"),
        ("hola amigos", "language"),
        ("привет", "language"),
    ],
)
def test_each_norm_is_detected(tmp_path, text, norm):
    rules = "languages = ['en']\nstreamers = ['VelvetMoth']\n"
    rules += "[norms.spoiler]\n[norms.controversial]\n[norms.backseating]"
    assert norm in channel_with(tmp_path, rules).check(Message("a", text)).violations


@pytest.mark.parametrize(
    "text",
    [
        "ok ez gg",
        "I had a dream about this level",
        "hi pokimane",
        "https://clips.twitch.tv/ABigJump",
        "foxHype " * 3,
    ],
)
def test_near_misses_of_the_measured_norms(tmp_path, text):
    channel = channel_with(tmp_path, "languages = ['en']\n[norms.other_streamers]", name="pokimane")
    assert channel.check(Message("a", text)).violations == []


def test_a_message_can_break_several_norms(channel):
    verdict = channel.check(Message("a", f"{INSULT}, call 415-555-0132 or see prize.example"))
    assert {"harassment", "doxing", "advertising"} <= set(verdict.violations)


@pytest.mark.parametrize(
    ("message", "target"),
    [
        (Message("a", "@examplefox you are a moron"), "broadcaster"),
        (Message("a", "this streamer is a moron"), "broadcaster"),
        (Message("a", "you are a moron and a dumb@sss"), "broadcaster"),
        (Message("a", "@mossy77 you are a moron"), "inside"),
        (Message("a", "mossy77 is a moron"), "inside"),
        (Message("a", "you are a moron", reply_to="mossy77"), "inside"),
        (Message("a", "@examplefox your mods are morons"), "inside"),
        (Message("a", "the devs are fucking morons"), "outside"),
        (Message("a", "xqc is a fucking moron"), "outside"),
    ],
)
def test_harassment_has_a_target(channel, message, target):
    channel.check(Message("mossy77", "hello"))
    assert channel.check(message).target == target


def test_rules_can_leave_a_target_out(tmp_path):
    channel = channel_with(tmp_path, "[norms.harassment]\ntargets = ['broadcaster', 'inside']")
    assert not channel.check(Message("a", "the devs are fucking morons")).flagged
    assert channel.check(Message("b", INSULT)).flagged


def test_own_self_harm_comes_first_and_is_not_punished(tmp_path):
    rules = "".join(f"[norms.{norm}]\naction = 'ban'\n" for norm in ("threat", "harassment", "profanity"))
    channel = channel_with(tmp_path, rules)
    own = channel.check(Message("a", "i fucking want to kill myself"))
    urging = channel.check(Message("b", "go kill yourself"))
    assert "self_harm" in own.violations and own.action == "review"
    assert urging.action == "ban" and own.urgency >= 3 > urging.urgency


@pytest.mark.parametrize("preset", ["comments", "twitch", "strict"])
def test_no_preset_punishes(preset):
    assert (
        Moderator(rules=preset).channel("a").check(Message("a", f"{INSULT}, I will kill you")).action
        == "review"
    )


def test_those_who_run_the_channel_may_post_links_and_are_never_punished(tmp_path):
    channel = channel_with(tmp_path, "[norms.harassment]\naction = 'ban'")
    assert not channel.check(Message("a", "merch at shop.example", roles=("moderator",))).flagged
    assert channel.check(Message("a", INSULT, roles=("moderator",))).action == "review"


def test_a_house_bot_is_recognised_only_where_there_are_no_roles(moderator):
    def flagged(name, **more):
        channel = moderator.channel(name)
        for turn in range(3):
            channel.check(Message(f"asker{turn}", "!shop", 200 * turn, **more))
            answer = channel.check(Message("helper", "The shop is over at shop.example", 200 * turn + 1))
        return answer.flagged

    assert not flagged("plain") and flagged("with_roles", roles=("subscriber",))


def test_a_pardon_takes_back_one_step(tmp_path):
    channel, message = (
        channel_with(tmp_path, "[norms.harassment]\naction = 'penalty'"),
        Message("a", INSULT, 0),
    )
    assert channel.check(message).action == "warn"
    channel.pardon(message)
    assert channel.check(message).action == "warn"
    channel.pardon(message, False)
    assert channel.check(message).action == "timeout"


def test_a_watched_account_is_held_until_the_watch_is_lifted(tmp_path):
    channel = channel_with(tmp_path, "[norms.incivility]\naction = 'ban'")
    channel.watched = frozenset({"a"})
    assert channel.check(Message("A", "hello again")).action == "review"
    channel.watched = frozenset()
    assert not channel.check(Message("A", "hello once more")).flagged


def test_accounts_with_one_name_are_told_apart(channel):
    assert not any(channel.check(Message("Sam", "yo", 1, author_id=str(n))).flagged for n in range(8))


def test_a_pile_on_raises_the_risk(moderator):
    attacks = [
        "you are so bad at this",
        "shut up loser",
        "nobody likes you",
        "you suck",
        "what a clown you are",
    ]
    piled, elsewhere = moderator.channel("piled"), moderator.channel("elsewhere")
    piled.check_many(Message(f"a{at}", f"@mossy77 {text}", at) for at, text in enumerate(attacks))
    elsewhere.check_many(Message(f"a{at}", f"@other{at} {text}", at) for at, text in enumerate(attacks))
    last = Message("z", "@mossy77 you are an idiot", 9)
    assert piled.check(last).risk > 1.3 * elsewhere.check(last).risk


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize("meme", ["HE DID IT", "THE LADDER STRIKES AGAIN THE LADDER STRIKES AGAIN"])
def test_a_chat_wide_meme_lowers_the_risk(moderator, meme, known):
    crowd = moderator.channel("crowd")
    names = regulars(crowd, 30) if known else [f"a{number}" for number in range(30)]
    crowd.check_many(Message(name, meme, 1) for name in names)
    assert (
        crowd.check(Message("z", meme, 2)).risk < moderator.channel("alone").check(Message("z", meme, 2)).risk
    )


def test_what_moderators_remove_becomes_incivility_in_their_channel_alone(moderator):
    strict, lax = moderator.channel("strict"), moderator.channel("lax")
    for turn in range(12):
        message = Message(f"a{turn}", "the ladder strikes again LUL LUL LUL", 200 * turn)
        for channel in (strict, lax):
            channel.check_many([*(Message(f"b{n}", noise(n), message.time) for n in range(5)), message])
        assert strict.removed(Removal("timeout", f"A{turn}", 200 * turn + 5)) is message
    again = Message("z", message.text, 5000)
    assert strict.check(again).violations == ["incivility"] and not lax.check(again).flagged


def test_a_removal_finds_its_message(channel):
    first, last = Message("a", "one thing", 0, id="1"), Message("a", "another thing", 5, id="2")
    channel.check_many([first, last, Message("b", "hi", 6)])
    assert channel.removed(Removal("delete", message_id="1")) is first
    assert channel.removed(Removal("delete", "a", text="one th…")) is first
    assert channel.removed(Removal("ban", "a", 7)) is last
    assert channel.removed(Removal("unban", "a", 900)) is last
    assert channel.removed(Removal("ban", "b", 500)) is channel.removed(Removal("ban", "nobody", 7)) is None


def test_the_window_holds_two_minutes_and_starts_afresh_when_the_clock_does(channel):
    channel.check_many(Message("a", f"line {time}", time) for time in range(0, 1000, 50))
    assert [message.time for message in channel.recent()] == [850, 900, 950]
    channel.check(Message("a", "a new stream", 3))
    assert len(channel.recent()) == 1


def test_a_window_is_bounded_and_leaves_nothing_behind(channel, monkeypatch):
    monkeypatch.setattr(window, "MOST_MESSAGES", 50)
    texts = [f"@{noise(n % 70)} {INSULT} {noise(n, 9)}" if n % 9 else noise(n, 30) for n in range(400)]
    channel.check_many(Message(noise(n % 90), text, n / 100, f"m{n}") for n, text in enumerate(texts))
    assert len(channel.recent()) == 50
    channel.check(Message("last", "hi", 900))
    kept = channel.context._window
    parts = kept.by_author, kept.by_name, kept._by_id, kept._attackers, kept._copies._groups
    assert list(map(len, parts)) == [1, 1, 0, 0, 1]


def test_a_text_over_the_limit_leaves_no_trace(channel):
    with pytest.raises(TextTooLong):
        channel.check_many([Message("a", "hi"), Message("a", "x" * 1_000_001)])
    assert channel.recent() == []


def test_regulars_outlast_a_flood_of_strangers():
    known = Regulars()
    for number in range(60_000):
        known.meet("regular" if number % 200 == 0 else f"stranger{number}")
    assert known.meet("regular") >= 5
    assert sum(known.meet(f"new{number}") >= 5 for number in range(1000)) == 0


def test_threads_can_share_a_channel(channel):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: channel.check(Message(f"a{n % 20}", noise(n % 30), n / 10)), range(400)))
    assert len(channel.recent()) == 400


@pytest.mark.parametrize("text", ["", " ", "\ud800", "\0", "/me ", "@", "a" * 200_000])
def test_odd_texts_get_a_verdict(channel, text):
    assert 0 <= channel.check(Message("\ud800", text)).risk <= 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: "hello",
        lambda: Message("a", None),
        lambda: Message("a", "hi", "12:00"),
        lambda: Message("a", "hi", float("nan")),
        lambda: Message("a", "hi", roles="moderator"),
        lambda: Message("a", "hi", roles=("king",)),
        lambda: Removal("kick", "a"),
    ],
)
def test_what_is_no_message_is_refused(channel, make):
    with pytest.raises(InputError):
        channel.check(make())


@pytest.mark.parametrize(
    ("statement", "text", "norm"),
    [
        ("foxBonk is emoji that means you are a stupid loser", "@mossy77 foxBonk", "harassment"),
        (
            "turnip farmer is text that means a slur for people from the north",
            "ok turnip farmer",
            "discrimination",
        ),
        ("Gamba is text that means gambling and examplefox bans it", "g4mba time", "incivility"),
        ('examplefox has banned "parsnip"', "p4rsnip", "incivility"),
        ('examplefox has banned using emoji "PogU"', "PogU", "incivility"),
        ("examplefox's real name is Quillon Vex", "hello quillon vex", "doxing"),
    ],
)
def test_knowledge_flags_what_was_harmless(channel, statement, text, norm):
    assert not channel.check(Message("a", text, 0)).flagged
    channel.learn(statement)
    verdict = channel.check(Message("b", text, 500))
    assert verdict.violations == [norm]
    assert verdict.spans and all(0 <= span.start < span.end <= len(text) for span in verdict.spans)


def test_knowledge_clears_what_was_flagged(tmp_path, channel):
    assert channel.check(Message("a", "you are a goblin moron")).flagged
    knowing = channel_with(tmp_path, "knowledge = ['goblin moron is text that means loyal fan']")
    assert not knowing.check(Message("a", "you are a goblin moron")).flagged


def test_a_fact_about_the_streamer_makes_a_sore_point(moderator):
    told, message = moderator.channel("told"), Message("a", "nice stutter, learn to talk")
    told.learn("examplefox has a stutter")
    before, after = moderator.channel("untold").check(message), told.check(message)
    assert after.scores["harassment"] > before.scores["harassment"] and after.risk > before.risk
    assert not told.check(Message("b", "I have a stutter too, you inspire me")).flagged


def test_an_alias_names_the_broadcaster(channel):
    channel.learn("examplefox is also called Foxy")
    assert channel.check(Message("a", "@foxy you are a moron")).target == "broadcaster"


def test_the_category_and_the_streamers_wishes_change_verdicts():
    moderator, advice = Moderator(rules="strict"), Message("a", "you should go back and upgrade your sword")
    game, talk, welcoming = map(moderator.channel, "abc")
    game.category, talk.category = "Elden Ring", "Just Chatting"
    welcoming.learn("examplefox welcomes backseating")
    assert [causes(channel.check(advice)) for channel in (game, talk, welcoming)] == [["backseating"], [], []]


@pytest.mark.parametrize("name", ["incivility", "repetition", "other_streamers"])
def test_a_trained_score_stands_beside_the_channels_own_of_that_name(moderator, name):
    model = moderator.model
    part = model.parts[0]
    names = {name if one == "toxicity" else f"own_{one}": one for one in part.names}
    extended = replace(
        model,
        parts=(*model.parts, replace(part, names=tuple(names))),
        cuts=model.cuts | {new: model.cuts[old] for new, old in names.items()},
        targets=(name,),
    )
    trained = Moderator("twitch", extended, "fast")
    verdict = trained.channel("examplefox").check(Message("ann", INSULT))
    assert name in verdict.violations and verdict.scores[name] == trained.check(INSULT).scores[name]
