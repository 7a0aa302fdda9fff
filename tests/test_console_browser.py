"""The console, used as a moderator uses it."""

from playwright.sync_api import expect

from comity.store.users import first_invitation


def test_the_first_run_creates_the_owner(server, visit):
    page = visit(server, f"join/{first_invitation(server.store)}", name=None)
    page.get_by_label("Name").fill("Owner_One")
    page.get_by_label("Password").fill("a long enough password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="owner_one")).to_be_visible()
    assert "join" not in page.url and first_invitation(server.store) is None


def test_the_queue_is_live(server, visit):
    page = visit(server)
    server.say("you are a worthless idiot")
    expect(page.locator("mark").first).to_be_visible()
