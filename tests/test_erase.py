"""`comity erase`, while a server runs."""

import json
import subprocess
import sys

from chatting import noise
from serving import INSULT, until
from sqlalchemy import select

from comity import Message
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.review.decisions import Decision
from comity.review.desk import Desk
from comity.review.feedback import keep_feedback
from comity.review.intake import Post, take
from comity.store import database as databases
from comity.store.schema import messages, term_examples
from comity.store.upgrades import all_tables


def chat(server, channel="examplefox"):
    return server.call("GET", f"/channels/{channel}/messages")


def everything(server):
    with server.store.read() as connection:
        return str([connection.execute(select(table)).all() for table in all_tables().sorted_tables]).lower()


def test_a_person_goes_from_items_context_watches_and_evidence(database, server, comity):
    server.say("my quokka is called biscuit", "Mossy77")
    theirs = server.say(INSULT, "Mossy77")["item"]
    others = server.say("you absolute moron", "b")["item"]
    server.decide(theirs, "ban")
    server.call("POST", "/channels/examplefox/watches", {"account": "mossy77", "author": "Mossy77"})
    term = server.call("PUT", "/terms", {"term": "turnip"})["id"]
    with server.store.write() as connection:
        first = connection.scalar(select(messages.c.id).order_by(messages.c.id))
        connection.execute(term_examples.insert().values(term_id=term, message_id=first))

    result = comity("erase", "@MOSSY77")
    assert "Erased 2 messages, 1 item, 1 term example and 1 watched account." in result.out
    assert not [word for word in ("mossy", "quokka", "worthless") if word in everything(server)]
    assert server.call("GET", f"/queue/{others}")["context"]["before"] == []
    assert server.call("GET", "/terms")[0]["examples"] == []
    assert server.call("GET", "/audit")[0]["detail"]["messages"] == 2
    assert "There is nothing of mossy77" in comity("erase", "mossy77").out
    until(lambda: not server.desk.communities.channel("examplefox").watched)


def test_a_wave_loses_one_message_and_stays(database, server, comity):
    text = "grow your channel at boost.example {}"
    server.post([{"author": f"new_{n}", "text": text.format(noise(n))} for n in range(8)])
    (wave,) = server.queue()
    assert "1 message, 0 items" in comity("erase", wave["message"]["author"]).out
    assert [(item["id"], item["size"]) for item in server.queue()] == [(wave["id"], 7)]


def test_their_name_is_blanked_where_others_address_them(database, server, comity):
    rules = "preset = 'twitch'\nstreamers = ['mossy_fern']\n[norms.other_streamers]"
    server.call("PUT", "/rules", {"text": rules})
    server.say("hello", "Mossy_Fern")
    before = server.say(f"@MOSSY_FERN {INSULT}", "a")["verdict"]
    server.say("mossy_fern is right", "b", reply_to="mossy_fern")
    server.say("@mossy_ferny and me@mossy_fern.example are others", "c")
    server.call("PUT", "/rules", {"text": None})
    assert "mossy_fern" in json.dumps(before["spans"]) and "mossy fern" in json.dumps(before["causes"])

    assert "Blanked the name in 2 messages by others." in comity("erase", "mossy_fern").out
    mention, reply, other = chat(server)
    assert (mention["text"], reply["text"]) == (f"@██████████ {INSULT}", "██████████ is right")
    assert "mossy" not in json.dumps([mention, reply]).lower() and "█" not in other["text"]
    marked = [mention["text"][span["start"] : span["end"]] for span in mention["verdict"]["spans"]]
    assert "idiot" in marked and len(marked) == len(before["spans"])


def test_an_account_goes_under_every_name_that_it_had(database, server, comity):
    server.say("one", "Ülker", author_id="UCx1")
    server.say("two", "renamed", author_id="UCx1")
    server.say("bye @renamed", "b")
    assert "Erased 2 messages" in comity("erase", "üLKER").out
    assert [message["text"] for message in chat(server)] == ["bye @███████"]


def test_a_name_that_two_accounts_share_is_refused(database, server, comity):
    server.say("one", "Sam", author_id="UCx1")
    server.say("two", "Sam", author_id="UCx2")
    refused = comity("erase", "sam")
    assert refused.code == 1 and "UCx1 (in examplefox), UCx2 (in examplefox)" in refused.err
    comity("erase", "ucx1")
    assert [message["text"] for message in chat(server)] == ["two"]


def test_someone_with_the_same_id_on_another_site_is_not_erased(database, server, comity):
    server.say("one", "sam", "news", author_id="42")
    server.say("two", "kim", "sport", author_id="42")
    refused = comity("erase", "sam")
    assert refused.code == 1 and "In sport, their id 42 is that of kim" in refused.err
    assert comity("erase", "sam", "--channel", "news").code == 0
    assert (len(chat(server, "news")), len(chat(server, "sport"))) == (0, 1)


def test_one_channel_alone(database, server, comity):
    for channel in ("examplefox", "another"):
        server.say("hello", "sam", channel)
        server.say("hi @sam", "b", channel)
    comity("erase", "sam", "--channel", "ExampleFox")
    assert [len(chat(server)), chat(server, "another")[1]["text"]] == [1, "hi @sam"]


def test_one_comment_given_as_feedback(database, server, comity):
    for site, comment in (("news", "7"), ("news", "8"), ("sport", "7")):
        keep_feedback(server.desk, site, f"comment {comment}", comment, Decision("remove", "k", "feedback"))
    assert comity("erase", " ").code == 1
    assert "message.id" in comity("erase", "--comment", "1").out
    assert "'news', 'sport'" in comity("erase", "--comment", "7").err
    assert "1 message, 1 item" in comity("erase", "--comment", "feedback:7", "--channel", "news").out
    left = {(item["channel"], item["message"]["text"]) for item in server.queue(state="decided")}
    assert left == {("news", "comment 8"), ("sport", "comment 7")}


def test_examples_leave_the_users_lexicon(server, comity):
    examples = ("a turnip and an idiot, all", "ask @sam, the turnip", "another's turnip")
    storage.change_user(lambda _: Lexicon([Term("turnip", state="proposed", examples=examples)]))
    server.say("he is a turnip and an 1d10t,  all day long", "sam")
    assert "2 term examples" in comity("erase", "sam").out
    assert storage.load_user().get("turnip").examples == ("another's turnip",)


def found_on_disk(home, word):
    """In another process: closing a file here would release this one's locks on it."""
    search = "import sys, pathlib; print(*(p.name for p in pathlib.Path(sys.argv[1]).glob('comity.db*')"
    search += " if sys.argv[2].encode() in p.read_bytes().lower()))"
    return subprocess.check_output([sys.executable, "-c", search, home, word], text=True).split()


def test_no_byte_of_theirs_stays_in_the_sqlite_file_or_its_log(server, comity, home):
    for batch in range(6):
        said = [("mossy77", f"quokka {noise(batch)} {INSULT} " * (1 + 60 * (batch == 3)))]
        said += [(f"v{n}", f"@mossy77 {noise(n + 50 * batch)}") for n in range(30)]
        server.post([{"author": author, "text": text} for author, text in said])
    assert "comity.db-wal" in found_on_disk(home, "quokka")
    assert comity("erase", "mossy77").code == 0
    assert found_on_disk(home, "quokka") == found_on_disk(home, "mossy77") == []
    assert server.say(INSULT)["item"]


def test_a_reader_that_holds_the_log_is_reported(comity, home, monkeypatch):
    monkeypatch.setattr(databases, "WAIT_SECONDS", 0)
    with databases.Store() as store:
        take(Desk(store), [Post("examplefox", Message("sam", "quokka"))])
        with store.read() as connection:
            connection.execute(select(messages)).all()
            result = comity("erase", "sam")
        assert result.code == 1 and "Run this command again" in result.err
        assert comity("erase", "sam").code == 0 and found_on_disk(home, "quokka") == []
