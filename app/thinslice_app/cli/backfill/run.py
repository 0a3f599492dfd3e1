"""One run of `thinslice predict`, from its options to its last row."""

import os
import secrets
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, cast

from thinslice.core.bundle import BUNDLED, Bundle
from thinslice.core.errors import InputError, SetupError, ThinsliceError
from thinslice.core.limits import Limits
from thinslice.media.decoders import Decoders
from thinslice_app.cli.backfill.entries import Entry, Search
from thinslice_app.cli.backfill.formats import INCLUDED, included_cells
from thinslice_app.cli.backfill.manifest import read_manifest
from thinslice_app.cli.backfill.output import Output
from thinslice_app.cli.backfill.report import Reporter, failure, print_table
from thinslice_app.cli.backfill.scorers import ArchivedDomain, Local, Predictor, Remote, Server
from thinslice_app.infra.release import EARLIER_BUNDLED
from thinslice_app.infra.settings import Settings
from thinslice_app.models.scorer import load_pipeline
from thinslice_app.predictions.export import flat
from thinslice_app.predictions.schemas import Include
from thinslice_client.models import Prediction

FLAWED_VIDEOS = ("too_long", "too_many_pixels", "truncated")  # failures, and not other files


@dataclass(frozen=True)
class Backfill:
    paths: list[Path]
    manifest: Path | None
    out: Path | None
    server: Server | None
    include: list[str]
    as_json: bool
    settings: Settings
    domain: ArchivedDomain | None = None  # only without a server

    def run(self) -> bool:
        """Whether every video was scored."""
        if unknown := set(self.include) - set(Include):
            detail = f"--include takes {', '.join(Include)}, not {min(unknown)!r}."
            raise InputError("invalid_option", detail)
        if not self.as_json and (unfit := set(self.include) - set(INCLUDED if self.out else ())):
            where = "fit in --out's columns" if self.out else "fit on the screen"
            detail = f"What --include {min(unfit)} adds doesn't {where}. Add --json."
            raise InputError("invalid_option", detail)
        reporter, failed, shown = Reporter(), 0, []
        with ExitStack() as stack:
            output = stack.enter_context(Output(self.out, self.include)) if self.out else None
            entries = find_entries(
                self.paths, self.manifest, self.settings.limits, reporter, output
            )
            if not self.server and (remote := next((e for e in entries if not e.file), None)):
                detail = f"{remote.name} is an address, which only a service reads. Add --server."
                raise InputError("invalid_option", detail)
            predictor = stack.enter_context(closing(self._predictor(output)))
            reporter.note(predictor.terms)
            left = self._begin(output, predictor, entries, reporter) if output else entries
            # With a file, a row is written the moment it is ready, so that a kill loses none.
            results = stack.enter_context(closing(score(predictor, left, in_order=not output)))
            for entry, prediction in reporter.track(results, len(left)):
                failed += prediction.traits is None
                if prediction.traits and "embedding" in self.include and not prediction.embedding:
                    detail = "The service keeps no embeddings, as THINSLICE_KEEP_EMBEDDINGS is off."
                    raise SetupError("embeddings_off", detail)
                if output:
                    _write(output, entry, prediction, reporter)
                if self.as_json:
                    with_path = prediction.model_copy(update={"path": entry.name})
                    print(with_path.model_dump_json(), flush=True)
                elif not output:
                    shown.append((entry, prediction))
            if output:
                output.forget(predictor.erased)  # for erasures during the run
                models = output.finish()
                reporter.note(
                    f"{self.out}: {len(left) - failed} scored, {len(entries) - len(left)} there "
                    f"already, {failed} failed, {reporter.skipped} skipped."
                )
                for model in models.keys() - {predictor.model_id}:
                    reporter.note(
                        f"{models[model]} of its rows are still from the model {model}, and can't "
                        "be compared with the rest. Name their videos to replace them."
                    )
        if shown:
            print_table(shown)
        return not failed

    def _begin(
        self, output: Output, predictor: Predictor, entries: list[Entry], reporter: Reporter
    ) -> list[Entry]:
        """Gives the entries that the output lacks."""
        output.forget(predictor.erased)
        domain, version = self.server.domain if self.server else None, None
        if self.domain:
            domain, version = self.domain.name, self.domain.version
        lacking = output.begin(predictor.model_id, domain, version, {each.key for each in entries})
        if output.outdated:
            reporter.note(
                f"{output.outdated} rows are from another model than {predictor.model_id} or from "
                "another fit, or lack an included part. They are scored again, and replaced."
            )
        return [each for each in entries if each.key in lacking]

    def _predictor(self, output: Output | None) -> Predictor:
        if self.server:
            run_id = output.run_id if output else secrets.token_hex(16)
            return Remote(self.server, self.include, run_id)
        if output and not self.settings.model:
            _refuse_accidental_switch(output)
        return Local(load_pipeline(self.settings), self.include, self.domain)


def _refuse_accidental_switch(output: Output) -> None:
    """A forgotten --model must not have the bundled model replace another model's scores."""
    if chosen := output.models - {Bundle.open().id, *EARLIER_BUNDLED}:
        raise InputError(
            "out_mismatch",
            f"{output.path} holds scores of the model {min(chosen)}, but no model was named. Add "
            f"--model with its folder. To replace them with the bundled model's: --model {BUNDLED}",
        )


def _write(output: Output, entry: Entry, prediction: Prediction, reporter: Reporter) -> None:
    row = flat(cast(Any, prediction))  # the client's model has the same fields
    row |= included_cells(prediction)
    if row["error"] != "subject_erased":
        output.add({"video": entry.name, "path": entry.path} | row)
    if prediction.traits is None:
        reporter.note(failure(entry, prediction))


def find_entries(
    paths: list[Path],
    manifest: Path | None,
    limits: Limits,
    reporter: Reporter,
    output: Output | None = None,
) -> list[Entry]:
    """The manifest's rows, then the files that it doesn't name. Each comes once."""
    listed = read_manifest(manifest, reporter.note) if manifest else []
    entries: dict[bytes, Entry] = {}
    for entry in listed:
        if entries.setdefault(entry.key, entry) is not entry:
            reporter.skip(entry.name, "An earlier row of the manifest is the same.")
    named = {entry.path for entry in listed}
    own = [*(output.files if output else ()), *filter(None, [manifest])]
    with ExitStack() as stack:
        decoders = cache(lambda: stack.enter_context(Decoders(limits)))

        def judge(entry: Entry) -> str | None:
            known = entry.path in named or (output and entry.path in output.paths)
            return None if known else _why_not_a_video(decoders().check, entry)

        search = Search(judge, reporter.skip, {Path(os.path.abspath(each)) for each in own})  # noqa: PTH100
        for entry in (each for path in paths for each in search.under(path)):
            if entry.path not in named:
                entries.setdefault(entry.key, entry)
    return list(entries.values())


def _why_not_a_video(check: Callable[[Path], float], entry: Entry) -> str | None:
    """Judged here, so that a folder's other files are never sent to a server."""
    try:
        check(Path(entry.location))
    except SetupError:
        raise
    except ThinsliceError as error:
        return (
            None
            if error.code in FLAWED_VIDEOS
            else error.detail.partition(". ")[0].rstrip(".") + "."
        )
    return None


def score(
    predictor: Predictor, entries: list[Entry], in_order: bool
) -> Generator[tuple[Entry, Prediction], None, None]:
    # This pool's threads, unlike an executor's, don't hold up the exit after Ctrl-C or an error.
    with ThreadPool(predictor.concurrency) as pool:
        each_result = pool.imap if in_order else pool.imap_unordered
        yield from each_result(lambda entry: (entry, predictor.predict(entry)), entries)
