"""Real servers and databases to test with."""

import json
import ssl
import threading
import time
import uuid
from contextlib import contextmanager

import httpx2
import psycopg
from sqlalchemy import make_url

from comity.review.desk import Desk
from comity.server.limits import Limits
from comity.server.running import Server
from comity.server.service import Service
from comity.store.database import Store
from comity.store.keys import add_key

INSULT = "you are a worthless idiot"
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading the usual ones is slow


def client(url, **options):
    return httpx2.Client(base_url=url, timeout=30, trust_env=False, verify=_NO_CERTIFICATES, **options)


def until(condition, seconds=20):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


class Running:
    """`http` sends an admin's key, which is `key`."""

    def __init__(self, service, url):
        self.service, self.desk, self.store, self.url = service, service.desk, service.desk.store, url
        self.key = self.add_key("admin", "admin")
        self.http = client(url, headers={"Authorization": f"Bearer {self.key}"})

    def add_key(self, name, *scopes):
        return add_key(self.store, name, scopes, "test")

    def call(self, method, path, body=None, **params):
        answer = self.http.request(method, f"/v1{path}", json=body, params=params)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def say(self, text, author="viewer_one", channel="examplefox", **more):
        return self.post([{"author": author, "text": text, **more}], channel)[0]

    def post(self, messages, channel="examplefox"):
        return self.call("POST", f"/channels/{channel}/messages", {"messages": messages})["results"]

    def queue(self, **params):
        return self.call("GET", "/queue", **params)["items"]

    def decide(self, item, action, **more):
        return self.call("POST", f"/queue/{item}/decision", {"action": action, **more})

    @contextmanager
    def events(self, **params):
        with self.http.stream("GET", "/v1/events", params=params) as answer:
            events = (json.loads(line[6:]) for line in answer.iter_lines() if line.startswith("data: "))
            assert next(events)["type"] == "ready"
            yield events


@contextmanager
def running(limits=None, port=0, **options):
    with Store() as store:
        service, ready = Service(Desk(store, **options), limits or Limits()), threading.Event()
        server = Server(service, "127.0.0.1", port, lambda _: ready.set())
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            assert ready.wait(60)
            found = Running(service, server.url)
            with found.http:
                yield found
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def empty_postgres(server):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
