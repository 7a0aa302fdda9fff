"""The console in a real Chromium. conftest.py offers these fixtures to every test.

`visit(server)` gives a Playwright page on which an owner has logged in, and
`visit(server, "lexicon", name="mod_one", role="moderator")` one for somebody else. A test fails if a page
throws an error, breaks its content security policy or asks another host for anything.
"""

import os
import secrets
import shutil
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from sqlalchemy import select

from comity.store.keys import digest
from comity.store.schema import users
from comity.store.schema_users import logins

WIDE, PHONE = {"width": 1440, "height": 860}, {"width": 390, "height": 800}
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def launch(playwright):
    """The Chromium on PATH, or else Playwright's own, or else None."""
    path = shutil.which("chromium") or shutil.which("chromium-browser") or playwright.chromium.executable_path
    return playwright.chromium.launch(executable_path=path, args=_QUIET) if Path(path).exists() else None


def login_cookie(server, name="owner_one", role="owner"):
    """The name and value of a new login's cookie. Its user has no password, since hashing one is slow."""
    token, now = secrets.token_hex(), time.time()
    with server.store.write() as connection:
        user = connection.scalar(select(users.c.id).where(users.c.name == name)) or connection.scalar(
            users.insert().values(name=name, password="", role=role, created=now).returning(users.c.id)
        )
        connection.execute(logins.insert().values(digest=digest(token), user_id=user, expires=now + 86_400))
    return f"comity_{server.url.rpartition(':')[2]}", token


# For a module, not the session: Playwright's event loop would be in the way of tests that start their own.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        if not (launched := launch(playwright)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                "There is no Chromium. Install it, or run: playwright install chromium"
            )
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """With `name=None`, nobody is logged in. Other options are those of Playwright's `new_context`."""
    contexts, problems = [], []

    def open_page(server, path="queue", name="owner_one", role="owner", **options):
        contexts.append(context := browser.new_context(**{"viewport": WIDE} | options))
        if name:
            cookie, token = login_cookie(server, name, role)
            context.add_cookies([{"name": cookie, "value": token, "url": server.url}])
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
        page.on("request", lambda asked: server.url in asked.url or problems.append(asked.url))
        page.goto(f"{server.url}/#/{path}")
        if name:
            expect(page.locator(".status")).to_have_text("Live")
        if name and path == "queue":
            expect(page.locator(".actions")).to_be_attached()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
