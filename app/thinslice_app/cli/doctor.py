"""`thinslice doctor`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from thinslice_app.cli.options import Device, Encoders, Model, Runtime, read_settings, reported

if TYPE_CHECKING:
    from thinslice.doctor import Diagnosis

ROW = "{:<8}{:<12}{:>9}{:>13}{:>16}{:>10}"


def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    download: Annotated[
        bool, typer.Option("--download", help="Only fill the caches, for use offline.")
    ] = False,
    model: Model = None,
    encoders: Encoders = None,
    device: Device = None,
    runtime: Runtime = None,
) -> None:
    """Say what this machine will run on and why, and try the sample on each usable runtime.

    Exits with 1 if the chosen runtime fails or gives wrong scores.
    """
    from thinslice.doctor import diagnose, fill_caches
    from thinslice_app.store import sqlite_version

    with reported():
        asked = read_settings(model=model, encoders=encoders, device=device, runtime=runtime)
        if download:
            filled = fill_caches(asked.model, runtime=asked.runtime, encoders=asked.encoders)
            folders = list(map(str, filled))
            text = f"The model now runs offline, from {' and '.join(folders)}."
            typer.echo(json.dumps({"ok": True, "caches": folders}) if as_json else text)
            return
        typer.echo("Trying each runtime. The first time, this takes a few minutes.", err=True)
        found = diagnose(
            asked.model, device=asked.device, runtime=asked.runtime, encoders=asked.encoders
        )
    found.system["sqlite"] = sqlite_version.VERSION
    if not asked.database_url and (warning := sqlite_version.warning()):
        found.advice.append(warning)
    typer.echo(found.model_dump_json(indent=2) if as_json else "\n".join(lines(found)))
    raise typer.Exit(0 if found.ok else 1)


def lines(found: "Diagnosis") -> Iterator[str]:
    for name, value in {**found.system, "model": found.model}.items():
        yield f"{name:<16}{value}"
    chosen = f"Runs on {found.runtime} ({found.device})." if found.runtime else "Can't run."
    yield f"\n{chosen} {found.reason}\n"
    yield ROW.format("Device", "Runtime", "Start, s", "One clip, s", "Clips a second", "Distance")
    for trial in found.trials:
        figures = trial.start_seconds, trial.clip_seconds, trial.clips_a_second, trial.distance
        row = ROW.format(trial.device, trial.name, *("" if x is None else x for x in figures))
        yield f"{row.rstrip()}  failed: {trial.error}" if trial.error else row
    yield ""
    yield from found.advice or ["Nothing needs changing." if found.ok else found.reason]
