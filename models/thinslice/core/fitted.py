"""Digests of a model's training videos, on which its accuracy would look better than it is."""

from collections.abc import Iterable
from pathlib import Path

from thinslice.core.bundle import Bundle

FITTED = "fitted.txt"  # folders of formats 1 and 2 have none
DIGITS = 12


def record_fitted(folder: Path, digests: Iterable[str]) -> None:
    lines = sorted({f"{digest[:DIGITS]}\n" for digest in digests})
    (folder / FITTED).write_text("".join(lines), "utf-8")


def fitted_among(bundle: Bundle, digests: Iterable[str]) -> set[str]:
    """Those of these SHA-256 digests of videos that the model was fitted on."""
    path = bundle.folder / FITTED
    known = set(path.read_text("utf-8").split()) if path.exists() else set()
    return {digest for digest in digests if digest[:DIGITS] in known}
