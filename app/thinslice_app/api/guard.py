"""Who may ask. Decided from the headers alone, before any of the body is read."""

import hashlib
import hmac
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thinslice_app.api.errors import reply
from thinslice_app.infra.keys import ANYONE, EVERY_SCOPE, Caller
from thinslice_app.infra.problems import Problem
from thinslice_app.infra.settings import Settings, is_loopback

KEYED_PATHS = ("/v1", "/metrics")
STREAMED = "thinslice.streamed"  # set in a request's scope by a reader that counts its bytes
CALLER = "thinslice.caller"
MAX_JSON_BYTES = 4_000_000


def caller_of(scope: Scope) -> Caller:
    """Who the guard found to be asking. A request that it did not admit has no scope."""
    return scope.get(CALLER) or Caller(ANYONE, frozenset())


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


def _hostname(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        keys = [key.get_secret_value() for key in settings.api_keys]
        self._keys = {_digest(key.encode()): Caller.of(key) for key in keys}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            problem = self._by_key(scope, headers) if self._keys else _by_site(scope, headers)
            if problem:
                return await reply(problem)(scope, receive, send)
            receive = _bounded(scope, receive)
        return await self._app(scope, receive, send)

    def _by_key(self, scope: Scope, headers: Headers) -> Problem | None:
        if not scope["path"].startswith(KEYED_PATHS):
            return None
        scheme, _, key = headers.get("authorization", "").partition(" ")
        presented = _digest(key.strip().encode("latin-1"))
        matches = [known for known in self._keys if hmac.compare_digest(presented, known)]
        if scheme.lower() == "bearer" and matches:
            scope[CALLER] = self._keys[matches[0]]
            return None
        detail = "Send one of the service's API keys as `Authorization: Bearer KEY`."
        return Problem(401, "unauthorized", detail, headers={"WWW-Authenticate": "Bearer"})


def _by_site(scope: Scope, headers: Headers) -> Problem | None:
    """With no key, keep out other sites' pages, which a local browser would let in."""
    host = headers.get("host", "")
    advice = "To serve others, set THINSLICE_API_KEYS: `thinslice key` makes a key."
    if not is_loopback(_hostname(host)):
        detail = f"With no API key, the service answers only as localhost. {advice}"
        return Problem(403, "foreign_host", detail)
    if headers.get("origin") not in (None, f"http://{host}"):
        detail = f"With no API key, the service answers only its own page. {advice}"
        return Problem(403, "foreign_origin", detail)
    scope[CALLER] = Caller(ANYONE, EVERY_SCOPE)
    return None


def _bounded(scope: Scope, receive: Receive) -> Receive:
    """Cap bodies that are read into memory. Starlette's own cap would answer in plain text."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        # An HTTPException is the one kind that FastAPI lets out of its body parser.
        if received > MAX_JSON_BYTES and not scope.get(STREAMED):
            raise HTTPException(413, f"A JSON body may have at most {MAX_JSON_BYTES:,} bytes")
        return message

    return counting
