"""The console's queue, used in a browser as a moderator uses it."""

import re

import pytest
from browsing import PHONE
from chatting import noise
from playwright.sync_api import expect
from serving import INSULT, running, until

from comity.store.keys import revoke_key

CRISIS = "i want to kill myself"
ADVERT = "merch at shop.example"


def insults(server, count):
    """Unlike enough to be no wave."""
    texts = (f"{noise(n)} {noise(n + 100)} {noise(n + 200)} turnip {noise(n + 300)}" for n in range(count))
    server.call("PUT", "/terms", {"term": "turnip"})
    server.post([{"author": f"viewer_{n}", "text": text} for n, text in enumerate(texts)])


def wave(server, numbers):
    frame = "grow your channel at boost.example {}"
    server.post([{"author": f"new_{n}", "text": frame.format(noise(n))} for n in numbers])


def rows(page):
    return page.get_by_role("listbox").get_by_role("option")


def detail(page):
    return page.get_by_role("article", name="Item")


def ready(page, text):
    """Wait until an item is shown and takes actions."""
    expect(detail(page)).to_contain_text(text)
    expect(page.get_by_role("button", name="Remove", exact=True)).to_be_enabled()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def rulings(server):
    decided = server.queue(state="decided")
    return {
        item["message"]["author"]: (item["decision"]["action"], item["decision"]["seconds"])
        for item in decided
    }


def test_an_item_shows_why_it_is_there(server, visit):
    server.say("good evening", "mossy77")
    server.say("hello from me")
    server.say("😀😀 @mossy77 you worthless 1d10t")
    item = detail(visit(server))
    expect(item.locator("blockquote mark").last).to_have_text(re.compile("^(worthless )?1d10t$"))
    expect(item).to_contain_text(re.compile("1d10t → (worthless )?idiot"))
    expect(item).to_contain_text("someone in the broadcast")
    expect(item.get_by_role("region", name="Earlier from this author")).to_contain_text("hello from me")
    expect(item.get_by_role("region", name="The chat around it")).to_contain_text("good evening")


def test_a_term_is_highlighted_named_and_can_be_changed(server, visit):
    server.call("PUT", "/terms", {"term": "turnip"})
    server.say("what a turnip")
    page = visit(server)
    expect(detail(page).locator("blockquote mark").last).to_have_text("turnip")
    detail(page).locator(".row", has_text="the term turnip").get_by_role("link", name="Change").click()
    expect(page.get_by_label("Word or phrase")).to_have_value("turnip")
    page.get_by_label("State").select_option("allowed")
    page.get_by_role("button", name="Save term").click()
    expect(page.get_by_role("row", name="turnip")).to_contain_text("allowed")
    assert not server.say("what a turnip", "mossy77")["verdict"]["flagged"]


def test_twenty_items_are_decided_by_keyboard(server, visit):
    insults(server, 20)
    authors = [item["message"]["author"] for item in server.queue()]
    keys = {("approve", None): "a", ("remove", None): "r", ("warn", None): "w"}
    keys |= {("timeout", 3600): "t 3", ("ban", None): "b Enter"}
    wanted = dict(zip(authors, [*keys] * 4, strict=True))
    page = visit(server)
    expect(rows(page)).to_have_count(20)
    for ruling in wanted.values():
        press(page, *keys[ruling].split())
    expect(page.get_by_text("All clear")).to_be_visible()
    until(lambda: rulings(server) == wanted)


def test_undo_restores_the_item_and_its_strike(server, visit):
    first, second = (server.say(text)["item"] for text in (INSULT, ADVERT))
    page = visit(server)
    ready(page, INSULT)
    press(page, "r")
    until(lambda: server.call("GET", f"/queue/{second}")["strikes"] == 1)
    press(page, "z")
    expect(detail(page).locator("blockquote")).to_have_text(INSULT)
    assert [item["id"] for item in server.queue()] == [first, second]
    assert server.call("GET", f"/queue/{second}")["strikes"] == 0


def test_decided_items_are_searched_and_undone(server, visit):
    for text, author in ((INSULT, "grump_one"), (ADVERT, "promo_one")):
        server.decide(server.say(text, author)["item"], "ban")
    page = visit(server)
    expect(page.get_by_text("All clear")).to_be_visible()
    press(page, "d")
    expect(rows(page)).to_have_count(2)
    press(page, "/", *"WORTH", "Enter")
    expect(rows(page)).to_have_text([re.compile("grump_one.*Banned by admin")])
    press(page, "u")
    assert until(server.queue)[0]["message"]["author"] == "grump_one"


def test_an_item_that_is_relabelled_out_of_the_filter_can_still_be_decided(server, visit):
    server.say(INSULT)
    server.say(ADVERT, "promo_one")
    page = visit(server)
    expect(rows(page)).to_have_count(2)
    page.get_by_label("Norm").select_option("advertising")
    expect(rows(page)).to_have_count(1)
    press(page, "Escape", "l")
    expect(page.get_by_label("advertising")).to_be_focused()
    press(page, "Space", "b", "b", "Space", "Enter")
    expect(page.get_by_text("0 items")).to_be_visible()
    ready(page, "begging")
    press(page, "r")
    assert until(lambda: server.queue(state="decided"))[0]["norms"] == ["begging"]


def test_arrivals_move_nothing_and_someone_in_danger_comes_next(server, visit):
    insults(server, 3)
    page = visit(server)
    expect(rows(page)).to_have_count(3)
    before = [(row.get_attribute("id"), row.bounding_box()) for row in rows(page).all()]
    server.say(CRISIS, "quiet_one")
    expect(page.get_by_role("button", name="Someone needs care")).to_be_visible()
    assert [(row.get_attribute("id"), row.bounding_box()) for row in rows(page).all()[:3]] == before
    expect(rows(page).first).to_have_attribute("aria-selected", "true")
    press(page, "r")
    ready(page, "needs care rather than punishment")
    expect(rows(page).first).to_contain_text("quiet_one")
    press(page, "b")
    expect(page.get_by_role("dialog")).to_contain_text("may need care")
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert server.queue()[0]["message"]["author"] == "quiet_one"


def test_two_moderators_never_act_twice(server, visit):
    server.say(INSULT)
    server.say(ADVERT, "promo_one")
    one, two = (visit(server, name=name, role="moderator") for name in ("mod_one", "mod_two"))
    for page in (one, two):
        ready(page, INSULT)
    press(one, "r")
    expect(detail(two)).to_contain_text("Removed by mod_one")
    press(two, "w", "j")
    ready(two, ADVERT)

    # This time the second has pressed before hearing of the first.
    held = []
    two.route("**/decision", lambda route: held.append(route))
    with two.expect_request("**/decision"):
        press(two, "w")
    press(one, "a")
    until(lambda: not server.queue())
    until(lambda: two.title() and held)[0].continue_()
    expect(two.get_by_role("status")).to_contain_text("mod_one has already decided")
    assert rulings(server) == {"viewer_one": ("remove", None), "promo_one": ("approve", None)}


def test_a_wave_shows_its_targets_before_one_action(server, visit):
    wave(server, range(12))
    page = visit(server)
    ready(page, "wave of 12 messages")
    press(page, "b")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("12 accounts")
    wave(server, [12, 13])
    expect(dialog).to_contain_text("14 accounts")
    dialog.locator(".targets .row", has_text="new_3").get_by_role("button", name="Take out").click()
    expect(dialog).to_contain_text("13 accounts")
    dialog.get_by_role("button", name="Ban").click()
    assert [item["size"] for item in until(lambda: server.queue(state="decided"))] == [13]
    assert [item["message"]["author"] for item in server.queue()] == ["new_3"]


def test_a_missed_message_is_reported_from_the_chat_by_keyboard(server, visit):
    server.say(INSULT)
    page = visit(server)
    ready(page, INSULT)
    server.say("lovely weather", "sly_one")
    server.say("good evening", "mossy77")
    expect(page.get_by_label("Live chat")).to_contain_text("good evening")
    press(page, "c", "r", "ArrowUp", "Enter", "Enter")
    expect(rows(page)).to_contain_text([INSULT, "lovely weather"])
    assert rulings(server) == {}


def test_a_watched_user_is_held_until_the_watch_is_lifted(server, visit):
    server.say("good evening", "sly_one")
    page = visit(server, name="mod_one", role="moderator")
    page.get_by_label("Live chat").get_by_text("good evening").click()
    page.get_by_role("button", name="Watch user").click()
    expect(page.get_by_role("button", name="Watched (1)")).to_be_visible()
    server.say("hello again", "sly_one")
    ready(page, "watched user")
    press(page, "f")
    expect(page.get_by_role("button", name="Watched", exact=True)).to_be_visible()
    assert server.say("and hello once more", "sly_one")["item"] is None


@pytest.mark.parametrize("viewport", [None, PHONE], ids=["wide", "phone"])
def test_messages_and_names_are_inert(server, visit, viewport):
    markup = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
    server.say("\u202e" + "z" + "\u0336\u035b" * 300 + "w" * 3000, "\u202e" + "n" * 199)
    server.say(f"{markup} {INSULT}", markup)
    page = visit(server, **({"viewport": viewport} if viewport else {}))
    for row, text in ((rows(page).first, markup), (rows(page).last, "\ufffdz\u0336\u035b\u0336www")):
        page.keyboard.press("Escape")
        row.click()
        expect(detail(page).locator("blockquote")).to_contain_text(text)
        expect(detail(page).get_by_role("region", name="The chat around it")).to_contain_text(markup)
        assert detail(page).evaluate("item => item.scrollWidth <= item.clientWidth")
    assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert page.locator("main script, main img").count() == 0 and "ran" not in page.title()
    assert "\u202e" not in page.locator("main").text_content()


def test_the_page_holds_a_bounded_part_of_a_flood(server, visit):
    page = visit(server)
    insults(server, 400)
    server.say("that was all", "mossy77")
    expect(page.get_by_label("Live chat")).to_contain_text("that was all")
    expect(page.get_by_text("400 items")).to_be_visible()
    assert rows(page).count() <= 300 and page.get_by_label("Live chat").locator(".line").count() == 100


def test_a_dropped_connection_shows_and_what_was_missed_is_fetched(visit):
    with running() as server:
        item = server.say(INSULT)["item"]
        page = visit(server)
        ready(page, INSULT)
        page.route("**/v1/**", lambda route: route.abort())
        revoke_key(server.store, "admin", "test")
    expect(page.get_by_role("alert")).to_contain_text("connection to the server is lost")
    press(page, "r")
    expect(page.get_by_role("status")).to_contain_text("Nothing was done")
    expect(rows(page)).to_have_count(1)
    with running(port=int(server.url.rpartition(":")[2])) as server:
        server.decide(item, "warn")
        server.say(ADVERT, "promo_one")
        page.unroute_all()
        expect(page.locator(".status")).to_have_text("Live")
        expect(rows(page)).to_contain_text(["Warned by admin", ADVERT])
        expect(page.get_by_label("Live chat")).to_contain_text(ADVERT)


def test_the_queue_follows_the_chosen_channel(server, visit):
    server.say(INSULT)
    server.say(ADVERT, channel="another")
    page = visit(server)
    expect(page).to_have_title("(2) Queue · Comity")
    page.get_by_label("Channel").select_option("another")
    expect(rows(page)).to_have_text([re.compile(ADVERT)])
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Undo my last decision")


def test_on_a_phone_going_back_from_an_item_leads_to_the_list(server, visit):
    server.say(INSULT)
    page = visit(server, viewport=PHONE, is_mobile=True, has_touch=True)
    for _ in range(2):
        rows(page).first.tap()
        expect(rows(page).first).to_be_hidden()
        page.go_back()
        expect(rows(page).first).to_be_visible()


def test_on_a_phone_the_norms_are_large_enough_to_tap(server, visit):
    server.say(INSULT)
    page = visit(server, viewport=PHONE, is_mobile=True, has_touch=True)
    rows(page).first.tap()
    page.get_by_role("button", name="Relabel").tap()
    assert page.get_by_role("dialog").get_by_text("spoiler").bounding_box()["height"] >= 36
    expect(page.get_by_text("Space ticks")).to_be_hidden()


def test_a_row_shows_the_flagged_word_at_the_end_of_a_long_text(server, visit):
    server.call("PUT", "/terms", {"term": "turnip"})
    server.say("what a week we have had, and now we are even going home with a turnip")
    row = rows(visit(server)).first
    word, line = row.locator("mark", has_text="turnip").bounding_box(), row.locator("p").bounding_box()
    assert word["x"] + word["width"] <= line["x"] + line["width"]


def test_the_help_and_the_reasons_are_named_for_a_newcomer(server, visit):
    server.say(ADVERT)
    page = visit(server)
    expect(detail(page)).to_contain_text("no term of the lexicon")
    page.get_by_role("button", name="Shortcuts").click()
    expect(page.get_by_role("dialog", name="Shortcuts")).to_contain_text("Watch the author")
