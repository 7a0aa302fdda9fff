"""HTTP for Helix and OAuth, with the faults that a test has asked for."""

import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, parse_qsl, urlsplit

from fake_twitch.world import Refusal, on_loop


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def __init__(self, twitch, *arguments):
        self.twitch, self.loop = twitch, twitch.loop
        super().__init__(*arguments)

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer, headers = self.answer(body)
        if status == "drop":
            return
        written = b"" if answer is None else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(written)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(written)

    do_POST = do_DELETE = do_GET

    @on_loop
    def answer(self, body):
        url = urlsplit(self.path)
        _, service, path = url.path.split("/", 2)
        path, faults = f"/{path}", self.twitch.helix.faults
        due = next((at for at, (start, _) in enumerate(faults) if path.startswith(start)), None)
        fault, _, after = ("" if due is None else faults.pop(due)[1]).partition(" ")
        if after or not fault:
            status, answer = self.carry_out(service, path, parse_qs(url.query), body)
        if fault:
            status, answer = int(fault) if fault.isdecimal() else fault, {"message": "A fault"}
        if service == "oauth2":
            return status, answer, {}
        self.twitch.helix.calls.append((self.command, path, status))
        return status, answer, self.twitch.helix.limit_headers()

    def carry_out(self, service, path, query, body):
        try:
            if service == "oauth2":
                return 200, self.twitch.auth.answer(path, dict(parse_qsl(body.decode())), self.headers)
            return self.twitch.helix.answer(
                self.command, path, query, body and json.loads(body), self.headers
            )
        except Refusal as refusal:
            status, message = refusal.args
        except KeyError as missing:
            status, message = 400, f"Missing or unknown: {missing}"
        return status, {"status": status, "message": message}

    def log_message(self, *_):
        """Tests read the standard error."""
