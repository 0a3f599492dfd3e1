"""The picture in a domain's report: each trait's labels against scores fitted without them."""

import math
from io import BytesIO
from typing import Any

from thinslice.adaptation.report import Report

PANELS_A_ROW = 3
STYLES: dict[bool, dict[str, Any]] = {  # by whether a clip is held out
    False: {"label": "Left out", "color": "#0072b2", "marker": "o"},
    True: {"label": "Held out", "color": "#d55e00", "marker": "^"},
}


def plot_labels(report: Report) -> bytes:
    """An SVG file with a panel for each labelled trait. The report must have `clip_errors`."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    traits = [t for t in report.intervals if any(t in clip.labels for clip in report.clip_errors)]
    columns, rows = min(len(traits), PANELS_A_ROW), math.ceil(len(traits) / PANELS_A_ROW)
    figure = Figure(figsize=(3.2 * columns, 3.2 * rows + 0.3), layout="constrained")
    for number, trait in enumerate(traits, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.axline((0, 0), slope=1, color="0.75", linewidth=1, zorder=0)
        for held_out, style in STYLES.items():
            clips = [c for c in report.clip_errors if trait in c.labels and c.held_out == held_out]
            if clips:
                scores, labels = [c.after[trait] for c in clips], [c.labels[trait] for c in clips]
                axes.scatter(scores, labels, s=16, alpha=0.7, **style)
        axes.set(title=trait, xlabel="Score", ylabel="Label", aspect="equal")
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    figure.axes[0].legend(loc="best", frameon=False)
    svg = BytesIO()
    # Text stays text, so that a viewer's own fonts draw the names of traits in any script.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "thinslice"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
