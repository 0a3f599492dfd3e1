"""The report's sentences, for a reader who knows the product and not the method."""

from collections.abc import Mapping, Sequence

from thinslice.adaptation.labelling import LABEL_DEVIATION
from thinslice.adaptation.report import ChoiceAgreement, Move, Report, Similarity, TraitError
from thinslice.core.head import MIDDLE
from thinslice.core.traits import TRAITS

ENOUGH_PEOPLE = 30  # to learn what raters look for, and not only how generous they are
NOTABLE_MOVE = 0.02
NOTABLE_SPREAD = 1.2
MOST_NAMED = 3

KEPT = "so the base model's scores are kept."
NO_LABEL_SHIFT = f"The labels give no clear evidence of a shift, {KEPT}"
NO_COVARIATE_SHIFT = f"The clips give no evidence of a shift from the training clips, {KEPT}"
HARMLESS_SHIFT = (
    "The clips differ from the training clips, but a refit on the training clips most like them "
    f"does no better, {KEPT} Labels would show whether the scores are off."
)
REWEIGHTED = (
    "The clips differ from the training clips, so the head was refitted on the training clips "
    "most like them. Without labels, the gain can't be measured on this domain."
)
SMALL_MODEL = f"This model was trained on too few people to estimate a shift without labels, {KEPT}"
UNCONFIRMED = "The error on clips left out did not fall, so the gain is unconfirmed."
ONE_PERSON = (
    "Every labelled clip shows the same person, so a shift is hard to tell from the model's error "
    "on that person. Errors are measured by leaving out one clip, and will be larger for others."
)
LEAKY_HOLDOUT = (
    "Some people are in both the `test` clips and the fitted ones, so the held-out figures "
    "flatter this version. Mark all of a person's clips alike."
)


def too_few_people(people: int, needed: int) -> str:
    return (
        f"There are too few clips to estimate a shift without labels, {KEPT} That takes clips of "
        f"{needed} different people, and these show {people}."
    )


def labels_unused(count: int, by_choice: bool) -> str:
    if by_choice:
        return "The labels were not used, since the chosen method takes none."
    return f"The labels were not used: too few clips have any ({count})."


def unlabelled_traits(traits: Sequence[str]) -> str:
    whose = "its" if len(traits) == 1 else "their"
    return f"No clip has a label for {_listed(traits)}, so {whose} scores are the base model's."


def reverse_coded(trait: str) -> str:
    return (
        f"The labels for {trait} fall as the base model's scores rise. "
        "Check that the column is not reverse-coded."
    )


def unused_source(name: str) -> str:
    return (
        f"The source domain {name!r} was left out: it has no labelled clip of anyone besides "
        "the people whom this domain labels or holds out."
    )


def trained_on(clips: int) -> str:
    return (
        f"The base model was trained on {clips} of the labelled clips, so the errors here are "
        "smaller than new people's will be. The intervals are kept at least as wide as the base "
        "model's. Label other people to measure this version."
    )


def adapted(clips: int, before: float, after: float) -> str:
    return (
        f"Adapted to {clips} labelled clips. On clips left out of the fit, the mean error "
        f"goes from {before:.3f} to {after:.3f}."
    )


def holdout(
    clips: int, big_five: tuple[float, float] | None, errors: Mapping[str, TraitError]
) -> str:
    """`big_five` is their mean error before and after."""
    parts = [
        f"for {trait} it is {each.after:.3f}, against {each.constant:.3f} for the constant"
        for trait, each in errors.items()
        if trait not in TRAITS and each.clips
    ]
    start = f"On {clips} held-out {'clip' if clips == 1 else 'clips'}, the mean error"
    if big_five:
        first = "is {:.3f} with the base model and {:.3f} with this version".format(*big_five)
    else:
        first = parts.pop(0).replace(" it is ", " is ", 1)
    return f"{start} {'; '.join([first, *parts])}."


def own_traits(learned: Mapping[str, bool]) -> str:
    sentences = []
    if good := [trait for trait, each in learned.items() if each]:
        sentences.append(f"Learned {_listed(good)}.")
    if poor := [trait for trait, each in learned.items() if not each]:
        sentences.append(f"The scores for {_listed(poor)} are no better than a constant so far.")
    return " ".join(sentences)


def own_trait(
    trait: str, learned: bool, errors: TraitError, similarity: Sequence[Similarity]
) -> str:
    figures = (
        f"On people left out of the fit, its mean error is {errors.after:.3f}, against "
        f"{errors.constant:.3f} for giving everyone the same score"
    )
    if not learned:
        return (
            f"With {errors.clips} labelled clips, the scores for {trait} are not clearly better "
            f"than a constant. {figures}. Its intervals are as wide as the constant's."
        )
    text = f"Learned {trait} from {errors.clips} labelled clips. {figures}"
    text += f", and its correlation with the labels is {errors.correlation:.2f}."
    best = max(similarity, key=lambda each: each.weight, default=None)
    if best and best.weight > 0:
        where = f" in the domain {best.source!r}" if best.kind == "domain" else ""
        text += f" It borrows most from {best.trait}{where}."
    return text


def own_trait_unlabelled(trait: str, in_base_model: bool) -> str:
    outcome = "its scores are the base model's" if in_base_model else "it gets no scores"
    return f"Too few clips have a label for {trait}, so {outcome}."


def scale(trait: str, rated: bool) -> str:
    if rated:
        return "The ratings set the scale: the rated clips' strengths get their mean and spread."
    mean = "the mean that the base model gives them" if trait in TRAITS else f"a mean of {MIDDLE}"
    return (
        f"Comparisons give an order and no scale, so the compared clips' labels are given {mean} "
        f"and a standard deviation of {LABEL_DEVIATION}."
    )


def comparisons(trait: str, count: int, agreement: ChoiceAgreement | None) -> str:
    if agreement is None:
        return f"Every comparison of {trait} is a tie."
    return (
        f"From {count} comparisons of {trait}, the scores of people left out of the fit agree with "
        f"{agreement.share:.0%} of the raters' choices, where chance is 50%."
    )


def disconnected(trait: str, groups: int) -> str:
    return (
        f"The comparisons of {trait} don't connect: the clips fall into {groups} groups that were "
        "never compared with each other. The groups are taken to be alike on average, which is "
        "wrong if, say, each site's clips were compared only among themselves. Add pairs that "
        "join them."
    )


def ranking(verdict: str, before: float, after: float) -> str:
    how = {"better": "better than", "worse": "worse than"}.get(verdict, "about as well as")
    return (
        f"This version puts people in your raters' order {how} the base model: the rank "
        f"correlation is {after:.2f} against {before:.2f}, where 1 is the same order and 0 is "
        "chance."
    )


def effect(moves: Mapping[str, Move] | None, has_own_traits: bool) -> str:
    if moves is None:
        return "The Big Five keep their scores." if has_own_traits else "No score changes."
    sentences = []
    for verb, sign in (("rise", 1), ("fall", -1)):
        if moved := [
            f"{trait} (by {abs(move.mean):.2f})"
            for trait, move in moves.items()
            if sign * move.mean >= NOTABLE_MOVE
        ]:
            sentences.append(f"On average, scores {verb} for {_listed(moved)}.")
    for how, power in (("further apart", 1), ("closer together", -1)):
        if traits := [t for t, move in moves.items() if move.spread**power >= NOTABLE_SPREAD]:
            sentences.append(f"People score {how} on {_listed(traits)}.")
    return " ".join(sentences) or f"No trait's average score moves by as much as {NOTABLE_MOVE}."


def sources(similarity: Sequence[Similarity]) -> str | None:
    if not similarity:
        return None
    best = max(similarity, key=lambda each: each.weight)
    if best.weight <= 0:
        return (
            "No other domain, and no topic of the training videos, was rated enough like your "
            "clips to borrow from."
        )
    name, _, words = best.source.partition(": ")
    source = f"your domain {best.source!r}"
    if best.kind == "topic":
        source = (
            f"the training videos whose speakers say “{words}”" if words else f"training {name}"
        )
    return f"This version borrows from clips that were rated like yours, most of all {source}."


def next_step(report: Report, labelled_people: int) -> str:
    """The one thing that is most worth doing."""
    if report.turned_round:
        return (
            f"Check the labels for {_listed(report.turned_round)} before you use this version. "
            "If the highest number meant the least of the trait, reverse them and send them again."
        )
    if suspects := [
        f"{clip.name} ({clip.worst_trait})" for clip in report.clip_errors if clip.suspect
    ]:
        return (
            f"Check the labels of {_listed(suspects[:MOST_NAMED])}, which lie far from what the "
            "other clips suggest. Correct any that are mistakes, and keep the rest."
        )
    if report.errors is None:
        return "Label 10 clips of different people, starting with the suggested ones."
    if poor := [trait for trait, each in report.own_traits.items() if each.verdict != "learned"]:
        return (
            f"Label more people for {_listed(poor)} before you rely on the scores. If about "
            f"{ENOUGH_PEOPLE} are labelled already, check that your raters agree."
        )
    measured = (report.holdout.errors if report.holdout else report.errors).values()
    gain = sum(
        each.clips * ((each.before or each.constant or 0) - (each.after or 0)) for each in measured
    )
    if labelled_people == 1 or (report.adapted and gain <= 0):
        return "Label clips of more people before you rely on this version."
    if labelled_people < ENOUGH_PEOPLE:
        return (
            f"You can use this version. With labels for about {ENOUGH_PEOPLE} people, it can learn "
            "more of what your raters look for, which is what improves the ranking."
        )
    if report.adapted and not report.holdout:
        return "You can use this version. For an independent check, add labelled clips as `test`."
    return "You can use this version."


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
