"""The console's entrance and its other pages, in a browser."""

import re
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from browsing import PHONE
from playwright.sync_api import expect
from serving import INSULT, until

from comity.store.schema import term_examples, terms
from comity.store.users import first_invitation

PASSWORD = "a long enough password"


def enter(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def click(page, label):
    page.get_by_role("button", name=label, exact=True).last.click()


def test_the_first_run_creates_the_owner_once(server, visit):
    link = f"join/{first_invitation(server.store)}"
    page = visit(server, link, name=None)
    enter(page, "Owner_One")
    click(page, "owner_one")
    assert "join" not in page.url
    click(page, "Log out")
    enter(page, "owner_one", "not the password")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    enter(page, "owner_one")
    expect(page.get_by_role("link", name="Server")).to_be_visible()
    expect(visit(server, link, name=None).get_by_text("This link has been used")).to_be_visible()


def test_a_moderator_is_invited_and_then_removed(server, visit):
    owner = visit(server, "server")
    click(owner, "Invite")
    click(owner, "Make a link")
    link = owner.get_by_role("textbox", name="Invitation link").input_value()
    expect(owner.get_by_role("dialog")).to_contain_text("opens only on this computer")
    moderator = visit(server, link.partition("#/")[2], name=None)
    enter(moderator, "mod_one")
    expect(moderator.get_by_text("All clear")).to_be_visible()
    expect(moderator.get_by_role("link", name="Server")).to_have_count(0)
    click(owner, "Close")
    owner.get_by_role("row", name="mod_one").get_by_role("button", name="Remove").click()
    click(owner, "Remove")
    expect(moderator.get_by_role("heading", name="Log in")).to_be_visible()
    expect(owner.get_by_role("region", name="Audit log")).to_contain_text("remove person")


def test_a_key_is_added_and_its_refusals_are_shown(server, visit):
    page = visit(server, "server")
    click(page, "Add a key")
    page.get_by_label("Name").fill("forum")
    click(page, "Add")
    key = {"Authorization": f"Bearer {page.get_by_role('textbox', name='API key').input_value()}"}
    assert server.http.get("/v1/queue", headers=key).status_code == 403
    click(page, "Close")
    expect(page.get_by_role("region", name="Refused").get_by_role("cell")).to_have_text(
        ["forum", "scope", "1"]
    )
    page.get_by_role("row", name="forum").get_by_role("button", name="Revoke").click()
    click(page, "Revoke")
    until(lambda: server.http.get("/v1/queue", headers=key).status_code == 401)


def test_a_proposed_term_is_accepted_for_a_time(server, visit):
    server.say("😀 get grelled")
    server.say("so gr3lled", "mossy77")
    with server.store.write() as connection:
        term = {"term": "grelled", "norm": "harassment", "origin": "user", "state": "proposed"}
        connection.execute(terms.insert().values(id=1, channel="examplefox", created=time.time(), **term))
        connection.execute(term_examples.insert().values(term_id=1, message_id=1))
    page = visit(server, "lexicon", name="mod_one", role="moderator")
    proposal = page.get_by_role("article", name="grelled")
    expect(proposal.locator("mark")).to_have_text(["grelled"])
    proposal.get_by_text("Past messages").click()
    expect(proposal).to_contain_text("It matches 2 of the last 2 messages")
    proposal.get_by_label("Expiry").select_option(label="For 2 hours")
    click(page, "Accept")
    expect(page.get_by_role("row", name="grelled")).to_contain_text("active")
    expect(proposal).to_have_count(0)
    assert server.call("GET", "/terms")[0]["until"] == pytest.approx(time.time() + 7200, abs=600)
    assert server.say("get gr3lled", "another")["verdict"]["flagged"]


def test_the_focus_does_not_pass_to_another_rows_button(server, visit):
    for term in ("turnip", "parsnip"):
        server.call("PUT", "/terms", {"term": term})
    page = visit(server, "lexicon")
    forget = page.get_by_role("button", name="Forget")
    forget.last.press("Enter")
    expect(forget).to_have_count(1)
    expect(forget).not_to_be_focused()


def test_rules_are_mended_previewed_and_saved(server, visit):
    server.say("lovely turnip")
    page = visit(server, "rules")
    editor = page.get_by_label("Rules file")
    expect(editor).to_have_value(re.compile('preset = "twitch"'))
    editor.fill('preset = "twitch"\n[[terms]]\ntext = turnip\n')
    click(page, "Line 3")
    page.keyboard.insert_text('text = "turnip"')
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="Rules").click()
    expect(page.get_by_role("region", name="What they come to")).to_contain_text("turnip")
    click(page, "Preview")
    expect(page.get_by_role("region", name="Preview")).to_contain_text(
        re.compile("1 verdict .*lovely turnip")
    )
    assert not server.say("one more turnip", "a")["verdict"]["flagged"]
    click(page, "Save")
    expect(page.get_by_role("heading", name="The rules of examplefox")).to_be_visible()
    assert server.say("the last turnip", "b")["verdict"]["flagged"]


def test_a_moderator_imports_prose_but_saves_only_statements(server, visit):
    server.say("please hurry up now")
    page = visit(server, "rules", name="mod_one", role="moderator")
    click(page, "Import from prose")
    page.get_by_label("in plain English").fill("No spoilers.\nBring biscuits on Tuesdays.")
    click(page, "Import")
    expect(page.get_by_role("region", name="What they come to")).to_contain_text("spoiler")
    expect(page.locator(".notice", has_text="not placed")).to_contain_text("biscuits")
    expect(page.get_by_role("button", name="Save")).to_have_count(0)

    click(page, "Knowledge statements")
    statement = 'The streamer bans the phrase "hurry up".'
    page.get_by_role("textbox", name="Knowledge statements").fill(f"{statement}\n\n")
    expect(page.get_by_text("hurry up breaks incivility")).to_be_visible()
    click(page, "Preview")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("please hurry up now")
    click(page, "Save")
    until(lambda: server.call("GET", "/channels")[0]["knowledge"] == [statement])


def test_every_page_fits_a_phone(server, visit):
    server.decide(server.say(INSULT)["item"], "remove")
    server.call("PUT", "/terms", {"term": "a rather long phrase that nobody would write"})
    page = visit(server, viewport=PHONE, is_mobile=True, has_touch=True)
    for link in page.get_by_role("navigation").get_by_role("link").all():
        link.tap()
        expect(page.locator(f"[data-page={link.get_attribute('href')[2:]}] > *").first).to_be_visible()
        assert page.locator("main").evaluate("main => main.scrollWidth <= 390"), link.inner_text()


def test_the_demo_shows_a_queue_and_leaves_nothing(visit, home, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("COMITY_DATABASE_URL", f"sqlite:///{home}/mine.db")
    command = [sys.executable, "-m", "comity", "serve", "--demo", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as demo:
        try:
            url, path = next(line for line in demo.stderr if "/#/" in line).strip().split("/#/")
            page = visit(SimpleNamespace(url=url), path, name=None)
            expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("needs care")
            expect(page.get_by_label("Live chat")).to_contain_text("evening everyone")
            page.get_by_role("link", name="Lexicon").click()
            expect(page.get_by_role("article").first).to_contain_text("grelled")
        finally:
            demo.terminate()
    assert not home.exists() and not list(scratch.glob("comity*"))


def test_on_a_phone_a_tile_holds_its_value_on_one_line(server, visit):
    server.say("hello")
    value = visit(server, "learning", viewport=PHONE).locator(".tile strong").first
    expect(value).to_have_text("Base model")
    assert value.bounding_box()["height"] < 40
