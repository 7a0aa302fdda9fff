"""What the console asks for as it opens, and in what order."""

import re

from playwright.sync_api import expect
from serving import INSULT, until


def hold(page, pattern):
    """Load the page anew, with some requests unanswered."""
    held = []
    page.route(re.compile(pattern), lambda route: held.append(route))
    page.reload(wait_until="commit")
    until(lambda: page.wait_for_timeout(20) or held)
    return held


def test_the_rows_need_only_what_the_page_names_and_one_answer_besides_the_login(server, visit):
    server.say(INSULT)
    page = visit(server)
    named = set(re.findall(r'"(static/[^"]+)"', server.http.get("/").text))
    assert len(named) <= 22
    needed = "|".join(map(re.escape, (*named, "console/login", "v1/queue")))
    hold(page, rf"^{re.escape(server.url)}/(?!({needed})$).")
    expect(page.get_by_role("listbox")).to_contain_text(INSULT)


def test_the_items_are_asked_for_before_the_login_and_the_modules_have_come(server, visit):
    page = visit(server)
    with page.expect_response("**/v1/queue") as answer:
        hold(page, "console/login|shell/shell.js")
    assert answer.value.ok


def test_what_changes_after_the_first_answer_is_not_missed(server, visit):
    page = visit(server)
    with page.expect_response("**/v1/queue"):
        (route,) = hold(page, "queue/page.js")
    expect(page.locator(".status")).to_have_text("Live")
    server.say(INSULT)
    route.continue_()
    expect(page.get_by_role("listbox")).to_contain_text(INSULT)


def test_a_visitor_with_no_login_causes_no_refusal(server, visit):
    expect(visit(server, name=None).get_by_role("heading", name="Log in")).to_be_visible()
    assert "no login" not in server.http.get("/metrics").text


def test_panes_that_cannot_be_loaded_are_reported(server, visit):
    (route,) = hold(page := visit(server), "queue/panes.js")
    route.abort()
    expect(page.locator("#toasts")).to_contain_text("could not be loaded")
