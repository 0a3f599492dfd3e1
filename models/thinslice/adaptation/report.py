"""A version's report: what was fitted, how well it does, and what to do next."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from thinslice.core.agreement import Agreement
from thinslice.core.formats import Stored

Verdict = Literal["better", "worse", "no_clear_change"]


class Part(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class SetAside(Part):
    name: str
    reason: str


class ReportClips(Part):
    used: list[str] = Field(description="The clips that shaped the version, labelled or not.")
    labelled: int
    people: int
    set_aside: list[SetAside]
    held_out: list[str] = Field(default=[], description="The clips marked `test`.")


class TraitError(Part):
    """One trait's labels against scores that were fitted without them."""

    clips: int
    before: float | None = Field(
        description="The base model's mean absolute error. Null for a trait of the domain's own."
    )
    after: float | None = Field(description="This version's.")
    ranking_before: float | None = Field(default=None, description="Spearman's correlation.")
    ranking_after: float | None = None
    constant: float | None = Field(
        default=None, description="The mean absolute error of giving everyone the mean label."
    )
    correlation: float | None = Field(default=None, description="This version's Pearson r.")
    correlation_interval: list[float] | None = Field(default=None, description="At 95% confidence.")


class ChoiceAgreement(Part):
    """How often the clip that a rater chose has the higher score. Chance is 0.5."""

    choices: int = Field(description="The comparisons that it is measured on. Ties are left out.")
    share: float
    interval: list[float] = Field(description="At 95% confidence.")


class Comparisons(Part):
    """One trait's comparisons, among the clips that shaped the version."""

    count: int
    ties: int
    clips: int
    groups: int = Field(description="Sets of clips that no comparison joins. 1 is best.")
    agreement: ChoiceAgreement | None = Field(
        description="With each clip scored by a fit that saw none of its person's comparisons."
    )
    scale: str = Field(description="How the scale of the scores was set.")
    summary: str


class Ranking(Part):
    """Whether the scores put people in the raters' order, as a mean over the Big Five."""

    before: float = Field(description="The base model's Spearman correlation with the labels.")
    after: float = Field(description="This version's.")
    verdict: Verdict
    summary: str


class Holdout(Part):
    """Measured on the labelled clips marked `test`, which had no part in the fit."""

    clips: int
    errors: dict[str, TraitError]
    ranking: Ranking | None
    comparisons: dict[str, ChoiceAgreement] = Field(
        default={}, description="By trait, over the comparisons that include a `test` clip."
    )
    coverage: float = Field(description="The share of their labels inside the 90% interval.")
    summary: str


class ClipError(Part):
    """One labelled clip, scored by a fit that left its person out. Each map is by trait."""

    name: str
    held_out: bool
    labels: dict[str, float]
    before: dict[str, float] = Field(description="The base model's scores.")
    after: dict[str, float]
    error: float = Field(description="The mean distance of `after` from the labels.")
    worst_trait: str | None = Field(default=None, description="Whose label stands most apart.")
    worst_error: float | None = Field(
        default=None, description="How far that label's error is from the trait's median error."
    )
    suspect: bool = Field(description="Whether that label is so far off that it may be a mistake.")


class Move(Part):
    """What the version does to one trait's scores, over the domain's clips."""

    mean: float = Field(description="Their mean change from the base model's.")
    spread: float = Field(description="Their standard deviation, over the base model's.")


class Similarity(Part):
    source: str
    kind: Literal["topic", "domain", "trait"]
    trait: str | None = Field(default=None, description="Which of its traits, for an own trait.")
    cosine: float = Field(description="From -1 to 1: how far it pulls the way the labels do.")
    weight: float = Field(description="Its share of what was taken from sources, or 0.")


class OwnTraitResult(Part):
    """What became of a trait that the domain declared. Its figures are in `errors`."""

    verdict: Literal["learned", "no_better_than_constant", "unlabelled"] = Field(
        description="A trait that is `unlabelled` has too few labels to be fitted."
    )
    summary: str
    similarity: list[Similarity] = Field(
        default=[],
        description="The traits that it could borrow from, the most similar first.",
    )


class ShiftTests(Part):
    """Two-sample tests of the clips against the training clips, for each embedding dimension."""

    detected: bool
    people: int
    dimensions: int
    t_test: int = Field(description="How many dimensions differ by the t test.")
    ks_test: int = Field(description="How many differ by the Kolmogorov-Smirnov test.")
    shifted: list[int]
    p_value: float


class Report(Part, Stored):
    """What a version was fitted on, and how well it does. Older versions lack some fields."""

    noun = "report"

    model_id: str
    terms: str = Field(description="The base model's terms, which the version inherits.")
    method: str = Field(description="`base` where the clips gave no reason to adapt.")
    adapted: bool
    summary: str
    effect: str | None = Field(default=None, description="Which way the scores moved, in words.")
    next_step: str | None = None
    notes: list[str]
    turned_round: list[str] = Field(
        default=[], description="Traits whose labels fall as the base model's scores rise."
    )
    clips: ReportClips
    errors: dict[str, TraitError] | None = Field(description="By trait. Null with no labels.")
    ranking: Ranking | None = None
    own_traits: dict[str, OwnTraitResult] = Field(default={}, description="By declared trait.")
    comparisons: dict[str, Comparisons] = Field(default={}, description="By compared trait.")
    agreement: Agreement | None = Field(default=None, description="Null with one rater a clip.")
    holdout: Holdout | None = None
    clip_errors: list[ClipError] = Field(
        default=[], description="Suspect clips first, and then by `worst_error`."
    )
    moves: dict[str, Move] | None = Field(default=None, description="If the Big Five changed.")
    similarity: list[Similarity] = Field(description="The most similar source first.")
    similarity_summary: str | None = None
    shift: ShiftTests | None
    strength: dict[str, float]
    intervals: dict[str, float] = Field(description="Each trait's 90% half-width.")
