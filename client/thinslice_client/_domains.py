import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack

from thinslice_client._files import File, part
from thinslice_client._service import job_path
from thinslice_client._session import Session, given, listed, once, require_success, segment
from thinslice_client._steps import Items, Steps, iteration, operation
from thinslice_client.models import (
    Domain,
    DomainPage,
    DomainSummary,
    EditedDomain,
    LabelPreview,
    Suggestions,
    VersionDetail,
)

D = TypeVar("D", Domain, EditedDomain)
PATH = "/v1/domains"


class JobOptions(TypedDict, total=False):
    wait: bool  # True unless given
    timeout: float | None
    idempotency_key: str | None
    activate: bool  # False fits a version without making it the active one


class LabelOptions(TypedDict, total=False):
    scale: str | None  # the labels' range, such as "1-5"
    columns: Mapping[str, str] | None  # the table's headings, mapped to ours
    traits: Iterable[str]  # your own, beside the Big Five
    ratings: Iterable[Mapping[str, Any]]  # each with `clip`, `trait`, `value` and perhaps `rater`
    ratings_scale: str | None  # their range, where it is not the table's
    comparisons: Iterable[Mapping[str, Any]]  # each with `left`, `right`, `trait` and `winner`
    subjects: Mapping[str, str | None]  # the person in each clip, by its file name


class FitOptions(JobOptions, LabelOptions, total=False):
    source: Iterable[str]  # addresses of videos
    sources: Iterable[str]  # other labelled domains to learn from
    method: str | None


def _path(name: str, *rest: str) -> str:
    return "/".join([PATH, *map(segment, (name, *rest))])


def _if_match(etag: str | None) -> dict[str, str]:
    return {"If-Match": etag} if etag else {}


def _form(files: Mapping[str, Iterable[File | None]], fields: Mapping[str, Any]) -> list[Any]:
    """Texts go as parts too, or httpx would send a form with no file in another encoding."""
    parts: list[Any] = []
    for name, value in given(**fields).items():
        if name in ("ratings", "comparisons"):
            texts = [json.dumps(list(value))]
        elif isinstance(value, Mapping | int):
            texts = [json.dumps(value)]
        else:
            texts = listed(value) or []
        parts += [(name, (None, text)) for text in texts]
    return parts + [part(name, file) for name, each in files.items() for file in each if file]


def _fields(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are the service's. It refuses any that it doesn't know."""
    ours = ("wait", "timeout", "idempotency_key")
    return {"activate": True} | {name: value for name, value in options.items() if name not in ours}


class Domains(Session):
    @operation
    def create_domain(
        self,
        name: str,
        videos: Iterable[File] = (),
        labels: File | None = None,
        **options: Unpack[FitOptions],
    ) -> Steps[EditedDomain]:
        """Register clips, with a label table or without, and adapt to them."""
        form = _form({"videos": videos, "labels": [labels]}, _fields(options) | {"name": name})
        return self._start(EditedDomain, "POST", PATH, options, files=form)

    @operation
    def add_clips(
        self,
        name: str,
        videos: Iterable[File] = (),
        labels: File | None = None,
        *,
        base_version: int | None = None,
        remove: Iterable[str] | None = None,
        clear_sources: bool | None = None,
        if_match: str | None = None,
        **options: Unpack[FitOptions],
    ) -> Steps[EditedDomain]:
        """Fit a new version with more clips or corrected labels, and without those in `remove`."""
        fields = {"base_version": base_version, "remove": remove, "clear_sources": clear_sources}
        form = _form({"videos": videos, "labels": [labels]}, _fields(options) | fields)
        return self._start(
            EditedDomain, "POST", _path(name, "clips"), options, if_match, files=form
        )

    @operation
    def delete_clip(
        self,
        name: str,
        filename: str,
        *,
        base_version: int | None = None,
        if_match: str | None = None,
        **options: Unpack[JobOptions],
    ) -> Steps[Domain]:
        """Fit a new version without this clip. Earlier versions keep it."""
        path = _path(name, "clips", filename)
        query = given(**_fields(options), base_version=base_version)
        return self._start(Domain, "DELETE", path, options, if_match, params=query)

    @operation
    def import_domain(
        self,
        archive: File,
        *,
        name: str | None = None,
        replace: bool | None = None,
        allow_erased: bool | None = None,
        **options: Unpack[JobOptions],
    ) -> Steps[Domain]:
        """Take in what `export_domain` wrote. With `replace`, it becomes the next version.

        An archive that holds an erased person is refused, unless `allow_erased` is set.
        """
        fields = {"name": name, "replace": replace, "allow_erased": allow_erased}
        form = _form({"archive": [archive]}, _fields(options) | fields)
        return self._start(Domain, "POST", f"{PATH}:import", options, files=form)

    def _start(
        self,
        model: type[D],
        method: str,
        path: str,
        options: JobOptions,
        if_match: str | None = None,
        **parts: Any,
    ) -> Steps[D]:
        """The domain as it is once the request's job has succeeded, with that as its `job`."""
        headers = once(options.get("idempotency_key")) | _if_match(if_match)
        started = yield from self._call(model, method, path, headers=headers, **parts)
        if not options.get("wait", True):
            return started
        job = yield from self._finish(started.job, job_path(started.job.id))
        require_success(job)
        latest = yield from self._get(Domain, _path(started.name))
        return started.model_copy(update=dict(latest) | {"job": job})

    @operation
    def get_domain(self, name: str) -> Steps[Domain]:
        return self._get(Domain, _path(name))

    @iteration
    def domains(self, *, page_size: int | None = None) -> Items[DomainSummary]:
        """Each domain's state. `get_domain` gives its clips and versions."""
        return self._pages(DomainPage, PATH, limit=page_size)

    @operation
    def get_version(self, name: str, version: int) -> Steps[VersionDetail]:
        """One version, with each of its clips' labels and scores."""
        return self._get(VersionDetail, _path(name, "versions", str(version)))

    @operation
    def activate_version(
        self, name: str, version: int, *, if_match: str | None = None
    ) -> Steps[Domain]:
        """Release a version, or roll back. `if_match` is the domain's `etag`, here as elsewhere."""
        path, body = _path(name, "active-version"), {"version": version}
        return self._call(Domain, "PUT", path, json=body, headers=_if_match(if_match))

    @operation
    def get_suggestions(
        self, name: str, *, limit: int | None = None, version: int | None = None
    ) -> Steps[Suggestions]:
        """The unlabelled clips that are most worth labelling next, and the pairs to compare."""
        return self._get(Suggestions, _path(name, "suggestions"), limit=limit, version=version)

    @operation
    def preview_labels(
        self,
        labels: File | None = None,
        *,
        filenames: Iterable[str] | None = None,
        domain: str | None = None,
        base_version: int | None = None,
        remove: Iterable[str] | None = None,
        **options: Unpack[LabelOptions],
    ) -> Steps[LabelPreview]:
        """What an edit with these labels would store. Nothing is stored."""
        fields = {"filenames": filenames, "domain": domain, "base_version": base_version}
        form = _form({"labels": [labels]}, {**fields, "remove": remove, **options})
        return self._call(LabelPreview, "POST", "/v1/labels:preview", files=form)

    @operation
    def download_clip(
        self, name: str, filename: str, to: str | os.PathLike[str], *, version: int | None = None
    ) -> Steps[Path]:
        return self._download(_path(name, "clips", filename), Path(to), version=version)

    @operation
    def download_report(
        self, name: str, version: int, to: str | os.PathLike[str], *, by: Iterable[str] = ()
    ) -> Steps[Path]:
        """Write a version's report as Markdown, with errors `by` these columns of its labels."""
        path = _path(name, "versions", str(version), "report")
        return self._download(path, Path(to), by=listed(by))

    @operation
    def download_plot(self, name: str, version: int, to: str | os.PathLike[str]) -> Steps[Path]:
        """Write the report's picture, which it looks for beside itself as `report.svg`."""
        return self._download(_path(name, "versions", str(version), "report.svg"), Path(to))

    @operation
    def export_domain(
        self, name: str, to: str | os.PathLike[str], *, version: int | None = None
    ) -> Steps[Path]:
        """Write one version as a ZIP file, with its videos."""
        return self._download(f"{_path(name)}:export", Path(to), version=version)

    @operation
    def delete_domain(
        self,
        name: str,
        *,
        delete_predictions: bool = False,
        if_match: str | None = None,
        timeout: float | None = None,
    ) -> Steps[None]:
        """Returns once it has left the service's disks. Its predictions stay unless asked for."""
        query = {"predictions": "delete"} if delete_predictions else {}
        return self._delete(_path(name), headers=_if_match(if_match), params=query)
