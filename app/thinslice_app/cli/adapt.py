"""`thinslice adapt`."""

from pathlib import Path
from typing import Annotated

import typer

from thinslice_app.cli.options import Device, Encoders, Model, Runtime, read_settings, reported
from thinslice_app.cli.progress import progress_bars


def adapt(
    clips: Annotated[
        Path,
        typer.Argument(exists=True, help="A folder of videos, or a domain's archive to fit again."),
    ],
    out: Annotated[
        Path,
        typer.Option(dir_okay=False, help="The archive to write. Its report is written beside it."),
    ],
    labels: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, dir_okay=False, help="A table of ratings or comparisons. Repeat for more."
        ),
    ] = None,
    traits: Annotated[
        str | None, typer.Option(help="Traits of your own, with commas: trustworthy,dominant.")
    ] = None,
    scale: Annotated[
        str | None, typer.Option(help="The ratings' range, such as 1-5.", show_default="0-1")
    ] = None,
    columns: Annotated[
        str | None, typer.Option(help='JSON that maps headings to ours: {"Q1_1": "openness"}.')
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(help="A column to report errors by.", show_default="any with a few values"),
    ] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="A CSV file for the pairs most worth comparing next."),
    ] = None,
    source: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Another domain's archive, to learn from."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The domain's name.", show_default="that of --out")
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="How the Big Five are fitted.", show_default="auto")
    ] = None,
    model: Model = None,
    encoders: Encoders = None,
    device: Device = None,
    runtime: Runtime = None,
) -> None:
    """Fit a domain with no server, for predict --domain, evaluate --domain or a service."""
    if out.suffix.lower() != ".zip":
        raise typer.BadParameter("--out must end in .zip.")
    if not clips.is_dir() and (labels or traits or scale or columns):
        raise typer.BadParameter("An archive has its own labels. To change them, name a folder.")
    for target in filter(None, (out, pairs)):
        if not target.parent.is_dir():
            raise typer.BadParameter(
                f"There is no folder {target.parent} to write {target.name} in."
            )
    if pairs and pairs.resolve() in [each.resolve() for each in labels or ()]:
        raise typer.BadParameter("--pairs would overwrite your labels. Name another file.")

    from thinslice_app.cli.study import fitting, inputs, outputs

    with reported(), progress_bars() as progress:
        settings = read_settings(model=model, encoders=encoders, device=device, runtime=runtime)
        name = inputs.domain_name(name, out)
        with inputs.opened(clips, labels or [], traits, scale, columns) as study:
            for note in study.notes:
                typer.echo(note, err=True)
            inputs.check_columns(study, by or [])
            fitted = fitting.fit(study, name, method, source or [], out, settings, progress)
            written = outputs.write(study, fitted, out, by or [], pairs)
    for line in outputs.summary(fitted.report):
        typer.echo(line)
    typer.echo(f"Wrote {', '.join(map(str, written))}.")
