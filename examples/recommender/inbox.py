"""A webhook endpoint on loopback that accepts only what the service signed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue
from typing import Any

from standardwebhooks import Webhook, WebhookVerificationError

MAX_BYTES = 1_000_000


@contextmanager
def inbox(port: int, secret: str) -> Iterator[SimpleQueue[dict[str, Any]]]:
    """The verified events, as they come. One event may come more than once."""
    verifier = Webhook(secret)
    events: SimpleQueue[dict[str, Any]] = SimpleQueue()

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_POST(self) -> None:
            try:
                size = int(self.headers.get("content-length", 0))
                body = self.rfile.read(size if 0 < size <= MAX_BYTES else 0)
                events.put(verifier.verify(body, dict(self.headers)))
            except (ValueError, WebhookVerificationError):
                self.send_error(401, "Not signed with THINSLICE_WEBHOOK_SECRET")
            else:
                self.send_response(204)
                self.end_headers()

        def log_request(self, *_: object) -> None:
            """Refusals are still logged, by `send_error`."""

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield events
        finally:
            server.shutdown()
