import json
import random
from dataclasses import replace

import numpy as np
import pytest
from harness.world import SPREAD, WIDTH, as_clips, as_ratings, features, make_rows, predict

from thinslice.adaptation import Head, SourceDomain, adapt
from thinslice.adaptation.comparisons import Choices, bradley_terry
from thinslice.adaptation.findings import choice_agreement
from thinslice.adaptation.labelling import LABEL_DEVIATION, clip_labels
from thinslice.core.errors import InputError
from thinslice.core.own_traits import check_trait_names
from thinslice.core.ratings import Comparison, Rating, check_labels
from thinslice.core.traits import TRAITS
from thinslice.profiles import ProfileClip, Profiler


def warmth(rows, seed=5):
    """Clips x 1: a trait that the embedding mostly explains."""
    weights = np.random.default_rng(seed).normal(size=(WIDTH, 1))
    weights *= 0.12 / np.linalg.norm(SPREAD[:, None] * weights)
    return 0.45 + rows.embeddings @ weights + 0.4 * (rows.labels - rows.scores)[:, :1]


def compared(rows, truth, count, trait="warm", seed=0):
    draw = np.random.default_rng(seed)
    pairs = [draw.choice(len(rows), 2, replace=False) for _ in range(count)]
    return [
        Comparison(*names, trait, names[np.argmax(truth[pair, 0] + draw.normal(0, 0.1, 2))])
        for pair in pairs
        if (names := rows.clips[pair].tolist())
    ]


def correlation(head, rows, truth, column=5):
    return np.corrcoef(predict(head, rows)[0][:, column], truth[:, 0])[0, 1]


@pytest.fixture(scope="module")
def rows():
    return make_rows(60, seed=1)


@pytest.fixture(scope="module")
def learned(bundle, rows):
    noise = np.random.default_rng(1).normal(0.5, 0.15, (60, 1))
    ratings = as_ratings(rows, np.c_[warmth(rows), noise], ["warm", "lucky"])
    return adapt(bundle, as_clips(rows), ratings=ratings, traits=["warm", "lucky", "unrated"])


def test_an_own_trait_gets_scores_intervals_and_percentiles(learned, others):
    head = Head.from_json(json.loads(json.dumps(learned.head.to_json(), allow_nan=False)))
    assert head.traits == (*TRAITS, "warm", "lucky")
    scores, half_widths = predict(head, others)
    np.testing.assert_array_equal(scores[:, :5], others.scores)
    assert correlation(head, others, warmth(others)) > 0.8
    assert 0.83 < (np.abs(scores[:, 5] - warmth(others)[:, 0]) <= half_widths[:, 5]).mean() < 0.96
    ranks = [head.apply(features(others, i))["warm"].score_percentile for i in range(400)]
    np.testing.assert_allclose(np.percentile(ranks, [10, 50, 90]), [10, 50, 90], atol=10)
    assert head.estimate(features(others, 0, 1.5))[1][5] == pytest.approx(1.5 * half_widths[0, 5])


def test_the_report_gives_a_verdict_for_each_declared_trait(learned):
    report = learned.report
    assert {name: each.verdict for name, each in report.own_traits.items()} == {
        "warm": "learned",
        "lucky": "no_better_than_constant",
        "unrated": "unlabelled",
    }
    warm = report.errors["warm"]
    assert warm.before is None and warm.after < 0.7 * warm.constant
    assert warm.correlation_interval[0] < warm.correlation < warm.correlation_interval[1]
    assert learned.head.unlearned == ["lucky"] and "lucky" in report.summary
    assert (
        report.intervals["lucky"] > 1.9 * report.errors["lucky"].constant
        and not report.turned_round
    )


def test_raters_noise_is_not_suspect_and_a_wrong_label_is(bundle):
    def suspects(rows, ratings):
        report = adapt(bundle, as_clips(rows), ratings=ratings, traits=["warm"]).report
        return [(clip.name, clip.worst_trait) for clip in report.clip_errors if clip.suspect]

    for seed in range(1, 9):
        rows = make_rows(10, seed=seed)
        assert not suspects(rows, as_ratings(rows, warmth(rows), ["warm"], 2, 0.25, seed))
    labels = 0.6 + 0.4 * warmth(rows)
    labels[3] = 0.1
    assert suspects(rows, as_ratings(rows, labels, ["warm"])) == [(rows.clips[3], "warm")]


def test_noise_is_seldom_called_learned(bundle):
    names, verdicts = [f"noise{number}" for number in range(20)], []
    for seed in (1, 2):
        rows = make_rows(12, seed=seed)
        ratings = as_ratings(rows, np.random.default_rng(seed).random((12, 20)), names)
        verdicts += adapt(bundle, as_clips(rows), ratings=ratings, traits=names).head.unlearned
    assert len(verdicts) >= 36


def test_a_profile_has_the_own_traits_and_a_vector_of_five(bundle, learned, others):
    head, clip = learned.head, features(others, 0)
    exact = ProfileClip.of(clip, bundle, keep_embedding=True)
    profile, rough = Profiler(head, bundle).profiles([[exact], [ProfileClip.of(clip, bundle)]])
    assert profile.traits["warm"].score == pytest.approx(head.apply(clip)["warm"].score)
    assert len(profile.vector) == 5
    widths = [each.traits["warm"].high - each.traits["warm"].low for each in (profile, rough)]
    assert widths[1] > widths[0]


def test_a_trait_borrows_from_a_similar_or_opposite_one(bundle, others):
    few, many = make_rows(8, seed=2), make_rows(150, seed=3)
    ratings = as_ratings(few, warmth(few), ["warm"])
    lent = as_ratings(many, np.c_[1 - warmth(many), warmth(many, seed=6)], ["cold", "tall"])
    alone = adapt(bundle, as_clips(few), ratings=ratings, traits=["warm"])
    beside = adapt(
        bundle, as_clips(few) + as_clips(many), ratings=ratings + lent, traits="warm,cold,tall"
    )
    sources = {"study": SourceDomain(as_clips(many), lent)}
    apart = adapt(bundle, as_clips(few), ratings=ratings, traits=["warm"], sources=sources)
    for result, source in ((beside, "cold"), (apart, "study")):
        best = result.report.own_traits["warm"].similarity[0]
        assert (best.source, best.trait) == (source, "cold")
        assert best.cosine < -0.5 and best.weight > 0.5
        gain = [correlation(each.head, others, warmth(others)) for each in (alone, result)]
        assert gain[1] > gain[0] + 0.15


def test_a_domain_keeps_the_base_models_own_traits_or_starts_from_them(bundle, learned, others):
    manifest = bundle.manifest.model_copy(update={"head": learned.head.to_json()})
    model, few = replace(bundle, manifest=manifest), make_rows(8, seed=2)
    clips = as_clips(few, few.labels + 0.2)
    held_out = [replace(clip, split="test") for clip in clips[:4]]
    for given in clips, held_out + clips[4:], held_out + as_clips(few)[4:]:
        head = adapt(model, given).head
        assert head.traits == learned.head.traits
        found, expected = (predict(each, others)[..., 5:] for each in (head, learned.head))
        np.testing.assert_allclose(found, expected)

    ratings = as_ratings(few, warmth(few) + 0.1, ["warm"])
    alone, helped = (adapt(m, clips, ratings=ratings, traits="warm").head for m in (bundle, model))
    assert helped.traits == learned.head.traits
    gain = [correlation(head, others, warmth(others)) for head in (alone, helped)]
    assert gain[1] > gain[0] + 0.1


def test_comparisons_teach_a_trait_on_a_stated_scale(bundle, rows, others):
    comparisons = compared(rows, warmth(rows), 400)
    tie = Comparison(*rows.clips[:2].tolist(), "warm")
    result = adapt(bundle, as_clips(rows), comparisons=[*comparisons, tie], traits=["warm"])
    assert correlation(result.head, others, warmth(others)) > 0.7
    scores = predict(result.head, rows)[0][:, 5]
    assert scores.mean() == pytest.approx(0.5, abs=0.02) and 0.08 < scores.std() < LABEL_DEVIATION
    found = result.report.comparisons["warm"]
    assert (found.count, found.ties, found.groups, found.agreement.choices) == (401, 1, 1, 400)
    assert 0.6 < found.agreement.interval[0] < found.agreement.share < 0.85
    assert "mean of 0.5" in found.scale
    made = {frozenset((each.left, each.right)) for each in comparisons}
    suggested = {frozenset((each.left, each.right)) for each in result.pairs}
    assert len(suggested) == 100 and not suggested & made


def test_the_interval_for_agreement_allows_for_choices_that_share_a_clip():
    draw, inside = np.random.default_rng(0), []
    for _ in range(100):
        strengths, unrelated_scores = draw.normal(size=(2, 20))
        left, right = np.array([draw.choice(20, 2, replace=False) for _ in range(300)]).T
        outcomes = (strengths[left] - strengths[right] > draw.normal(0, 0.5, 300)).astype(float)
        choices = Choices(left, right, 0 * left, outcomes)
        low, high = choice_agreement(choices, unrelated_scores, np.arange(20)).interval
        inside.append(low < 0.5 < high)
    assert np.mean(inside) > 0.85  # a binomial interval holds half of them


@pytest.mark.parametrize("rated", [range(0, 60, 3), [0, 1, 2, 57, 58, 59], range(45, 60)])
def test_ratings_of_any_of_the_compared_clips_set_the_scale(rows, rated):
    """Users may rate clips from the whole range, only the extremes, or only the highest."""
    truth = 0.5 * warmth(rows) + 0.5
    ratings = [as_ratings(rows, truth, ["warm"])[i] for i in truth[:, 0].argsort()[rated]]
    labels = clip_labels(rows.clips, ["warm"], ratings, compared(rows, warmth(rows), 900)).values
    assert np.abs(labels - truth).mean() < 0.6 * np.abs(truth - truth.mean()).mean()


def test_comparisons_of_the_big_five_keep_the_base_models_level(bundle, rows, others):
    comparisons = compared(rows, warmth(rows), 500, "openness")
    head = adapt(bundle, as_clips(rows), comparisons=comparisons).head
    assert correlation(head, others, warmth(others), column=0) > 0.5
    assert predict(head, rows)[0].mean(0) == pytest.approx(rows.scores.mean(0), abs=0.02)


def test_pairs_that_do_not_connect_are_pointed_out_and_test_pairs_are_measured(bundle, rows):
    halves = [rows.take(np.arange(start, start + 10)) for start in (0, 10)]
    comparisons = [each for half in halves for each in compared(half, warmth(half), 60)]
    clips = as_clips(rows)[:20]
    clips[0] = replace(clips[0], split="test")
    report = adapt(bundle, clips, comparisons=comparisons, traits=["warm"]).report
    unseen = sum(clips[0].name in (each.left, each.right) for each in comparisons)
    assert (report.comparisons["warm"].groups, report.comparisons["warm"].count) == (
        2,
        120 - unseen,
    )
    assert any("don't connect" in note for note in report.notes)
    assert report.holdout.comparisons["warm"].choices == unseen


def test_the_order_of_clips_and_labels_makes_no_difference(bundle):
    rows = make_rows(4, clips_each=2, seed=1)
    given = {
        "clips": as_clips(rows),
        "ratings": as_ratings(
            rows, np.c_[rows.labels + 0.2, warmth(rows)], [*TRAITS, "warm"], 3, 0.1
        ),
        "comparisons": compared(rows, warmth(rows), 20),
    }
    first = adapt(bundle, **given, traits=["warm"])
    shuffled = {name: random.Random(0).sample(each, len(each)) for name, each in given.items()}
    second = adapt(bundle, **shuffled, traits=["warm"])
    assert (first.head.to_json(), first.report) == (second.head.to_json(), second.report)


@pytest.mark.parametrize("seed", range(25))
def test_any_few_labels_give_a_sound_head_and_report(bundle, others, seed):
    draw, rows = random.Random(seed), make_rows(3, clips_each=2, seed=1)
    names, traits = rows.clips.tolist(), ["warm", "tall", "openness"]
    clips = as_clips(rows)
    clips[:2] = [replace(clip, split=draw.choice([None, "test"])) for clip in clips[:2]]
    ratings = [
        Rating(draw.choice(names), draw.choice(traits), draw.choice([0, 1, 1]), draw.choice("ab "))
        for _ in range(draw.choice([0, 3, 20]))
    ]
    comparisons = [
        Comparison(*pair, draw.choice(traits), draw.choice([*pair, None]))
        for pair in (draw.sample(names, 2) for _ in range(draw.choice([0, 2, 8])))
    ]
    result = adapt(bundle, clips, ratings=ratings, comparisons=comparisons, traits=traits)
    json.dumps([result.report.to_json(), result.head.to_json()], allow_nan=False)
    assert list(result.report.own_traits) == ["warm", "tall"]
    for trait in result.head.apply(features(others, 0)).values():
        assert 0 <= trait.low <= trait.score <= trait.high <= 1 and trait.low < trait.high


def test_trait_names_are_kept_as_typed():
    typed = " Trustworthy, well-groomed ,Openness,,Wärme, आकर्षक,Trustworthy"
    assert check_trait_names(typed) == ("Trustworthy", "well-groomed", "Wärme", "आकर्षक")


@pytest.mark.parametrize(
    "names",
    ["=cmd", "a<b", "Subject", "warm_low", "a b,a_b", "x" * 41, [f"t{n}" for n in range(21)]],
)
def test_trait_names_that_would_be_misread_are_refused(names):
    with pytest.raises(InputError) as refusal:
        check_trait_names(names)
    assert refusal.value.code == "invalid_traits"


@pytest.mark.parametrize(
    ("ratings", "comparisons", "message"),
    [
        ([Rating("a", "tall", 0.5)], [], "Declare it"),
        ([Rating("c", "warm", 0.5)], [], "no clip 'c'"),
        ([Rating("a", "warm", float("nan"))], [], "from 0 to 1"),
        ([], [Comparison("a", "a", "warm")], "with itself"),
        ([], [Comparison("a", "b", "warm", "left")], "one of those two"),
    ],
)
def test_labels_that_do_not_fit_are_refused(ratings, comparisons, message):
    with pytest.raises(InputError, match=message):
        check_labels(["a", "b"], ["warm"], ratings, comparisons)


@pytest.mark.parametrize(("outcome", "order"), [(1.0, [2, 1, 0]), (0.0, [0, 1, 2])])
def test_clips_are_ranked_rightly_when_one_side_always_wins(outcome, order, capfd):
    left, right = np.array([0, 0, 1]), np.array([1, 2, 2])
    scores, _ = bradley_terry(Choices(left, right, 0 * left, np.full(3, outcome)))
    assert scores.argsort().tolist() == order
    assert capfd.readouterr() == ("", "")
