"""The calls of Helix that a moderator's tool needs."""

import math
import time

from fake_twitch.auth import CLIENT_ID
from fake_twitch.world import Done, Refusal

_TO_READ = "blocked_terms chat_settings unban_requests banned_users chat_messages warnings moderators vips"


class Helix:
    """
    :ivar limit: how many calls are allowed in each `window` of seconds.
    :ivar calls: the method, path and status of each.
    """

    def __init__(self, world):
        self.world = world
        self.limit, self.window, self.calls, self.faults = 800, 60, [], []
        self._spent = self._reset = 0

    def limit_headers(self):
        remaining = max(self.limit - self._spent, 0)
        return {
            "Ratelimit-Limit": self.limit,
            "Ratelimit-Remaining": remaining,
            "Ratelimit-Reset": self._reset,
        }

    def answer(self, method, path, query, body, headers):
        self._login, self._scopes = self.world.auth.holder(headers)
        if headers.get("Client-Id") != CLIENT_ID:
            raise Refusal(401, "Client ID and OAuth token do not match")
        if time.time() >= self._reset:
            self._spent, self._reset = 0, math.ceil(time.time() + self.window)
        self._spent += 1
        if self._spent > self.limit:
            self.world.violations.append("over the rate limit")
            raise Refusal(429, "Too Many Requests")
        if not (call := getattr(self, f"{method.lower()}_{path.rpartition('/')[2]}", None)):
            raise Refusal(404, "Not Found")
        if any(len(values) > 100 for values in query.values()):
            raise Refusal(400, "over 100 values")
        return call(query, body)

    def get_users(self, query, _):
        known = [login for login in query["login"] if login in self.world.channels]
        return 200, {"data": [{"id": self.world.user_id(login), "login": login} for login in known]}

    def get_channels(self, query, _):
        found = [
            {"broadcaster_id": one, "game_name": self._channel(one).category}
            for one in query["broadcaster_id"]
        ]
        return 200, {"data": found}

    def get_streams(self, query, _):
        live = [{"user_id": one, "type": "live"} for one in query["user_id"] if self._channel(one).live]
        return 200, {"data": live[: int(query.get("first", [20])[0])]}

    def get_blocked_terms(self, query, _):
        terms = self.world.channels[self._moderated(query, "read:blocked_terms")].blocked_terms
        start = int(query.get("after", [0])[0])
        end = start + min(int(query.get("first", [20])[0]), 100)
        page = [
            term if isinstance(term, dict) else {"text": term, "expires_at": None}
            for term in terms[start:end]
        ]
        return 200, {"data": page, "pagination": {"cursor": str(end)} if end < len(terms) else {}}

    def post_subscriptions(self, _, body):
        if (body["type"], body["version"], body["transport"]["method"]) != (
            "channel.moderate",
            "2",
            "websocket",
        ):
            raise Refusal(400, "invalid subscription type and version")
        where, who = body["condition"]["broadcaster_user_id"], body["condition"]["moderator_user_id"]
        try:
            for what in _TO_READ.split():
                self._moderated({"broadcaster_id": [where], "moderator_id": [who]}, f"read:{what}")
        except Refusal:
            raise Refusal(403, "subscription missing proper authorization") from None
        return 202, {"data": [self.world.events.subscribe(body)]}

    def delete_chat(self, query, _):
        name, (message,) = self._moderated(query, "manage:chat_messages"), query.get("message_id", [None])
        channel = self.world.channels[name]
        if message and message not in channel.messages:
            raise Refusal(404, "The ID in message_id was not found.")
        if message and channel.messages[message][0] in channel.moderators:
            raise Refusal(400, "You may not delete another moderator's messages.")
        self._do(Done("delete" if message else "clear", name, message), message)
        return 204, None

    def post_bans(self, query, body):
        name, data = self._moderated(query, "manage:banned_users"), body["data"]
        login, seconds = self._subject(name, data), data.get("duration")
        if seconds is not None and not (type(seconds) is int and 1 <= seconds <= 1_209_600):
            raise Refusal(400, "The value in the duration field is not valid.")
        if self.world.sentence(name, login) == math.inf:
            raise Refusal(400, "The user specified in the user_id field is already banned.")
        self._do(
            Done("timeout" if seconds else "ban", name, data["user_id"], seconds, data.get("reason")), login
        )
        return 200, {"data": [{"user_id": data["user_id"]}]}

    def delete_bans(self, query, _):
        name, (account,) = self._moderated(query, "manage:banned_users"), query["user_id"]
        if not self.world.sentence(name, login := self.world.login_of(account)):
            raise Refusal(400, "The user specified in the user_id query parameter is not banned.")
        self._do(Done("unban", name, account), login)
        return 204, None

    def post_warnings(self, query, body):
        name, data = self._moderated(query, "manage:warnings"), body["data"]
        login = self._subject(name, data)
        if not data.get("reason"):
            raise Refusal(400, "The reason field is required.")
        self._do(Done("warn", name, data["user_id"], None, data["reason"]), login)
        return 200, {"data": [data]}

    def _do(self, done, subject):
        self.world.done.append(done)
        self.world.moderate(done.kind, done.channel, subject, done.seconds, self._login, done.reason or "")

    def _channel(self, identifier):
        return self.world.channels[self.world.login_of(identifier)]

    def _moderated(self, query, scope):
        if {f"moderator:{scope}", f"moderator:{scope}".replace(":read:", ":manage:")}.isdisjoint(
            self._scopes
        ):
            raise Refusal(401, f"Missing scope: moderator:{scope}")
        if query["moderator_id"] != [self.world.user_id(self._login)]:
            raise Refusal(401, "The ID in moderator_id must match the user ID in the access token.")
        (where,) = query["broadcaster_id"]
        if self._login not in self._channel(where).moderators:
            raise Refusal(403, "The user is not one of the broadcaster's moderators.")
        return self.world.login_of(where)

    def _subject(self, name, data):
        login = self.world.login_of(data["user_id"])
        if login is None or login in self.world.channels[name].moderators:
            raise Refusal(400, "The user specified in the user_id field may not be banned or warned.")
        if len(data.get("reason") or "") > 500:
            raise Refusal(400, "The text in the reason field is too long.")
        return login
