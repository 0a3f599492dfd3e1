"""`thinslice predict`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from thinslice_app.cli.options import Device, Encoders, Model, Runtime, read_settings, reported

if TYPE_CHECKING:
    from thinslice_app.infra.settings import Settings


class Profile(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


def predict(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, help="Videos, or folders to search for them."),
    ] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A table of video, subject and reference."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="A .csv, .jsonl or .parquet file. A second run resumes."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one prediction a line.")] = False,
    include: Annotated[
        list[str] | None,
        typer.Option(
            help="Add embedding, measures; with --json, also alignment, contributions, segments."
        ),
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Score through this service, and not here.")
    ] = None,
    key: Annotated[
        str | None, typer.Option(envvar="THINSLICE_API_KEY", help="The service's API key.")
    ] = None,
    domain: Annotated[
        str | None,
        typer.Option(help="A domain's archive to score with, or with --server a domain's name."),
    ] = None,
    profile: Annotated[
        Profile | None, typer.Option(help="With --server: whether clips count toward profiles.")
    ] = None,
    allow_erased: Annotated[
        bool,
        typer.Option("--allow-erased", help="With --server: score people who were erased."),
    ] = False,
    model: Model = None,
    encoders: Encoders = None,
    device: Device = None,
    runtime: Runtime = None,
) -> None:
    """Score files, folders or a manifest. Exits with 1 if any video can't be scored."""
    if not paths and not manifest:
        raise typer.BadParameter("Name a video, a folder or a --manifest.")
    if server and (model or encoders or device or runtime):
        raise typer.BadParameter("With --server, the service chooses the model and what runs it.")
    if not server and (profile or allow_erased):
        raise typer.BadParameter("Profiles and erasures are kept by a service. Add --server URL.")
    if domain and not server and not Path(domain).is_file():
        raise typer.BadParameter(
            f"There is no archive at {domain}. For a service's domain, add --server URL."
        )
    if domain and server and domain.lower().endswith(".zip") and Path(domain).is_file():
        raise typer.BadParameter("To score with an archive, leave out --server, or import it.")

    from thinslice.core.bundle import Bundle
    from thinslice_app.cli.backfill.run import Backfill
    from thinslice_app.cli.backfill.scorers import ArchivedDomain, Server

    parts = [name.strip() for value in include or () for name in value.split(",")]
    with reported():
        settings = read_settings(model=model, encoders=encoders, device=device, runtime=runtime)
        remote = archived = None
        if server:
            remote = Server(
                server, key or _own_key(server, settings), domain, profile, allow_erased
            )
        elif domain:
            archived = ArchivedDomain.read(Path(domain), Bundle.open(settings.model))
        backfill = Backfill(paths or [], manifest, out, remote, parts, as_json, settings, archived)
        all_scored = backfill.run()
    raise typer.Exit(0 if all_scored else 1)


def _own_key(url: str, settings: "Settings") -> str | None:
    """A service on this machine is offered its own first key. No other host is."""
    from thinslice_app.infra.settings import is_loopback

    if settings.api_keys and is_loopback(urlsplit(url).hostname or ""):
        return settings.api_keys[0].get_secret_value()
    return None
