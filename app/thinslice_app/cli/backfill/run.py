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

from thinslice.core.errors import InputError, SetupError, ThinsliceError
from thinslice.media.decoders import Decoders
from thinslice_app.cli.backfill.entries import Entry, Search
from thinslice_app.cli.backfill.formats import INCLUDED, included_cells
from thinslice_app.cli.backfill.manifest import read_manifest
from thinslice_app.cli.backfill.output import Output
from thinslice_app.cli.backfill.report import Reporter, failure, print_table
from thinslice_app.cli.backfill.scorers import Local, Predictor, Remote, Server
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
            entries = self._entries(reporter, output)
            predictor = stack.enter_context(closing(self._predictor(output)))
            reporter.note(predictor.terms)
            if output:
                output.forget(predictor.erased)
            left = [each for each in entries if not output or each.key not in output.scored]
            if output:
                domain = self.server.domain if self.server else None
                output.begin(predictor.model_id, domain, {each.key for each in left})
            # With a file, a row is written the moment it is ready, so that a kill loses none.
            results = stack.enter_context(closing(_score(predictor, left, in_order=not output)))
            for entry, prediction in reporter.track(results, len(left)):
                failed += prediction.traits is None
                if output:
                    row = flat(cast(Any, prediction))  # the client's model has the same fields
                    if row["error"] != "subject_erased":
                        named = {"video": entry.name, "path": entry.path}
                        output.add(named | row | included_cells(prediction))
                    if prediction.traits is None:
                        reporter.note(failure(entry, prediction))
                if self.as_json:
                    with_path = prediction.model_copy(update={"path": entry.name})
                    print(with_path.model_dump_json(), flush=True)
                elif not output:
                    shown.append((entry, prediction))
            if output:
                output.forget(predictor.erased)  # for erasures during the run
                output.finish()
                reporter.note(
                    f"{self.out}: {len(left) - failed} scored, {len(entries) - len(left)} there "
                    f"already, {failed} failed, {reporter.skipped} skipped."
                )
        if shown:
            print_table(shown)
        return not failed

    def _entries(self, reporter: Reporter, output: Output | None) -> list[Entry]:
        """The manifest's rows, then the files that it doesn't name. Each comes once."""
        listed = read_manifest(self.manifest, reporter.note) if self.manifest else []
        if not self.server and (remote := next((e for e in listed if not e.file), None)):
            detail = f"{remote.name} is an address, which only a service reads. Add --server."
            raise InputError("invalid_option", detail)
        entries: dict[bytes, Entry] = {}
        for entry in listed:
            if entries.setdefault(entry.key, entry) is not entry:
                reporter.skip(entry.name, "An earlier row of the manifest is the same.")
        named = {entry.path for entry in listed}
        own = [*(output.files if output else ()), *filter(None, [self.manifest])]
        with ExitStack() as stack:
            decoders = cache(lambda: stack.enter_context(Decoders(self.settings.limits)))

            def judge(entry: Entry) -> str | None:
                known = entry.path in named or (output and entry.key in output.scored)
                return None if known else _why_not_a_video(decoders().check, entry)

            search = Search(judge, reporter.skip, {Path(os.path.abspath(each)) for each in own})  # noqa: PTH100
            for entry in (each for path in self.paths for each in search.under(path)):
                if entry.path not in named:
                    entries.setdefault(entry.key, entry)
        return list(entries.values())

    def _predictor(self, output: Output | None) -> Predictor:
        if self.server:
            run_id = output.run_id if output else secrets.token_hex(16)
            return Remote(self.server, self.include, run_id)
        return Local(load_pipeline(self.settings), self.include)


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


def _score(
    predictor: Predictor, entries: list[Entry], in_order: bool
) -> Generator[tuple[Entry, Prediction], None, None]:
    # This pool's threads, unlike an executor's, don't hold up the exit after Ctrl-C or an error.
    with ThreadPool(predictor.concurrency) as pool:
        each_result = pool.imap if in_order else pool.imap_unordered
        yield from each_result(lambda entry: (entry, predictor.predict(entry)), entries)
