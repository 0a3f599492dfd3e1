import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from harness.world import (
    SPREAD,
    as_clips,
    as_ratings,
    error,
    features,
    make_bundle,
    make_rows,
    with_embedding_weights,
)
from harness.world import predict as predicted
from hypothesis import given, settings
from hypothesis import strategies as st

from thinslice.adaptation import METHODS, Head, SourceDomain, adapt
from thinslice.adaptation.labelling import clip_labels
from thinslice.core.errors import InputError, SetupError
from thinslice.core.traits import TRAITS
from thinslice.papers.reweighting import REWEIGHTINGS

SHIFTS = {
    "offset": lambda labels: labels + np.array([0.1, -0.1, 0.1, -0.1, 0.1]),
    "scale": lambda labels: 0.6 * (labels - 0.5) + 0.65,
    "rater bias": lambda labels: labels + 0.15 * np.array([1, 1, 1, 1, -1]),
    "one trait": lambda labels: labels + np.array([0, 0, 0.25, 0, 0]),
}


def ten_shot(bundle, shift, seeds=12, **options):
    for seed in range(1, seeds + 1):
        rows = make_rows(10, seed=seed)
        yield adapt(bundle, as_clips(rows, shift(rows)), **options)


def test_no_shift_keeps_the_base_model_and_says_so(bundle, others):
    results = list(ten_shot(bundle, lambda rows: rows.labels, seeds=30))
    kept = [result for result in results if result.report.method == "base"]
    assert len(kept) >= 25
    errors = [error(result.head, others, others.labels) for result in results]
    assert np.mean(errors) < error(Head.base(bundle), others, others.labels) + 0.002
    assert "no clear evidence" in kept[0].report.summary
    assert all(each.before == each.after for each in kept[0].report.errors.values())
    np.testing.assert_array_equal(predicted(kept[0].head, others)[0], others.scores)


@pytest.mark.parametrize("name", SHIFTS)
def test_ten_clips_close_most_of_a_shift_and_the_intervals_follow(bundle, others, name):
    shift = SHIFTS[name]
    labels = np.clip(shift(others.labels), 0, 1)
    heads = [result.head for result in ten_shot(bundle, lambda rows: shift(rows.labels))]
    before = error(Head.base(bundle), others, labels)
    best = np.abs(shift(others.scores) - labels).mean()
    after = np.mean([error(head, others, labels) for head in heads])
    assert (before - after) / (before - best) > 0.8
    estimates = np.array([predicted(head, others) for head in heads])
    assert 0.85 < (np.abs(estimates[:, 0] - labels) <= estimates[:, 1]).mean() < 0.95


def test_percentiles_follow_the_domain(bundle, others):
    head = next(ten_shot(bundle, lambda rows: SHIFTS["scale"](rows.labels))).head
    ranks = [
        t.score_percentile for i in range(400) for t in head.apply(features(others, i)).values()
    ]
    np.testing.assert_allclose(np.percentile(ranks, [10, 50, 90]), [10, 50, 90], atol=8)

    rows = make_rows(300, seed=1, centre=2.0)
    head = adapt(bundle, as_clips(rows)).head
    middle = head.describe(np.median(rows.scores, axis=0), np.zeros(5))
    assert all(abs(trait.percentile - 50) < 6 for trait in middle.values())


def test_a_domain_learns_from_the_other_domain_that_shares_its_weights(bundle, others):
    sources = {}
    for seed in range(4):
        rows = make_rows(300, seed=100 + seed)
        sources[f"team-{seed}"] = SourceDomain(as_clips(rows, with_embedding_weights(seed)(rows)))
    sources["bare"] = SourceDomain(as_clips(rows))
    shift = with_embedding_weights(2)
    helped = list(ten_shot(bundle, shift, seeds=6, sources=sources))
    errors = [
        np.mean([error(result.head, others, shift(others)) for result in results])
        for results in (helped, ten_shot(bundle, shift, seeds=6))
    ]
    assert errors[0] < errors[1] - 0.008
    assert "'team-2'" in helped[0].report.similarity_summary
    report = helped[0].report
    assert (report.similarity[0].source, report.similarity[0].kind) == (
        "team-2",
        "domain",
    )
    assert sum(each.weight for each in report.similarity) == pytest.approx(1)
    assert "'bare' was left out" in report.notes[-1]


def test_a_source_domain_changes_the_scores_only_if_it_is_named_and_similar(bundle, others):
    rows, shift = make_rows(300, seed=102), with_embedding_weights(2)
    alike = SourceDomain(as_clips(rows), as_ratings(rows, shift(rows)))
    unlike = SourceDomain(as_clips(rows, with_embedding_weights(3)(rows)))
    shots = make_rows(10, seed=1)
    alone, helped, unhelped = (
        adapt(bundle, as_clips(shots, shift(shots)), sources=sources)
        for sources in ({}, {"ours": alike}, {"ours": unlike})
    )

    def weights(result):
        return [each.weight for each in result.report.similarity if each.kind == "domain"]

    assert weights(alone) == [] and weights(helped)[0] > 0.9 and weights(unhelped)[0] < 0.1
    errors = [error(each.head, others, shift(others)) for each in (alone, helped, unhelped)]
    assert errors[1] < errors[0] - 0.01 and errors[2] == pytest.approx(errors[0], abs=0.002)


def test_clips_unlike_the_training_clips_teach_more_from_ten_labels(bundle):
    errors = {0.0: [], 0.7: []}
    for seed, distance in product(range(1, 7), errors):
        rows = make_rows(210, seed=seed)
        # Quiet raters with weights of their own, on clips that differ in nothing but their place.
        labels = with_embedding_weights(9)(
            replace(rows, labels=0.7 * rows.scores + 0.3 * rows.labels)
        )
        rows = replace(rows, embeddings=rows.embeddings + distance * SPREAD)
        result = adapt(bundle, as_clips(rows, labels)[:10])
        assert result.report.strength["novelty"] == pytest.approx(float(distance > 0), abs=0.1)
        errors[distance].append(error(result.head, rows.take(np.arange(10, 210)), labels[10:]))
    assert np.mean(errors[0.7]) < np.mean(errors[0.0]) - 0.001


def test_clips_that_are_all_thin_teach_as_much_as_whole_ones(bundle):
    rows = make_rows(10, seed=1)
    whole, thin = (adapt(bundle, as_clips(rows, rows.labels + 0.1, w)).head for w in (1.0, 1.4))
    np.testing.assert_allclose(thin.weights, whole.weights, atol=1e-12)


def test_a_clip_counts_by_its_number_of_raters(bundle, others):
    many, few = make_rows(10, seed=1), make_rows(10, seed=2)
    offsets = []
    for raters in (1, 20):
        clips = as_clips(many, many.labels + 0.2, raters=raters) + as_clips(few, few.labels)
        offsets.append((predicted(adapt(bundle, clips).head, others)[0] - others.scores).mean())
    assert offsets[1] > offsets[0] + 0.04


def test_an_interval_is_for_the_label_that_many_raters_would_give(bundle, others):
    rows = make_rows(100, seed=1)
    ratings = as_ratings(rows, rows.labels, raters=2, noise=0.2)
    result = adapt(bundle, as_clips(rows), ratings=ratings)
    assert result.report.agreement.raters == 2
    means = clip_labels(rows.clips, TRAITS, ratings).values
    only_means = adapt(bundle, as_clips(rows, means, raters=2))
    for head, least, most in ((result.head, 0.85, 0.95), (only_means.head, 0.97, 1)):
        scores, half_widths = predicted(head, others)
        assert least < (np.abs(scores - others.labels) <= half_widths).mean() <= most


def test_a_thousand_clips_learn_weights_that_no_source_has(bundle, others):
    rows, shift = make_rows(250, clips_each=4, seed=1), with_embedding_weights(7)
    head = adapt(bundle, as_clips(rows, shift(rows))).head
    floor = error(Head.base(bundle), others, others.labels)
    assert error(head, others, shift(others)) < floor + 0.003


def test_unlabelled_traits_and_clips_are_left_alone(bundle, others):
    rows = make_rows(14, seed=1)
    labels = rows.labels + 0.2
    labels[:, 1] = labels[10:] = labels[:3, 0] = np.nan
    result = adapt(bundle, as_clips(rows, labels))
    scores, half_widths = predicted(result.head, others)
    np.testing.assert_allclose(scores[:, 1], others.scores[:, 1])
    np.testing.assert_allclose(half_widths[:, 1], others.half_widths[:, 1])
    assert (scores - others.scores)[:, [0, 2, 3, 4]].mean(0).min() > 0.1
    assert [each.clips for each in result.report.errors.values()] == [7, 0, 10, 10, 10]
    assert result.report.errors[TRAITS[1]].after is None
    assert (result.report.clips.labelled, len(result.report.clips.used)) == (10, 14)


def test_one_persons_own_error_is_not_taken_for_a_shift(bundle):
    people = [make_rows(1, clips_each=10, seed=seed) for seed in range(1, 21)]
    reports = [adapt(bundle, as_clips(rows, rows.labels)).report for rows in people]
    assert sum(report.adapted for report in reports) <= 2
    assert "same person" in reports[0].notes[0]
    assert adapt(bundle, as_clips(people[0], people[0].scores + 0.35)).report.adapted


def test_copies_of_a_video_count_as_one_person(bundle):
    rows = make_rows(3, seed=1)
    clips = as_clips(rows, rows.labels)
    copies = [replace(clip, name=f"copy of {clip.name}", subject=None) for clip in clips]
    assert adapt(bundle, clips + copies).report.clips.people == 3


def test_clips_set_aside_are_reported_and_three_must_remain(bundle):
    rows = make_rows(4, seed=1)
    rows.embeddings[0, 0] = np.nan
    clips, aside = as_clips(rows, rows.labels), {"cut.mp4": "The file is cut off."}
    report = adapt(bundle, clips, set_aside=aside).report
    assert [each.name for each in report.clips.set_aside] == ["cut.mp4", clips[0].name]
    with pytest.raises(InputError, match=r"at least 3 usable clips.*has 2.*cut off"):
        adapt(bundle, clips[:3], set_aside=aside)


def test_bad_arguments_are_refused(bundle):
    rows = make_rows(3, seed=1)
    clips = as_clips(rows)
    with pytest.raises(InputError, match="no method"):
        adapt(bundle, clips, method="magic")
    with pytest.raises(InputError, match="needs labels"):
        adapt(bundle, clips, method="paper")
    with pytest.raises(InputError, match="from 0 to 1"):
        adapt(bundle, [replace(clip, labels=[3] * 5) for clip in clips])
    with pytest.raises(InputError, match="number of raters"):
        adapt(bundle, [replace(clip, raters=[1, 2]) for clip in clips])
    with pytest.raises(SetupError, match="older"):
        adapt(bundle, [replace(c, features=replace(c.features, model_id="older")) for c in clips])


def test_progress_rises_and_can_cancel(bundle):
    rows, seen = make_rows(5, seed=1), []
    adapt(bundle, as_clips(rows, rows.labels), method="paper", progress=seen.append)
    assert seen == sorted(seen) and (seen[0], seen[-1]) == (0, 1)

    def cancel(done):
        if done > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        adapt(bundle, as_clips(rows, rows.labels), method="paper", progress=cancel)


def test_without_labels_few_clips_or_no_shift_keep_the_base_model(bundle):
    few = adapt(bundle, as_clips(make_rows(10, seed=1, centre=2.0)))
    assert "too few clips" in few.report.summary
    assert few.head.to_json() == Head.base(bundle).to_json()
    reports = [adapt(bundle, as_clips(make_rows(40, 3, seed))).report for seed in range(1, 21)]
    assert sum(report.shift.detected for report in reports) <= 1
    harmless = adapt(bundle, as_clips(make_rows(60, seed=1, centre=1.2))).report
    assert (harmless.shift.shifted, harmless.adapted) == ([0], False)


def test_without_labels_every_reweighting_follows_a_curved_response(tmp_path, train):
    def curved(rows):
        return replace(rows, labels=rows.labels + 0.06 * (rows.embeddings[:, :1] ** 2 - 1))

    bundle = make_bundle(tmp_path, curved(train))
    target = curved(make_rows(150, seed=1, centre=1.3))
    before = error(Head.base(bundle), target, target.labels)
    for method in REWEIGHTINGS:
        result = adapt(bundle, as_clips(target), method=method)
        assert result.report.method == method
        assert error(result.head, target, target.labels) < before - 0.01


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 5),
            st.sampled_from([None, "a", "b"]),
            st.sampled_from([1, 1, 3, [0, 1, 2, 3, 4]]),
            st.none() | st.lists(st.sampled_from([None, 0, 0.4, 1]), min_size=5, max_size=5),
        ),
        min_size=3,
        max_size=8,
    ),
    st.sampled_from(METHODS[:4]),
)
def test_any_clips_give_a_sound_head_and_a_plain_report(bundle, others, drawn, method):
    pool = as_clips(make_rows(6, seed=1))
    clips = [
        replace(pool[i], subject=subject, raters=raters, labels=labels)
        for i, subject, raters, labels in drawn
    ]
    clips.append(replace(clips[0], name="held out", split="test"))
    try:
        result = adapt(bundle, clips, method=method)
    except InputError as refusal:
        assert refusal.code == "invalid_method" and method != "auto"
        return
    json.dumps([result.report.to_json(), result.head.to_json()], allow_nan=False)
    assert (np.diff(result.head.quantiles, axis=0) > -1e-12).all()
    for trait in result.head.apply(features(others, 0)).values():
        assert 0 <= trait.low <= trait.score <= trait.high <= 1 and trait.low < trait.high
