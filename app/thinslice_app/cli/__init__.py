"""The command line. Each command imports what it needs when it runs, so that help is quick."""

from typing import Annotated

import typer

from thinslice_app.cli.adapt import adapt
from thinslice_app.cli.compare import compare
from thinslice_app.cli.doctor import doctor
from thinslice_app.cli.predict import predict
from thinslice_app.cli.serve import key, serve, worker
from thinslice_app.cli.train import evaluate, train

app = typer.Typer(
    help="Apparent Big Five personality from short video. "
    "Every setting is also a THINSLICE_* variable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve, worker, predict, compare, adapt, train, evaluate, doctor, key):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from thinslice.core.bundle import Bundle
        from thinslice_app.infra.release import RELEASE

        typer.echo(f"thinslice {RELEASE}, bundled model {Bundle.open().id}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            help="Print the release and the bundled model's id.",
            callback=_print_version,
            is_eager=True,
        ),
    ] = False,
) -> None:
    pass
