import warnings
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from thinslice_client._session import Session, given, listed, segment
from thinslice_client._steps import Emit, Items, Sleep, Steps, iteration, operation
from thinslice_client.models import (
    Change,
    ChangePage,
    ErasurePreview,
    Erasures,
    FoundSubject,
    FoundSubjectPage,
    LookupResult,
    Subject,
    SubjectPage,
)

PATH = "/v1/subjects"
ERASURES = "/v1/erasures:lookup"
MOST_AT_ONCE = 1000


def _same_head(subjects: list[Subject]) -> dict[str, Any]:
    """What makes later requests give profiles on the model and version of these."""
    return given(model=subjects[0].model.id, version=subjects[0].model.version) if subjects else {}


class Subjects(Session):
    @operation
    def get_subject(
        self,
        id: str,
        *,
        domain: str | None = None,
        version: int | None = None,
        model: str | None = None,
        include: Iterable[str] | None = None,
    ) -> Steps[Subject]:
        """A profile on the active base model and version, or on those that are named.

        Raises `NotFound` if no clip of theirs counts, and `Conflict` if none does on that model
        or the domain has no active version.
        """
        query = given(domain=domain, version=version, model=model, include=listed(include))
        return self._get(Subject, f"{PATH}/{segment(id)}", **query)

    @operation
    def look_up(
        self,
        ids: Iterable[str],
        *,
        domain: str | None = None,
        version: int | None = None,
        model: str | None = None,
        include: Iterable[str] | None = None,
    ) -> Steps[LookupResult]:
        """Any number of profiles, all on one model and version, and the ids that have none."""
        query = given(domain=domain, version=version, model=model, include=listed(include))
        wanted, result = listed(ids) or [], LookupResult(items=[], missing=[], unavailable=0)
        for start in range(0, len(wanted), MOST_AT_ONCE):
            body = query | {"ids": wanted[start : start + MOST_AT_ONCE]}
            found = yield from self._call(LookupResult, "POST", f"{PATH}:lookup", json=body)
            result.items += found.items
            result.missing += found.missing
            result.unavailable += found.unavailable
            query |= _same_head(found.items)
        return result

    @iteration
    def subjects(
        self,
        *,
        domain: str | None = None,
        version: int | None = None,
        model: str | None = None,
        include: Iterable[str] | None = None,
        updated_since: datetime | None = None,
        page_size: int | None = None,
        export: bool = False,
    ) -> Items[Subject]:
        """Every profile, all on one model and version. It warns if some people have none on those.

        With `export` they come in one stream, which is quicker but can't be retried.
        """
        query = given(domain=domain, version=version, model=model, include=listed(include))
        query |= given(updated_since=updated_since)
        if export:
            response = yield from self._send("GET", f"{PATH}:export", params=query, stream=True)
            yield from self._lines(Subject)
            unavailable = int(response.headers["X-Profiles-Unavailable"])
        else:
            unavailable = 0
            while True:
                page = yield from self._get(SubjectPage, PATH, limit=page_size, **query)
                for subject in page.items:
                    yield Emit(subject)
                unavailable += page.unavailable
                if not page.next_cursor:
                    break
                query |= _same_head(page.items) | {"cursor": page.next_cursor}
        if unavailable:
            message = f"{unavailable} subjects were left out, as no clip of theirs counts on this "
            warnings.warn(message + "model. Score their clips again.", stacklevel=1)

    @iteration
    def search_subjects(
        self, search: str | None = None, *, page_size: int | None = None
    ) -> Items[FoundSubject]:
        """Everyone of whom anything is stored, or those whose id holds this text."""
        query = given(search=search)
        return self._pages(FoundSubjectPage, f"{PATH}:search", limit=page_size, **query)

    @operation
    def erase_subject(self, id: str, *, timeout: float | None = None) -> Steps[None]:
        """Returns once the person has left the service's disks."""

        def was_erased() -> Steps[bool]:
            body = {"subjects": [id]}
            found = yield from self._call(Erasures, "POST", ERASURES, json=body)
            return bool(found.subjects)

        return self._delete(f"{PATH}/{segment(id)}", was_deleted=was_erased)

    @operation
    def preview_erasure(self, id: str) -> Steps[ErasurePreview]:
        """What `erase_subject` would take, and which domains it would stop."""
        return self._get(ErasurePreview, "/v1/erasures:preview", subject=id)

    @operation
    def look_up_erasures(
        self, subjects: Iterable[str] = (), *, predictions: Iterable[str] = ()
    ) -> Steps[Erasures]:
        """When each of these subjects, or predictions that named nobody, was erased, if it was."""
        result = Erasures(subjects={}, predictions={})
        for name, ids in {"subjects": subjects, "predictions": predictions}.items():
            wanted = listed(ids) or []
            for start in range(0, len(wanted), MOST_AT_ONCE):
                body = {name: wanted[start : start + MOST_AT_ONCE]}
                found = yield from self._call(Erasures, "POST", ERASURES, json=body)
                result.subjects |= found.subjects
                result.predictions |= found.predictions
        return result

    @operation
    def get_changes(
        self, cursor: str | None = None, *, limit: int = MOST_AT_ONCE
    ) -> Steps[ChangePage]:
        """One page of the change feed. The cursor `latest` passes over all that has happened."""
        return self._changes(cursor, limit)

    @iteration
    def follow(self, cursor: str | None = None, *, poll: float | None = 1.0) -> Items[Change]:
        """Each change after `cursor`, in order. A change's `id` is the cursor for the rest.

        Once caught up, it asks again every `poll` seconds, or ends if that is None.
        """
        while True:
            page = yield from self._changes(cursor, MOST_AT_ONCE)
            for change in page.items:
                yield Emit(change)
            cursor = page.next_cursor
            if not page.has_more:
                if poll is None:
                    return
                yield Sleep(poll)

    def _changes(self, cursor: str | None, limit: int) -> Steps[ChangePage]:
        return self._get(ChangePage, "/v1/changes", cursor=cursor, limit=limit)
