"""`thinslice train` and `thinslice evaluate`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thinslice_app.cli.options import Device, Encoders, Model, Runtime, read_settings, reported
from thinslice_app.cli.progress import progress_bars
from thinslice_app.cli.results import print_results, print_verdicts

if TYPE_CHECKING:
    from thinslice.core.recipes import Recipe
    from thinslice.runtime import choice
    from thinslice_app.infra.settings import Settings

CORPUS = "A folder of videos with a label table, a domain's archive, or the ChaLearn download."
Labels = Annotated[
    Path | None, typer.Option(help="The label table.", show_default="the one in the folder")
]
Scale = Annotated[
    str | None, typer.Option(help="The labels' range, such as 1-5.", show_default="0-1")
]
Columns = Annotated[
    str | None, typer.Option(help='JSON that maps headings to ours: {"Q1_1": "openness"}.')
]
CacheFolder = Annotated[
    Path | None,
    typer.Option(
        help="Where features are kept, so that a run can resume.",
        show_default="your user cache folder",
        envvar="THINSLICE_CACHE",
    ),
]


def train(
    corpus: Annotated[Path, typer.Argument(help=CORPUS)],
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    recipe: Annotated[
        str, typer.Option(help="default, linear, paper, paper-lite, game, or a TOML file.")
    ] = "default",
    labels: Labels = None,
    scale: Scale = None,
    columns: Columns = None,
    traits: Annotated[
        str | None,
        typer.Option(
            help="Traits of your own to learn, with commas.", show_default="those of an archive"
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the split and the training.")] = 0,
    hold_out: Annotated[
        bool, typer.Option("--hold-out", help="Don't fit on validation, and report on it.")
    ] = False,
    label_set: Annotated[
        str | None,
        typer.Option(
            help="A name for these raters and their scale. Profiles pool the clips of models "
            "that share it.",
            show_default="a digest of the clips and labels",
        ),
    ] = None,
    cache: CacheFolder = None,
    device: Device = None,
    runtime: Runtime = None,
    encoders: Encoders = None,
) -> None:
    """Fit a model that --model then serves. Run it again to resume."""
    from thinslice.core.bundle import Bundle
    from thinslice.core.own_traits import check_trait_names
    from thinslice.core.recipes import Recipe
    from thinslice.core.traits import TRAITS
    from thinslice.training.cache import Cache
    from thinslice.training.corpus import open_corpus
    from thinslice.training.train import train as run

    with reported(), progress_bars() as progress:
        settings = read_settings(device=device, runtime=runtime, encoders=encoders)
        wanted = Recipe.load(recipe)
        chosen = _runtime(settings, wanted)
        table = {"labels": labels, "scale": scale, "columns": columns}
        own = check_trait_names(traits)
        with open_corpus(corpus, seed, traits=own, **table) as rows:
            if traits is not None:
                rows = rows.with_traits((*TRAITS, *own))
            rows = replace(rows, label_set=label_set or rows.label_set)
            for note in rows.notes:
                typer.echo(note, err=True)
            skipped = run(
                rows, wanted, out, chosen, Cache.open(cache), seed, progress, hold_out=hold_out
            )
    bundle = Bundle.open(out)
    print_results(bundle.card["evaluation"] | {"skipped": skipped})
    print_verdicts(bundle)


def evaluate(
    corpus: Annotated[Path | None, typer.Argument(help=CORPUS, show_default="the domain")] = None,
    split: Annotated[
        str | None,
        typer.Option(help="train, validation, test or all.", show_default="test; all for a domain"),
    ] = None,
    domain: Annotated[
        Path | None, typer.Option(help="A domain's archive, to measure in place of the base model.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    by: Annotated[
        list[str] | None,
        typer.Option(
            help="A column of the table, for errors by its values. May be repeated.",
            show_default="each column that has a few values",
        ),
    ] = None,
    model: Model = None,
    card: Annotated[bool, typer.Option("--card", help="Rewrite the model's card.")] = False,
    beside: Annotated[
        list[Path] | None, typer.Option(help="Another model, to compare in the card.")
    ] = None,
    labels: Labels = None,
    scale: Scale = None,
    columns: Columns = None,
    cache: CacheFolder = None,
    device: Device = None,
    runtime: Runtime = None,
    encoders: Encoders = None,
) -> None:
    """Measure a model or a domain on people whom it was not fitted on."""
    from thinslice.core.bundle import Bundle
    from thinslice.core.head import Head
    from thinslice.training.cache import Cache
    from thinslice.training.card import write_card
    from thinslice.training.corpus import open_corpus
    from thinslice.training.domain import Domain
    from thinslice.training.evaluate import evaluate as run

    if not (corpus := corpus or domain):
        raise typer.BadParameter("Name a corpus, or a domain's archive with --domain.")
    if domain and (card or beside):
        raise typer.BadParameter("--card and --beside are for base models. Leave out --domain.")
    with reported(), progress_bars() as progress:
        settings = read_settings(model=model, device=device, runtime=runtime, encoders=encoders)
        bundles = [Bundle.open(folder) for folder in (settings.model, *(beside or ()))]
        adapted = Domain.read(domain, bundles[0]) if domain else None
        own = [
            each.name for each in (adapted.head if adapted else Head.base(bundles[0])).own_traits
        ]
        table = {"labels": labels, "scale": scale, "columns": columns, "traits": own}
        # The model's own seed, so that the corpus is split as it was for training.
        with open_corpus(corpus, bundles[0].manifest.seed, **table) as rows:
            results, *others = (
                run(
                    rows,
                    split or ("all" if domain else "test"),
                    each,
                    _runtime(settings, each.manifest.recipe),
                    Cache.open(cache),
                    progress,
                    by or (),
                    adapted,
                )
                for each in bundles
            )
    if card:
        write_card(bundles[0], results, others)
    if as_json:
        typer.echo(json.dumps(results | ({"beside": others} if others else {})))
    else:
        for each in results, *others:
            print_results(each)


def _runtime(settings: "Settings", recipe: "Recipe") -> "choice.Runtime":
    from thinslice.runtime import choice

    return choice.Runtime.choose(settings.device, settings.runtime, settings.encoders, recipe.int8)
