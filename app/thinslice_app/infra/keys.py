"""API keys. A key's scopes are part of its text, so that one variable says who may do what."""

import hashlib
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

ANYONE = ""  # stands for the fingerprint in what was posted while the service had no keys


class Scope(StrEnum):
    PREDICT = "predict"
    READ = "read"
    ADAPT = "adapt"
    ERASE = "erase"


EVERY_SCOPE = frozenset(Scope)
_NAME = f"(?:{'|'.join(Scope)})"
_SECRET = "[A-Za-z0-9_-]{43}"
_UNSCOPED = re.compile(f"ts_{_SECRET}")
_SCOPED = re.compile(rf"ts\.((?:{_NAME}\.)+){_SECRET}")
# After a slip in copying a scoped key, its start, a scope's name or its end is still there.
_LOOKS_SCOPED = re.compile(rf"\bts(\.|$|[_-]{_NAME})|{_NAME}\.|\.{_SECRET}$", re.IGNORECASE)


@dataclass(frozen=True)
class Caller:
    """Whoever makes a request: the fingerprint of their key, and what they may do."""

    fingerprint: str
    scopes: frozenset[Scope]

    @classmethod
    def of(cls, key: str) -> "Caller":
        # Slow, as the fingerprint is logged and an operator may have chosen a weak key.
        fingerprint = hashlib.pbkdf2_hmac("sha256", key.encode(), b"thinslice", 20_000).hex()[:12]
        return cls(fingerprint, scopes_of(key))

    def may_read(self, fingerprint: str) -> bool:
        """Whether it may read what the key with this fingerprint posted."""
        return Scope.READ in self.scopes or fingerprint == self.fingerprint

    def may_cancel(self, fingerprint: str) -> bool:
        """Whether it may cancel a prediction that the key with this fingerprint posted."""
        return self.scopes == EVERY_SCOPE or fingerprint == self.fingerprint


def scopes_of(key: str) -> frozenset[Scope]:
    """The scopes that a key names, or every scope for a key that was made without any.

    Raises ValueError for a key that looks scoped but is malformed, so that a slip never widens it.
    """
    if scoped := _SCOPED.fullmatch(key):
        return frozenset(map(Scope, scoped[1].rstrip(".").split(".")))
    if _LOOKS_SCOPED.search(key) and not _UNSCOPED.fullmatch(key):
        raise ValueError(
            f"looks scoped but is malformed. A scoped key is `ts.`, then each of its scopes "
            f"({', '.join(Scope)}) in lower case with a dot after it, then 43 letters, digits, "
            "`-` or `_`. Copy it again, or make a new one with `thinslice key`"
        )
    return EVERY_SCOPE


def new_key(scopes: Collection[Scope] = ()) -> str:
    secret = secrets.token_urlsafe(32)
    named = [scope for scope in Scope if scope in scopes]
    return ".".join(["ts", *named, secret]) if named else f"ts_{secret}"
