"""The local server. Every address starts with this run's token, and only this server's own page may ask."""

import hmac
import json
import secrets
import socketserver
import sys
import threading
import traceback
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from sidegraph.errors import Doubtful, SidegraphError
from sidegraph.model.records import Actor
from sidegraph.service.review import Changed
from sidegraph.web import assets, calls, colouring

_MAX_BODY = 1 << 20
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",  # The page itself has the rest of the policy.
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(socketserver.ThreadingTCPServer):
    """The page's server. It is not `http.server`'s own, which looks up the machine's name in DNS."""

    daemon_threads = True
    request_queue_size = 64
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share a port.

    def __init__(self, root: str, by: Actor, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise SidegraphError(f"Port {port} cannot be used: {error.strerror}. Choose another.") from None
        self.root, self.by = root, by
        self.read_only = by["kind"] == "agent"
        self.token = secrets.token_urlsafe(24)
        self.hosts = [f"{host}:{self.server_address[1]}" for host in ("127.0.0.1", "localhost")]
        self.url = f"http://{self.hosts[0]}/{self.token}/"
        self.page = assets.page(root, self.token, writable=not self.read_only)
        self.tickets: set[str] = set()
        # Pygments gets ready while the browser starts.
        threading.Thread(target=colouring.colours, args=["a.py", "0"], daemon=True).start()

    def ticket(self) -> str:
        """Return an address that leads to `url` once. Other users of the machine can read a browser's command line."""
        self.tickets.add(path := f"/{secrets.token_urlsafe(24)}/")
        return f"http://{self.hosts[0]}{path}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path in self.server.tickets:
            self.server.tickets.remove(self.path)
            self._send(HTTPStatus.SEE_OTHER, "text/plain", "", Location=self.server.url)
            return
        if (name := self._admitted()) is None:
            return
        if name:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such file.")
        else:
            self._send(HTTPStatus.OK, "text/html", self.server.page)

    def do_POST(self) -> None:
        if (name := self._admitted()) is None:
            return
        try:
            answer = calls.call(self.server.root, self.server.by, name, self._arguments())
        except Doubtful as error:
            self._refuse(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
        except SidegraphError as error:
            self._refuse(HTTPStatus.CONFLICT if isinstance(error, Changed) else HTTPStatus.BAD_REQUEST, str(error))
        except Exception as error:  # noqa: BLE001  The edge of the process: the page must hear of it.
            traceback.print_exc()
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, f"Sidegraph failed: {error!r}. The terminal has details.")
        else:
            self._send(HTTPStatus.OK, "application/json", assets.encoded(answer))

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, since addresses hold the token."""

    def _admitted(self) -> str | None:
        """Return what is asked for after the token, or None if the request was refused."""
        token, slash, name = self.path.removeprefix("/").partition("/")
        host = self.headers.get("Host")
        if host not in self.server.hosts or self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            self._refuse(HTTPStatus.FORBIDDEN, "Only Sidegraph's own page may ask this server.")
        elif not slash or not hmac.compare_digest(token.encode(), self.server.token.encode()):
            self._refuse(
                HTTPStatus.FORBIDDEN, "Open the whole address that `sidegraph ui` printed. Each run has its own."
            )
        else:
            return name
        return None

    def _arguments(self) -> object:
        try:
            if not 0 <= (length := int(self.headers.get("Content-Length", ""))) <= _MAX_BODY:
                raise SidegraphError("The request is over the limit of 1 MiB.")
            return json.loads(self.rfile.read(length))
        except (ValueError, RecursionError):
            raise SidegraphError("The request needs a length and a body in JSON.") from None

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        """Send an error and end the connection, since the request's body may be unread."""
        if self.command == "GET":  # A person reads it, where the page's own calls are posted.
            self._send(status, "text/plain", message, Connection="close")
        else:
            self._send(status, "application/json", assets.encoded({"error": message}), Connection="close")

    def _send(self, status: HTTPStatus, kind: str, text: str, **more: str) -> None:
        body = text.encode(errors="replace")
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | own | more).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
