"""YouTube's live chat API and Google's device login on the loopback, with their documented rules.

with fake_youtube.running(monkeypatch) as youtube:   # sets the addresses and the API key
    youtube.log_in()                                 # writes a moderator's tokens
    chat = youtube.chat                              # of the live video VIDEO
    message_id = chat.say("hello", "viewer_one")
    youtube.fail("POST /liveChat/bans", 503, "lost")
    ...
    assert youtube.actions == [("delete", message_id), ("timeout", account("viewer_one"), 60)]
"""

import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo

from comity.platforms.tokens import TokenFile, Tokens

VIDEO, KEY = "aB3_dE6-gH9", "AIza-key-for-tests"
CLIENT_ID, CLIENT_SECRET = "1234-tests.apps.googleusercontent.com", "secret-for-tests"
SCOPE = "https://www.googleapis.com/auth/youtube"
OWNER, MODERATOR = "examplefox", "mod_one"
POLL, DELETE, BAN = "GET /liveChat/messages", "DELETE /liveChat/messages", "POST /liveChat/bans"
_HISTORY = 75


def account(name):
    return f"UC-{name}"


def _stamp(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()


class Refusal(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


def _require(condition, status, reason, detail=None):
    """Google's newer errors have their cause in `details`, under a general reason."""
    if not condition:
        error = {"code": status, "message": f"Refused: {reason}.", "errors": [{"reason": reason}]}
        raise Refusal(status, {"error": error | ({"details": [{"reason": detail}]} if detail else {})})


def _grant(condition, status, error):
    if not condition:
        raise Refusal(status, {"error": error, "error_description": error.replace("_", " ")})


class Chat:
    """A video. `state` is upcoming, live, offline, ended, disabled, members or recorded (never live)."""

    def __init__(self, video, now, state):
        self.id, self.state, self.started, self._now = f"chat-{video}", state, now(), now
        self.staff = {account(OWNER), account(MODERATOR)}
        self.items, self.polls, self.tokens, self.banned = [], [], {}, {}
        self.repeat = 0  # how many items each page delivers again
        self._deleted = {}

    def add(self, kind, author, item_id=None, member=False, **details):
        item_id = item_id or f"{self.id}.{len(self.items)}"
        snippet = {"type": kind, "authorChannelId": account(author), "publishedAt": _stamp(self._now())}
        about = {"channelId": account(author), "displayName": f"@{author}", "isChatSponsor": member}
        about["isChatOwner"] = author == OWNER
        about["isChatModerator"] = author != OWNER and account(author) in self.staff
        self.items.append({"id": item_id, "snippet": snippet | details, "authorDetails": about})
        return item_id

    def say(self, text, author="viewer_one", **more):
        details = {"displayMessage": text, "textMessageDetails": {"messageText": text}}
        return self.add("textMessageEvent", author, **details, **more)

    def standing(self):
        said = (item for item in self.items if item["snippet"]["type"] == "textMessageEvent")
        return {item["id"]: item["snippet"] for item in said if item["id"] not in self._deleted}

    def delete(self, message_id):
        snippet = self.standing()[message_id]
        kept = {key: snippet[key] for key in ("authorChannelId", "publishedAt")}
        self._deleted[message_id] = {"id": message_id, "snippet": kept | {"type": "tombstone"}}
        self.items.append(self._deleted[message_id])

    def ban(self, name, seconds=None, by=MODERATOR):
        """Ban or time out an account, which also deletes its messages."""
        for message_id, snippet in self.standing().items():
            if snippet["authorChannelId"] == account(name):
                self.delete(message_id)
        details = {"bannedUserDetails": {"channelId": account(name), "displayName": f"@{name}"}}
        details["banType"] = "temporary" if seconds else "permanent"
        details |= {"banDurationSeconds": str(seconds)} if seconds else {}
        return self.add("userBannedEvent", by, userBannedDetails=details)

    def page(self, start, most):
        """The items from a position on, or the history, and the position after them."""
        if start is None:
            end = len(self.items)
            latest = {item["id"]: self._deleted.get(item["id"], item) for item in self.items[:end]}
            return list(latest.values())[-_HISTORY:], end
        start = max(start - self.repeat, 0)
        items = self.items[start : start + most]
        return [self._deleted.get(item["id"], item) for item in items], start + len(items)


class FakeYouTube:
    """
    :ivar actions: what was carried out through the API.
    :ivar requests: each request's route, with its query and its headers.
    :ivar early: how many polls came before the interval was over.
    :ivar consent: the answers to polls for a device login, of which the last one stays.
    """

    def __init__(self, now):
        self.now, self.lock = now, threading.Lock()
        self.videos, self.actions, self.requests = {}, [], []
        self.chat = self.add_video(VIDEO)
        self.interval, self.early = 0.02, 0
        self.allowance, self.spent = 10**9, defaultdict(int)
        self.keys = {KEY: None}  # each with the reason to refuse it
        self.user, self.scopes = MODERATOR, [SCOPE]
        self.consent, self.login_interval = ["authorization_pending", "granted"], 0
        self.access, self.refresh = {}, set()
        self._faults, self._numbers, self._codes = defaultdict(list), count(), set()
        self._routes = {
            "GET /videos": (self._video, 1),
            "GET /channels": (self._own_channel, 1),
            POLL: (self._poll, 5),
            DELETE: (self._delete, 20),
            BAN: (self._ban, 200),
            "DELETE /liveChat/bans": (self._lift, 200),
            "POST /device/code": (self._device_code, 0),
            "POST /token": (self._token, 0),
            "POST /revoke": (self._revoke, 0),
        }

    def add_video(self, video, state="live"):
        self.videos[video] = Chat(video, self.now, state)
        return self.videos[video]

    def fail(self, route, *faults):
        """Spoil the next requests, with a status, "html", "dropped" (before the work) or "lost" (after)."""
        self._faults[route] += faults

    def log_in(self):
        issued = self._issue()
        tokens = (issued["access_token"], issued["refresh_token"], self.now() + 3599, self.scopes)
        user = (self.user, account(self.user))
        TokenFile("youtube").save(Tokens(CLIENT_ID, *tokens, *user, client_secret=CLIENT_SECRET))

    def expire_tokens(self):
        self.access.clear()

    def revoke(self):
        self.access.clear()
        self.refresh.clear()

    def calls(self, route):
        return [request for request in self.requests if request.route == route]

    def answer(self, request):
        """A status and a body, or `None` to drop the connection."""
        self.requests.append(request)
        fault = self._faults[request.route].pop(0) if self._faults[request.route] else None
        if fault in ("dropped", "html"):
            return None if fault == "dropped" else (200, "<html>Sign in to this network</html>")
        try:
            failed = isinstance(fault, int)
            _require(not failed, fault, "rateLimitExceeded" if fault in (403, 429) else "backendError")
            _require(request.route in self._routes, 404, "notFound")
            work, units = self._routes[request.route]
            if units:
                self._admit(request, units)
            body = work(request)
        except Refusal as refusal:
            return refusal.status, refusal.body
        return None if fault == "lost" else (204 if body is None else 200, body)

    def _admit(self, request, units):
        request.signed = "Authorization" in request.headers
        if request.signed:
            token = request.headers["Authorization"].removeprefix("Bearer ")
            _require(self.access.get(token, 0) > self.now(), 401, "authError")
            allowed = SCOPE in self.scopes or request.route.startswith("GET")
            _require(allowed, 403, "insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT")
        else:
            key = request.headers.get("X-Goog-Api-Key")
            _require(key, 403, "forbidden")
            _require(key in self.keys, 400, "badRequest", "API_KEY_INVALID")
            _require(not self.keys[key], 403, "forbidden", self.keys[key])
            _require(request.route in ("GET /videos", POLL), 401, "required")
        day = datetime.fromtimestamp(self.now(), ZoneInfo("America/Los_Angeles")).date()
        _require(self.spent[day] + units <= self.allowance, 403, "quotaExceeded")
        self.spent[day] += units

    def _video(self, request):
        if not (chat := self.videos.get(request.query["id"])):
            return {"items": []}
        details = {
            "scheduledStartTime" if chat.state == "upcoming" else "actualStartTime": _stamp(chat.started)
        }
        if chat.state == "ended":
            details["actualEndTime"] = _stamp(self.now())
        elif chat.state != "disabled":
            details["activeLiveChatId"] = chat.id
        live = chat.state != "recorded" and "liveStreamingDetails" in request.query["part"]
        return {"items": [{"id": request.query["id"]} | ({"liveStreamingDetails": details} if live else {})]}

    def _own_channel(self, request):
        _require(request.query.get("mine") == "true", 400, "missingRequiredParameter")
        return {"items": [{"id": account(self.user), "snippet": {"title": self.user}}]} if self.user else {}

    def _open_chat(self, chat_id):
        chat = self.videos.get(chat_id.removeprefix("chat-").partition(".")[0])
        _require(chat, 404, "liveChatNotFound")
        _require(chat.state != "ended", 403, "liveChatEnded")
        _require(chat.state != "disabled", 403, "liveChatDisabled")
        return chat

    def _poll(self, request):
        chat, token = self._open_chat(request.query["liveChatId"]), request.query.get("pageToken")
        _require(chat.state != "members" or request.signed, 403, "forbidden")
        most = int(request.query.get("maxResults", 500))
        _require(200 <= most <= 2000 and "snippet" in request.query["part"], 400, "invalidValue")
        _require(token is None or token in chat.tokens, 400, "pageTokenInvalid")
        start, due = chat.tokens.get(token, (None, 0))
        self.early += self.now() < due - 0.002
        _require(self.now() >= due - 0.002, 403, "rateLimitExceeded")
        items, end = chat.page(start, most)
        if "authorDetails" not in request.query["part"]:
            items = [{"id": item["id"], "snippet": item["snippet"]} for item in items]
        chat.tokens[token := f"page-{next(self._numbers)}"] = (end, self.now() + self.interval)
        chat.polls.append(self.now())
        page = {"items": items, "nextPageToken": token, "pollingIntervalMillis": round(self.interval * 1000)}
        return page | ({"offlineAt": _stamp(self.now())} if chat.state == "offline" else {})

    def _moderated(self, chat_id, reason):
        chat = self._open_chat(chat_id)
        _require(account(self.user) in chat.staff, 403, reason)
        return chat

    def _delete(self, request):
        _require(message_id := request.query.get("id"), 400, "required")
        chat = self._moderated(message_id, "forbidden")
        _require(snippet := chat.standing().get(message_id), 404, "liveChatMessageNotFound")
        _require(snippet["authorChannelId"] not in chat.staff, 403, "modificationNotAllowed")
        chat.delete(message_id)
        self.actions.append(("delete", message_id))

    def _ban(self, request):
        _require(request.query.get("part") == "snippet", 400, "required")
        snippet = json.loads(request.body)["snippet"]
        chat = self._moderated(snippet["liveChatId"], "insufficientPermissions")
        banned = snippet["bannedUserDetails"]["channelId"]
        _require(banned.startswith("UC-"), 400, "invalidChannelId")
        _require(banned not in chat.staff, 403, "liveChatBanInsertionNotAllowed")
        seconds = int(snippet.get("banDurationSeconds", 300)) if snippet["type"] == "temporary" else None
        _require(snippet["type"] == "permanent" or 0 < (seconds or 0) <= 86_400, 400, "invalidValue")
        handle = chat.ban(banned.removeprefix("UC-"), seconds, self.user) + ".ban"
        chat.banned[handle] = (banned, seconds)
        self.actions.append(("timeout", banned, seconds) if seconds else ("ban", banned))
        return {"id": handle, "snippet": snippet}

    def _lift(self, request):
        _require(request.query["id"].endswith(".ban"), 400, "invalidLiveChatBanId")
        chat = self._moderated(request.query["id"], "insufficientPermissions")
        if ban := chat.banned.get(request.query["id"]):
            _require(not ban[1], 400, "invalidLiveChatBanId")
            self.actions.append(("unban", chat.banned.pop(request.query["id"])[0]))

    def _device_code(self, request):
        form = dict(parse_qsl(request.body))
        _grant(form.get("client_id") == CLIENT_ID, 401, "invalid_client")
        # The other scope that moderates, youtube.force-ssl, is closed to device logins.
        _grant(form.get("scope") in (SCOPE, f"{SCOPE}.readonly"), 400, "invalid_scope")
        self._codes.add(code := f"device-{next(self._numbers)}")
        shown = {"user_code": "ABC-DEF-GHI", "verification_url": "https://login.example/device"}
        return {"device_code": code, "expires_in": 1800, "interval": self.login_interval} | shown

    def _token(self, request):
        form = dict(parse_qsl(request.body))
        client = (form.get("client_id"), form.get("client_secret"))
        _grant(client == (CLIENT_ID, CLIENT_SECRET), 401, "invalid_client")
        if form["grant_type"] == "refresh_token":
            _grant(form["refresh_token"] in self.refresh, 400, "invalid_grant")
            return self._issue(refresh=False)
        _grant(form["grant_type"].endswith(":grant-type:device_code"), 400, "unsupported_grant_type")
        _grant(form["device_code"] in self._codes, 400, "invalid_grant")
        step = self.consent.pop(0) if len(self.consent) > 1 else self.consent[0]
        _grant(step == "granted", {"authorization_pending": 428, "expired_token": 400}.get(step, 403), step)
        self._codes.remove(form["device_code"])
        return self._issue()

    def _issue(self, refresh=True):
        number = next(self._numbers)
        self.access[f"access-{number}"] = self.now() + 3599
        issued = {"access_token": f"access-{number}", "expires_in": 3599, "scope": " ".join(self.scopes)}
        if refresh:
            self.refresh.add(issued.setdefault("refresh_token", f"refresh-{number}"))
        return issued

    def _revoke(self, request):
        _grant(dict(parse_qsl(request.body))["token"] in {*self.refresh, *self.access}, 400, "invalid_token")
        self.revoke()
        return {}


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        address = urlsplit(self.path)
        route = f"{self.command} {address.path.removeprefix('/youtube/v3')}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = dict(parse_qsl(address.query))
        with self.server.fake.lock:
            request = SimpleNamespace(route=route, query=query, headers=self.headers, body=body)
            answer = self.server.fake.answer(request)
        if answer:
            status, body = answer
            data = (body if isinstance(body, str) else json.dumps(body) if status != 204 else "").encode()
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

    do_GET = do_POST = do_DELETE = handle_any

    def log_message(self, *_):
        """Keep standard error for the command under test."""


@contextmanager
def running(monkeypatch, now=time.time):
    """Serve, and point Comity here. Comity's allowance is made so large that it does not slow the polling."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.fake = fake = FakeYouTube(now)
        url = f"http://127.0.0.1:{server.server_port}"
        settings = {"API_URL": f"{url}/youtube/v3", "AUTH_URL": url, "API_KEY": KEY, "QUOTA": fake.allowance}
        for name, value in settings.items():
            monkeypatch.setenv(f"COMITY_YOUTUBE_{name}", str(value))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield fake
        finally:
            server.shutdown()
            thread.join()
