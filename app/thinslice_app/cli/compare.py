"""`thinslice compare`."""

from pathlib import Path
from typing import Annotated

import typer

from thinslice_app.cli.options import Device, Encoders, Runtime, read_settings, reported


def compare(
    model: Annotated[Path, typer.Option(help="The folder of the model that you may switch to.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, help="Videos, or folders to search for them."),
    ] = None,
    manifest: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A backfill's table of videos.")
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(help="The model in use. By default THINSLICE_MODEL, or else the bundled one."),
    ] = None,
    sample: Annotated[int, typer.Option(min=3, help="How many of the videos to score.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    encoders: Encoders = None,
    device: Device = None,
    runtime: Runtime = None,
) -> None:
    """Score a sample of your videos with two models, and show how their scores differ."""
    if not paths and not manifest:
        raise typer.BadParameter("Name a video, a folder or a --manifest.")

    from thinslice_app.cli.backfill.comparison import compare_models, print_comparison

    with reported():
        old, new = (
            read_settings(model=folder, encoders=encoders, device=device, runtime=runtime)
            for folder in (against, model)
        )
        found = compare_models(paths or [], manifest, sample, old, new)
    if as_json:
        print(found.model_dump_json())
    else:
        print_comparison(found)
