"""Reading profiles."""

from dataclasses import dataclass

from thinslice_app.infra.paging import PageRequest
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs.context import Context
from thinslice_app.store import domains, profiles, subject_search
from thinslice_app.subjects.directory import Directory, Profilers
from thinslice_app.subjects.schemas import (
    FoundSubject,
    FoundSubjectPage,
    Lookup,
    LookupResult,
    Subject,
    SubjectPage,
)


@dataclass(frozen=True)
class Subjects:
    ctx: Context
    profilers: Profilers

    def get(self, subject: str, domain: str | None) -> Subject:
        with self.ctx.db.read() as conn:
            if found := Directory(conn, self.profilers, domain).these([subject]):
                return found[0]
            names = domains.names(conn, profiles.domain_ids(conn, subject))
        advice = "Post a prediction with this `subject`, and see its `in_profile`."
        if names:
            advice = f"Their clips count only with ?domain={names[0]}."
        raise Problem(404, "unknown_subject", f"This subject has no profile here. {advice}")

    def look_up(self, lookup: Lookup) -> LookupResult:
        ids = list(dict.fromkeys(lookup.ids))
        with self.ctx.db.read() as conn:
            items = Directory(conn, self.profilers, lookup.domain).these(ids)
        found = {item.id for item in items}
        return LookupResult(items=items, missing=[id for id in ids if id not in found])

    def search(self, text: str | None, request: PageRequest) -> FoundSubjectPage:
        with self.ctx.db.read() as conn:
            found = subject_search.page(conn, text, request.after, request.limit + 1)
            ids, cursor = request.cut(found, str)
            profiled, scored, kept = subject_search.counts(conn, ids)
        items = [
            FoundSubject(
                id=id,
                has_profile=id in profiled,
                predictions=scored.get(id, 0),
                domain_clips=kept.get(id, 0),
            )
            for id in ids
        ]
        return FoundSubjectPage(items=items, next_cursor=cursor)

    def page(self, domain: str | None, since: float | None, request: PageRequest) -> SubjectPage:
        if request.after is None:
            with self.ctx.db.settled():  # what this listing misses is then stamped after it began
                pass
        with self.ctx.db.read() as conn:
            directory = Directory(conn, self.profilers, domain)
            ids, cursor = request.cut(directory.after(request.after, request.limit + 1, since), str)
            return SubjectPage(items=directory.these(ids), next_cursor=cursor)
