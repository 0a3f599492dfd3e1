"""The commands that run the service."""

import base64
import secrets
from typing import Annotated

import typer

from thinslice_app.cli.options import (
    DataDir,
    Device,
    Encoders,
    Model,
    Runtime,
    read_settings,
    reported,
)
from thinslice_app.infra.keys import Scope, new_key

Host = Annotated[
    str | None,
    typer.Option(help="Anything but loopback needs an API key.", show_default="127.0.0.1"),
]


def serve(
    host: Host = None,
    port: Annotated[int | None, typer.Option(help="The port.", show_default="8000")] = None,
    data_dir: DataDir = None,
    model: Model = None,
    encoders: Encoders = None,
    device: Device = None,
    runtime: Runtime = None,
    worker: Annotated[
        bool | None,
        typer.Option(help="Score in this process too.", show_default="worker"),
    ] = None,
) -> None:
    """Run the API, the page and a worker."""
    _launch(locals(), api=True)


def worker(
    data_dir: DataDir = None,
    model: Model = None,
    encoders: Encoders = None,
    device: Device = None,
    runtime: Runtime = None,
    host: Host = None,
    worker_port: Annotated[
        int | None, typer.Option(help="Serve health and metrics on this port.")
    ] = None,
) -> None:
    """Run a worker alone, for more machines."""
    _launch(locals(), api=False)


def key(
    more_scopes: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    scope: Annotated[
        list[str] | None,
        typer.Option(help="Allow only these: predict, read, adapt, erase.", metavar="NAME..."),
    ] = None,
    webhook: Annotated[
        bool, typer.Option("--webhook", help="Make a secret for THINSLICE_WEBHOOK_SECRET instead.")
    ] = False,
) -> None:
    """Print a new key for THINSLICE_API_KEYS. With no scope, it can do everything."""
    given = [*(scope or ()), *(more_scopes or ())]
    names = [name.strip() for value in given for name in value.split(",")]
    if names and (webhook or not scope or not set(names) <= set(Scope)):
        raise typer.BadParameter(f"--scope takes {', '.join(Scope)}, and is for API keys only.")
    if webhook:
        typer.echo("whsec_" + base64.b64encode(secrets.token_bytes(32)).decode())
    else:
        typer.echo(new_key([Scope(name) for name in names]))


def _launch(options: dict[str, object], *, api: bool) -> None:
    from thinslice_app.launch import launch

    with reported():
        launch(read_settings(**options), api=api)
