"""Listening on a port until told to stop."""

import signal
import socket
from collections.abc import Callable
from types import FrameType

import uvicorn

from comity.errors import ComityError
from comity.server.app import create_app
from comity.server.service import Service

_SHUTDOWN_SECONDS = 60


class Server(uvicorn.Server):
    """:param on_ready: called with the server's address once it answers."""

    def __init__(self, service: Service, host: str, port: int, on_ready: Callable[[str], None]) -> None:
        config = uvicorn.Config(
            create_app(service),
            access_log=False,  # Perspective's clients put their key in the URL
            log_level="warning",
            server_header=False,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._service, self._on_ready = service, on_ready
        self._socket = _bound(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        with self._socket:
            super().run([self._socket])

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Being told to stop is no failure, so the signal is not raised again. A second one stops at once."""
        signal.signal(sig, signal.SIG_DFL)
        self.should_exit = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._on_ready(self.url)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stopping.set()
        await super().shutdown(sockets)


def _bound(host: str, port: int) -> socket.socket:
    """Bound at once, so that a port in use is an early error, but not listening until the model is warm."""
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    # On Windows, SO_REUSEADDR would let two servers share a port.
    bound.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
    try:
        bound.bind((host, port))
    except OSError as error:
        bound.close()
        raise ComityError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from None
    return bound
