"""Setting up and running a live channel in the console."""

import fake_youtube
from browsing import PHONE
from fake_twitch import CLIENT_ID
from live import CHANNEL
from playwright.sync_api import expect
from serving import until

from comity.platforms.tokens import TokenFile

MARKUP = '<img src=x onerror="window.hit=1">'


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def answers(page):
    """A list that gathers every answer of the API but the endless one."""
    found = []
    page.on("requestfinished", lambda asked: "/v1/" in asked.url and found.append(asked.response().text()))
    return found


def test_an_owner_sets_up_twitch_from_nothing(live, visit):
    TokenFile("twitch").delete()
    live.twitch.channels[CHANNEL].blocked_terms = ["turnip", "parsn*"]
    page = visit(live.server, "channels")
    dialog, heard = page.get_by_role("dialog"), answers(page)
    press(page, "Add a channel")
    page.get_by_label("Channel or video").fill("not a name")
    press(dialog, "Add")
    expect(dialog).to_contain_text("is no Twitch channel")
    page.get_by_label("Channel or video").fill("https://www.twitch.tv/ExampleFox")
    press(dialog, "Add")
    expect(card(page, "Connection")).to_contain_text("Reading chat")
    press(page, "Import blocked terms")
    expect(page.locator("#toasts")).to_contain_text("Nobody is logged in")

    press(card(page, "Twitch login"), "Log in")
    expect(dialog).to_contain_text("Register Your Application")
    page.get_by_label("Client ID").fill(CLIENT_ID)
    press(dialog, "Get a code")
    live.twitch.auth.approve(page.locator(".user-code").inner_text())
    expect(card(page, "Twitch login")).to_contain_text("Logged in as modfox")
    press(page, "Import blocked terms")
    expect(page.locator("#toasts")).to_contain_text("2 public blocked terms")

    switch = page.get_by_role("checkbox", name="Carry out moderators' decisions")
    switch.click()
    press(dialog, "Cancel")
    expect(switch).not_to_be_checked()
    switch.click()
    press(dialog, "Start acting")
    page.get_by_label("Action for incivility").select_option("Delete")
    page.get_by_label("Automatic for incivility").click()
    until(lambda: live.status()["automatic"])
    said = live.say("ann", f"parsnips {MARKUP}")
    assert live.settle() == [("delete", said["id"])]
    expect(card(page, "Actions sent")).to_contain_text(MARKUP)
    press(card(page, "Actions sent"), "Undo")
    expect(card(page, "Actions sent")).to_contain_text("cannot be brought back")

    live.twitch.chat.drop()
    expect(card(page, "Connection")).to_contain_text("Chat was not heard from")
    assert heard
    assert not any(token in answer for token in live.twitch.auth.issued for answer in heard)


def test_an_owner_sets_up_youtube_on_a_phone_and_no_secret_comes_back(live, visit, monkeypatch):
    with fake_youtube.running(monkeypatch) as youtube:
        monkeypatch.delenv("COMITY_YOUTUBE_API_KEY")
        page = visit(live.server, "channels", viewport=PHONE)
        dialog, heard = page.get_by_role("dialog"), answers(page)
        press(page, "Add a channel")
        page.get_by_label("Platform").select_option("YouTube")
        page.get_by_label("Channel or video").fill(f"https://youtu.be/{fake_youtube.VIDEO}")
        press(dialog, "Add")
        expect(card(page, "Connection")).to_contain_text("needs an API key")
        press(page, "Add an API key")
        dialog.get_by_role("textbox").fill(fake_youtube.KEY)
        press(dialog, "Save")
        expect(card(page, "Connection")).to_contain_text("Reading the chat every")

        youtube.consent, youtube.login_interval = ["authorization_pending"], 0.2
        press(card(page, "YouTube login"), "Log in")
        page.get_by_label("Client ID").fill(fake_youtube.CLIENT_ID)
        page.get_by_label("Client secret").fill(fake_youtube.CLIENT_SECRET)
        press(dialog, "Get a code")
        expect(page.locator(".user-code")).to_have_text("ABC-DEF-GHI")
        youtube.consent = ["granted"]
        expect(card(page, "YouTube login")).to_contain_text("Logged in as mod_one")
        assert page.evaluate("(main => main.scrollWidth <= main.clientWidth)(document.querySelector('main'))")

        heard.append(live.server.http.get("/v1/audit").text)
        secrets = fake_youtube.KEY, fake_youtube.CLIENT_SECRET, "device-", *youtube.access, *youtube.refresh
        assert [secret for secret in secrets if secret in "".join(heard)] == []
        press(page, "Disconnect")
        press(dialog, "Disconnect")
        expect(page.get_by_text("No channel is connected")).to_be_visible()


def test_a_moderator_clears_a_phrase_after_seeing_its_targets(live, visit):
    live.connect().make_regular("regular")
    said = live.say_all([("ann", f"p1ckle parade {MARKUP}"), ("regular", "pickle parade")])
    page = visit(live.server, "channels", name="mod_one", role="moderator")
    expect(page.get_by_role("checkbox", name="Carry out moderators' decisions")).to_be_disabled()
    page.get_by_role("textbox", name="Phrase").fill("pickle parade")
    page.get_by_label("And for the next").select_option("1 hour")
    press(page, "Preview")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("1 account, sparing 1")
    expect(dialog).to_contain_text(MARKUP)
    assert live.settle() == []
    press(dialog, "Clear: delete")
    expect(card(page, "Clear a phrase")).to_contain_text("minutes left")
    assert live.settle() == [("delete", said[0])]
    press(card(page, "Clear a phrase"), "Stop")
    expect(card(page, "Clear a phrase").get_by_text("over", exact=True)).to_be_visible()


def test_an_alarm_sounds_and_what_it_holds_is_approved_from_the_keyboard(live, visit):
    live.connect(automatic=["spoiler"], spike=2)
    page = visit(live.server, name="mod_one", role="moderator")
    page.evaluate("window.tones = 0; OscillatorNode.prototype.start = () => window.tones++; 0")
    page.evaluate("OscillatorNode.prototype.stop = () => {}; 0")
    page.keyboard.press("j")
    live.say_all([(f"raider{n}", "parsnip") for n in range(7)])
    banner = page.locator(".banners")
    expect(banner).to_contain_text("Held: 5 messages")
    assert page.evaluate("window.tones") >= 3

    page.keyboard.press("y")
    expect(page.get_by_role("dialog")).to_contain_text("This acts on 5 accounts")
    assert len(live.settle()) == 2
    page.keyboard.press("Enter")
    expect(banner).to_contain_text("Held: 0 messages")
    assert live.settle() == [("timeout", f"raider{n}", 600) for n in range(7)]
    press(banner, "Resume")
    expect(banner).not_to_contain_text("stopped")


def test_the_queue_says_whom_a_decision_reaches_and_what_became_of_it(live, visit):
    live.connect().make_regular("regular")
    raid = "beetroot is the only vegetable worth eating"
    live.say_all([(author, raid) for author in (*(f"raider{n}" for n in range(5)), "regular")])
    live.twitch.fail(403)
    page = visit(live.server)
    detail, dialog = page.get_by_role("article", name="Item"), page.get_by_role("dialog")
    expect(detail).to_contain_text("A decision acts on 5 accounts, sparing 1")
    page.keyboard.press("b")
    expect(dialog).to_contain_text("This acts on 5 accounts, sparing 1")
    press(dialog, "Ban")
    expect(page.locator(".banners")).to_contain_text("1 action in examplefox may not have been carried out")

    page.keyboard.press("d")
    expect(detail).to_contain_text("is not a moderator of this channel")
    expect(detail).to_contain_text("Spared: regular")
    press(detail, "Send again")
    expect(detail).to_contain_text("5 done")
    assert len(live.settle()) == 5


def test_the_console_says_when_nothing_is_sent(live, visit):
    live.connect(acting=False).say("ann", "beetroot")
    page = visit(live.server)
    expect(page.get_by_role("article", name="Item")).to_contain_text("Watching only")
    page.keyboard.press("r")
    expect(page.locator("#toasts")).to_contain_text("Only recorded (removal)")
    page.keyboard.press("d")
    expect(page.get_by_role("listbox", name="Items")).to_contain_text("Only recorded (removal) by")

    TokenFile("twitch").delete()
    page.evaluate("location.hash = '#/channels'")
    page.get_by_role("checkbox", name="Carry out moderators' decisions").click()
    expect(page.get_by_role("dialog")).to_contain_text("until a moderator is logged in to Twitch")
    press(page.get_by_role("dialog"), "Start acting")
    until(lambda: live.status()["acting"])
    assert not live.decide("bob", "remove")["only_recorded"]
