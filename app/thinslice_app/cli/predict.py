"""`thinslice predict`."""

from pathlib import Path
from typing import Annotated

import typer

from thinslice_app.cli.options import Device, Encoders, Model, Runtime, read_settings, reported


def predict(
    paths: Annotated[
        list[Path], typer.Argument(exists=True, help="Videos, or folders to search for them.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one prediction a line.")] = False,
    include: Annotated[
        list[str] | None, typer.Option(help="With --json: alignment, contributions.")
    ] = None,
    model: Model = None,
    encoders: Encoders = None,
    device: Device = None,
    runtime: Runtime = None,
) -> None:
    """Score files or folders, with no server. Exits with 1 if any file can't be scored."""
    from thinslice_app.cli import batch

    with reported():
        settings = read_settings(model=model, encoders=encoders, device=device, runtime=runtime)
        all_scored = batch.score(batch.find_videos(paths), settings, include or [], as_json)
    raise typer.Exit(0 if all_scored else 1)
