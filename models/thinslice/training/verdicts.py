"""Whether each trait was learned, and what the labels of more people would gain."""

from typing import Any

import numpy as np

LEARNED, NO_BETTER, UNLABELLED = "learned", "no_better_than_constant", "unlabelled"
# The mean r of a model trained on one clip of so many people: see `benchmarks.small_corpora`.
LEARNING_CURVE = {10: 0.28, 30: 0.43, 100: 0.54, 300: 0.59, 1000: 0.63, 1900: 0.64}
ENOUGH_PEOPLE = 100  # most traits are learned from so many, and nearly all from 300


def verdict(figures: dict[str, Any]) -> str:
    """From one trait's figures. It is learned if its whole 95% interval beats the constant."""
    if not figures["clips"]:
        return UNLABELLED
    return LEARNED if (figures["intervals"]["gain"][0] or 0) > 0 else NO_BETTER


def explain(figures: dict[str, Any], people: int) -> str:
    """The verdict on a trait that so many people have labels for, and what more would gain."""
    if figures["verdict"] == UNLABELLED:
        return "unlabelled. It scores 0.5 for everyone, with an interval from 0 to 1."
    sizes, pearson = list(LEARNING_CURVE), figures["pearson"] or 0
    goal = next((size for size in sizes if size >= max(ENOUGH_PEOPLE, 1.5 * people)), None)
    if figures["verdict"] == NO_BETTER:
        found = f"no better than the constant, as far as {people} people show."
        if goal and people < 3 * ENOUGH_PEOPLE:
            return f"{found} Label {goal - people} more."
        return f"{found} More are unlikely to help. Check that the raters agree on it."
    found = f"learned from {people} people, with r {pearson:.2f}."
    if not goal:
        return found
    now = np.interp(np.log(people), np.log(sizes), list(LEARNING_CURVE.values()))
    # What is left unexplained shrinks by the same share as it did on the curve.
    expected = 1 - (1 - pearson) * (1 - LEARNING_CURVE[goal]) / (1 - now)
    return f"{found} With {goal - people} more, expect about {expected:.2f}."
