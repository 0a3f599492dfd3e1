"""Reading profiles."""

from dataclasses import dataclass

from thinslice_app.infra.paging import PageRequest
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs.context import Context
from thinslice_app.store import profiles, subject_search
from thinslice_app.subjects.directory import Directory, Profilers
from thinslice_app.subjects.schemas import (
    FoundSubject,
    FoundSubjectPage,
    Lookup,
    LookupResult,
    ProfileQuery,
    Subject,
    SubjectPage,
)


@dataclass(frozen=True)
class Subjects:
    ctx: Context
    profilers: Profilers

    def get(self, subject: str, query: ProfileQuery) -> Subject:
        with self.ctx.db.read() as conn:
            directory = Directory(conn, self.profilers, query)
            if found := directory.these([subject], embeddings=bool(query.include)):
                return found[0]
            if profiles.count_known(conn, [subject]):
                detail = (
                    f"None of this subject's clips counts on the model {directory.model.id!r}. "
                    "Score them again, or ask for the `model` and `domain` that scored them."
                )
                raise Problem(409, "profile_unavailable", detail)
        detail = "This subject has no profile. Post a prediction with this `subject`, and see its "
        raise Problem(404, "unknown_subject", detail + "`in_profile`.")

    def look_up(self, lookup: Lookup) -> LookupResult:
        ids = list(dict.fromkeys(lookup.ids))
        with self.ctx.db.read() as conn:
            directory = Directory(conn, self.profilers, lookup)
            items = directory.these(ids, embeddings=bool(lookup.include))
            found = {item.id for item in items}
            missing = [id for id in ids if id not in found]
            unavailable = profiles.count_known(conn, missing)
        return LookupResult(items=items, missing=missing, unavailable=unavailable)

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

    def page(self, query: ProfileQuery, since: float | None, request: PageRequest) -> SubjectPage:
        if request.after is None:
            # Wait for the writes under way, so that any change which this listing misses has a
            # later `updated_at` than its start, and the next incremental listing finds it.
            with self.ctx.db.settled():
                pass
        with self.ctx.db.read() as conn:
            directory = Directory(conn, self.profilers, query)
            ids, cursor = request.cut(directory.after(request.after, request.limit + 1, since), str)
            return SubjectPage(
                items=directory.these(ids, embeddings=bool(query.include)),
                unavailable=directory.unavailable(request.after, cursor and ids[-1], since),
                next_cursor=cursor,
            )

    def plan_export(self, query: ProfileQuery, since: float | None) -> tuple[ProfileQuery, int]:
        """The query for every page of an export, and how many subjects the export leaves out.

        The query names its model and version, so that an activation meanwhile can't mix two.
        """
        with self.ctx.db.read() as conn:
            directory = Directory(conn, self.profilers, query)
            pinned = {"model": directory.model.id, "version": directory.model.version}
            return query.model_copy(update=pinned), directory.unavailable(None, None, since)
