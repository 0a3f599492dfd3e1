"""The model card: data for `GET /v1/model`, a page to read, and a calibration plot."""

import html
import json
import re
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from thinslice.core.bundle import CARD, Bundle
from thinslice.core.traits import TRAITS
from thinslice.training.groups import publishable

PAGE, PLOT = "README.md", "calibration.svg"
STILLS = (
    "The training rows hold up to three stills, summaries of the voice, and a typed "
    "transcript with no word times. So the model is served voice statistics over long spans, "
    "not for each word, and its training words were spaced evenly over the stills: it can't have "
    "learnt from the exact timing of face and word. Accuracy is measured on English only. "
    "The corpus has videos only in `test`. Training degraded some of those, to learn what framing "
    "and poor sound do, and read none of their labels."
)
LIMITS = (
    "Scores predict what the raters would say after a glimpse, with the raters' stereotypes. They "
    "do not measure personality. Intervals hold for clips like the training clips, on average "
    "and not for each person. Only English words feed the scores; other speech counts for its "
    "voice."
)
VECTOR = {
    "neutral": "A profile's `vector` is neutral to perceived gender: the line between the groups' "
    "mean scores is taken out of it. Nothing is done about perceived ethnicity. The five scores "
    "predict the raters and are not neutral, and nor is the embedding.",
    "unaudited": "**A profile's `vector` is unaudited**, and may reveal perceived gender, as the "
    "scores and the embedding may. To make it neutral, train with a `perceived_gender` column.",
}


def write_card(
    bundle: Bundle, results: dict[str, Any], others: Sequence[dict[str, Any]] = ()
) -> None:
    """`results` are this model's, and `others` those of other recipes on the same split."""
    manifest = bundle.manifest.model_dump()
    streams, groups = manifest["recipe"]["streams"], publishable(results["groups"])
    card = {
        "id": bundle.id,
        "terms": bundle.terms,
        "credit": manifest["credit"],
        "limits": [LIMITS] if manifest["whole_videos"] else [LIMITS, STILLS],
        "traits": list(results["traits"]),
        "vector": bundle.manifest.vector,
        "trained_with": {name: manifest[name] for name in ("release", "runtime")},
        "recipe": manifest["recipe"]["name"],
        "preprocessing": manifest["preprocessing"],
        "encoders": {
            "recogniser": _encoder(manifest["recipe"]["recogniser"]),
            **{name: _encoder(stream) for name, stream in streams.items()},
        },
        "clips": manifest["clips"],
        "half_widths": manifest["calibration"]["half_widths"],
        "evaluation": {n: value for n, value in results.items() if n != "skipped"}
        | {"groups": groups},
        "cross_validated_groups": manifest["cross_validated_groups"],
        "recipes": [
            {name: each[name] for name in ("model", "accuracy", "pearson", "ccc", "intervals")}
            for each in (results, *others)
        ],
    }
    files = {
        CARD: json.dumps(card, indent=1),
        PAGE: _page(card),
        PLOT: _plot(dict(zip(results["traits"], results["calibration"], strict=True))),
    }
    for name, text in files.items():
        (bundle.folder / name).write_text(text + "\n", "utf-8")


def _encoder(stream: dict[str, Any]) -> str:
    checkpoint = stream["checkpoint"]
    return "{name}@{revision}".format(**checkpoint) if checkpoint else str(stream["encoder"])


def _page(card: dict[str, Any]) -> str:
    results, main = card["evaluation"], ("accuracy", "pearson", "ccc")
    patterns = ("face+scene+voice+words", "face+scene+voice", "face+scene", "voice+words", "voice")
    parts = [
        f"# Model card: {card['id']}",
        f"**{card['terms']}**",
        _text(card["credit"]),
        *card["limits"],
        f"Fitted on {card['clips']['train']} clips. Its intervals come from the errors on people "
        "who were left out of a fit. `thinslice evaluate --card` writes this page.",
        _table(["Stream", "Frozen encoder"], ([n, f"`{e}`"] for n, e in card["encoders"].items())),
        f"## Results on `{results['split']}`",
        f"{results['clips']} clips, scored by release {results['release']} on "
        f"`{results['runtime']}`. Accuracy is 1 less the mean absolute error, and the constant "
        "answers the training mean. Brackets hold 95% bootstrap intervals over people. A trait is "
        "learned if the whole of that interval for its gain over the constant is above zero.",
        _table(
            ["Trait", "Accuracy", "r", "CCC", "Constant", "Inside the 90% interval", "Verdict"],
            (
                [
                    name,
                    *_figures(row, main),
                    _number(row["constant_accuracy"]),
                    *_figures(row, ["coverage"]),
                    row.get("verdict", "").replace("_", " "),
                ]
                for name, row in {"**all**": results, **results["traits"]}.items()
            ),
        ),
        f"![Mean label against mean score, for clips binned by score]({PLOT})",
        *_distinctness(results["distinctness"]),
        *_leakage(card["vector"], results["leakage"], results["vector_fidelity"]),
        "## Models compared",
        _table(
            ["Model", "Accuracy", "r", "CCC"],
            ([f"`{row['model']}`", *_figures(row, main)] for row in card["recipes"]),
        ),
        "## Missing modalities",
        _table(
            ["Left out", "Accuracy", "r", "Inside the 90% interval"],
            (
                [name, *(_number(row[figure]) for figure in ("accuracy", "pearson", "coverage"))]
                for name, row in results["without"].items()
            ),
        ),
        _table(
            ["Interval, given", *TRAITS],
            (
                [name, *(f"±{width:.3f}" for width in card["half_widths"][name])]
                for name in patterns
            ),
        ),
    ]
    if results["groups"]:
        parts += [
            "## Groups",
            "A signed error is score less label. A gap is the group's mean less everyone's: the "
            "label gap is the raters' own. In all three, above zero is the more favourable "
            "impression, with neuroticism reverse-coded.",
            _groups(results["groups"]),
        ]
    if groups := card["cross_validated_groups"]:
        parts += [
            "Cross-validated on the training clips, with folds by source:",
            _groups(groups),
            _table(
                ["Signed error", *card["traits"]],
                (
                    [_text(n), *(_bounded(*v) for v in g["signed_errors"].values())]
                    for n, g in groups.items()
                ),
            ),
        ]
    return "\n\n".join(parts)


def _distinctness(figures: dict[str, Any] | None) -> list[str]:
    if not figures or None in figures["first_component"].values():
        return []
    return [
        "## Telling one person's traits apart",
        "The five scores are highly correlated. One overall impression holds {scores:.0%} of their "
        "variance, against {labels:.0%} of the labels'. The table gives r for what is left of each "
        "trait once the clip's mean over all five is taken out, with neuroticism "
        "reverse-coded.".format(**figures["first_component"]),
        _table(TRAITS, [[_number(value, 2) for value in figures["pearson"].values()]]),
    ]


def _leakage(vector: str, found: dict[str, Any], fidelity: dict[str, Any] | None) -> list[str]:
    parts = ["## What the numbers reveal", VECTOR[vector]]
    outputs = "labels", "scores", "vector", "embedding"
    if found:
        parts += [
            "The table gives the AUC with which a logistic regression tells a perceived group from "
            "everyone else, cross-validated by person. It reads all five labels, all five scores, "
            "the vector or the embedding. An AUC of 0.5 is chance, and 1 is certainty.",
            _table(
                ["Group", "People", *map(str.capitalize, outputs)],
                (
                    [_text(name), group["sources"], *(_number(group[each], 2) for each in outputs)]
                    for name, group in found.items()
                ),
            ),
        ]
    if fidelity:
        parts += [
            "What that costs: each number's r with the labels' vector, made in the same way.",
            _table(
                ["Vector", *TRAITS, "Mean"],
                (
                    [name, *(_number(r, 2) for r in (*own, fmean(each or 0 for each in own)))]
                    for name, own in fidelity.items()
                ),
            ),
        ]
    return parts


def _text(text: str) -> str:
    """A user's words, as text in a Markdown table."""
    return re.sub(r"[\\`*\[\]|]", r"\\\g<0>", html.escape(" ".join(text.split()), quote=False))


def _groups(groups: dict[str, Any]) -> str:
    bounded, bare = (
        ("accuracy", "coverage", "signed_error"),
        ("score_gap", "label_gap", "face_found"),
    )
    return _table(
        ["Group", "Clips", *(name.replace("_", " ").capitalize() for name in bounded + bare)],
        (
            [
                _text(name),
                group["clips"],
                *(_bounded(*group[f]) for f in bounded),
                *(_number(group[f][0]) for f in bare),
            ]
            for name, group in groups.items()
        ),
    )


def _figures(row: dict[str, Any], names: Sequence[str]) -> list[str]:
    return [_bounded(row[name], *row["intervals"][name]) for name in names]


def _bounded(value: float | None, low: float | None, high: float | None) -> str:
    return f"{_number(value)} [{_number(low, 3)}, {_number(high, 3)}]"


def _number(value: float | None, digits: int = 4) -> str:
    return "n/a" if value is None else f"{value:z.{digits}f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _plot(curves: dict[str, list[list[float]]]) -> str:
    """A panel for each trait, 0 to 1 both ways. A calibrated model lies on the diagonal."""
    panels = [
        f'<g transform="translate({40 + 170 * index} 30)">'
        f'<text x="75" y="-10">{html.escape(trait)}</text>'
        '<text x="0" y="165">0</text><text x="75" y="165">score</text>'
        '<text x="150" y="165">1</text>'
        '<path d="M0 0V150H150V0ZM0 150L150 0" fill="none" stroke="#bbb"/>'
        + "".join(
            f'<circle cx="{150 * x:.1f}" cy="{150 - 150 * y:.1f}" r="3" fill="#2458b3"/>'
            for x, y in curve
        )
        + "</g>"
        for index, (trait, curve) in enumerate(curves.items())
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {40 + 170 * len(curves)} 210" '
        'font-family="sans-serif" font-size="12" text-anchor="middle">'
        '<rect width="100%" height="100%" fill="#fff"/>'
        '<text transform="translate(25 105) rotate(-90)">mean label</text>\n'
        + "\n".join(panels)
        + "\n</svg>"
    )
