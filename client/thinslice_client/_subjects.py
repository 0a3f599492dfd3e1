from collections.abc import Iterable
from datetime import datetime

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
MOST_AT_ONCE = 1000


class Subjects(Session):
    @operation
    def get_subject(self, id: str, *, domain: str | None = None) -> Steps[Subject]:
        return self._get(Subject, f"{PATH}/{segment(id)}", domain=domain)

    @operation
    def look_up(self, ids: Iterable[str], *, domain: str | None = None) -> Steps[LookupResult]:
        """Any number of profiles, and the ids that have none."""
        wanted, result = listed(ids) or [], LookupResult(items=[], missing=[])
        for start in range(0, len(wanted), MOST_AT_ONCE):
            body = given(ids=wanted[start : start + MOST_AT_ONCE], domain=domain)
            found = yield from self._call(LookupResult, "POST", f"{PATH}:lookup", json=body)
            result.items += found.items
            result.missing += found.missing
        return result

    @iteration
    def subjects(
        self,
        *,
        domain: str | None = None,
        updated_since: datetime | None = None,
        page_size: int | None = None,
        export: bool = False,
    ) -> Items[Subject]:
        """Every profile. With `export`, in one stream, which is quicker but can't be retried."""
        query = given(domain=domain, updated_since=updated_since)
        if export:
            return self._lines(Subject, f"{PATH}:export", **query)
        return self._pages(SubjectPage, PATH, limit=page_size, **query)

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
        return self._delete(f"{PATH}/{segment(id)}")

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
                found = yield from self._call(Erasures, "POST", "/v1/erasures:lookup", json=body)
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
