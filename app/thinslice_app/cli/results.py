"""What `thinslice train` and `thinslice evaluate` print."""

import shlex
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from thinslice.core.bundle import Bundle

FIGURES = ("accuracy", "pearson", "ccc", "constant_accuracy", "coverage")
GROUP_FIGURES = ("accuracy", "coverage", "signed_error")


def print_results(results: dict[str, Any]) -> None:
    for name, reason in results["skipped"].items():
        typer.echo(f"Skipped {name}: {reason}", err=True)
    if count := results.get("fitted_clips_left_out"):
        typer.echo(f"Left out {count} clips of people whom it was fitted on.", err=True)
    name = results["model"] + (f" in {results['domain']}" if "domain" in results else "")
    typer.echo(
        f"{name} on {results['split']}, {results['clips']} clips "
        f"(thinslice {results['release']}, {results['runtime']})"
    )
    _print_table(
        ["trait", *(name.removesuffix("_accuracy") for name in FIGURES)],
        (
            [trait, *(_number(row[name]) for name in FIGURES)]
            for trait, row in [*results["traits"].items(), ("all", results)]
        ),
    )
    if groups := results["groups"]:
        _print_table(
            ["column", "group", "clips", *GROUP_FIGURES],
            (
                [row["column"], name, row["clips"], *(_number(row[f][0]) for f in GROUP_FIGURES)]
                for name, row in groups.items()
            ),
        )


def print_verdicts(bundle: "Bundle") -> None:
    """A sentence for each trait, and what to do next."""
    from thinslice.training.verdicts import LEARNED, NO_BETTER, explain

    traits = bundle.card["evaluation"]["traits"]
    for name, figures in traits.items():
        typer.echo(f"{name}: {explain(figures, bundle.manifest.trait_people[name])}")
    if bundle.manifest.vector == "unaudited":
        typer.echo("The vector is unaudited, as too few people have a perceived_gender.")
    verdicts = [figures["verdict"] for figures in traits.values()]
    command = f"thinslice serve --model {shlex.quote(str(bundle.folder))}"
    if LEARNED not in verdicts:
        typer.echo(
            "No trait beats the constant yet. Label more people before you serve this model."
        )
    elif NO_BETTER in verdicts:
        typer.echo(f"Rely only on the traits that are learned. To try it: {command}")
    else:
        typer.echo(f"Serve it with: {command}")


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:z.4f}"


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=None)
    for row in rows:
        table.add_row(*map(str, row))
    Console(markup=False, emoji=False).print(table)
