"""OAuth by device code, for a public client."""

import secrets

from fake_twitch.world import Refusal, on_loop

CLIENT_ID = "exampleclient0123456789abcdefg"


class Auth:
    """
    :ivar issued: every token that was ever given out.
    :ivar approver: who enters each new code at once, if anyone.
    """

    def __init__(self, world):
        self.world, self.loop = world, world.loop
        self.access, self.refresh, self.codes, self.issued = {}, {}, {}, []
        self.lifetime, self.refreshes, self.validations, self.approver = 14_400, 0, 0, None

    def issue(self, login, scopes):
        access, refresh = secrets.token_hex(15), secrets.token_hex(25)
        self.access[access] = self.refresh[refresh] = login, scopes
        self.issued += access, refresh
        return {
            "access_token": access,
            "refresh_token": refresh,
            "expires_in": self.lifetime,
            "scope": scopes,
        }

    def approve(self, user_code, login="modfox"):
        """Enter a code, as a person does in a browser. With no login, decline."""
        (code,) = (code for code in self.codes.values() if code["user_code"] == user_code)
        code["login"] = login or False

    def expire(self):
        self.access.clear()

    @on_loop
    def revoke(self, login="modfox"):
        """Disconnect the application, as a person does in Twitch's settings."""
        for tokens in (self.access, self.refresh):
            for token in [token for token, (owner, _) in tokens.items() if owner == login]:
                del tokens[token]
        self.world.events.revoke(login)

    def holder(self, headers):
        if not (found := self.access.get(headers.get("Authorization", "").partition(" ")[2])):
            raise Refusal(401, "Invalid OAuth token")
        return found

    def answer(self, path, form, headers):
        if path == "/validate":
            self.validations += 1
            login, scopes = self.holder(headers)
            who = {"login": login, "user_id": self.world.user_id(login)}
            return who | {"client_id": CLIENT_ID, "scopes": scopes, "expires_in": self.lifetime}
        if form.get("client_id") != CLIENT_ID:
            raise Refusal(400, "invalid client")
        if path == "/revoke":
            self.access.pop(form["token"], None)
            return None
        if path == "/device":
            secret, shown = secrets.token_hex(20), secrets.token_hex(4).upper()
            self.codes[secret] = {
                "user_code": shown,
                "scopes": form["scopes"].split(),
                "login": self.approver,
            }
            page = f"{self.world.settings['COMITY_TWITCH_AUTH_URL']}/activate?device-code={shown}"
            code = {"device_code": secret, "user_code": shown, "verification_uri": page}
            return code | {"interval": 0.05, "expires_in": 1800}
        return self._token(form)

    def _token(self, form):
        if form["grant_type"] == "refresh_token":
            if not (holder := self.refresh.pop(form["refresh_token"], None)):
                raise Refusal(400, "Invalid refresh token")
            self.refreshes += 1
            return self.issue(*holder)
        code = self.codes.get(form["device_code"])
        if not code or form["grant_type"] != "urn:ietf:params:oauth:grant-type:device_code":
            raise Refusal(400, "invalid device code")
        if not code["login"]:
            raise Refusal(400, "authorization_pending" if code["login"] is None else "access_denied")
        del self.codes[form["device_code"]]
        return self.issue(code["login"], code["scopes"])
