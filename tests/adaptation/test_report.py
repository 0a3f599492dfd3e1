from dataclasses import replace

import numpy as np
import pytest
from harness.world import (
    HALF_WIDTH,
    as_clips,
    as_ratings,
    error,
    make_bundle,
    make_rows,
    with_embedding_weights,
)

from thinslice.adaptation import Head, SourceDomain, adapt, suggest
from thinslice.core.errors import InputError
from thinslice.core.fitted import record_fitted


def test_test_clips_are_measured_and_leave_no_mark_on_the_version(bundle):
    rows, test = make_rows(20, seed=3), make_rows(60, seed=2)
    clips = as_clips(rows, rows.labels + 0.15)
    without = adapt(bundle, clips)
    result = adapt(bundle, as_clips(test, test.labels + 0.15, split="test") + clips)
    assert result.head.to_json() == without.head.to_json()
    assert (without.report.holdout, result.report.errors) == (None, without.report.errors)
    holdout = result.report.holdout
    assert (holdout.clips, result.report.clips.held_out) == (60, sorted(test.clips))
    for when, head in (("before", Head.base(bundle)), ("after", result.head)):
        reported = np.mean([getattr(each, when) for each in holdout.errors.values()])
        assert reported == pytest.approx(error(head, test, test.labels + 0.15))
    assert 0.8 < holdout.coverage < 0.99
    assert sum(clip.held_out for clip in result.report.clip_errors) == 60


def test_test_clips_do_not_make_a_domain_and_should_not_share_people(bundle):
    rows = make_rows(4, clips_each=2, seed=1)
    clips = as_clips(rows, rows.labels)
    with pytest.raises(InputError, match="has 2 besides those marked `test`"):
        adapt(bundle, clips[:2] + [replace(clip, split="test") for clip in clips[2:]])
    report = adapt(bundle, [replace(clips[0], split="test"), *clips[1:]]).report
    assert "in both" in report.notes[-1]


def test_a_bad_label_comes_first_and_is_the_next_step(bundle):
    rows = make_rows(20, seed=1)
    labels = 0.5 * (rows.labels + rows.scores) + 0.15
    assert not any(
        each.suspect for each in adapt(bundle, as_clips(rows, labels)).report.clip_errors
    )
    labels[7, 2], labels[7, 0] = 0, np.nan
    report = adapt(bundle, as_clips(rows, labels)).report
    worst, *rest = report.clip_errors
    assert (worst.name, worst.suspect, len(rest)) == (rows.clips[7], True, 19)
    assert worst.labels["extraversion"] == 0 and worst.after["extraversion"] > 0.4
    assert "openness" not in worst.labels
    assert worst.name in report.next_step


def test_one_bad_label_among_five_clips_is_listed_first_and_named(bundle):
    for seed in range(1, 9):
        rows = make_rows(5, seed=seed)
        labels = np.full((5, 5), 0.8)
        labels[3, 2] = 0.1
        report = adapt(bundle, as_clips(rows, labels)).report
        worst, *rest = report.clip_errors
        assert (worst.name, worst.worst_trait) == (rows.clips[3], "extraversion")
        assert worst.suspect and not any(each.suspect for each in rest)
        assert f"{worst.name} (extraversion)" in report.next_step


def test_ratings_of_test_clips_do_not_reach_the_fit(bundle):
    rows, test = make_rows(20, seed=1), make_rows(20, seed=2)
    clips = as_clips(rows) + as_clips(test, split="test")
    ratings = as_ratings(rows, rows.labels + 0.15, raters=3, noise=0.1)
    quiet, noisy = (
        adapt(bundle, clips, ratings=ratings + as_ratings(test, test.labels, raters=3, noise=noise))
        for noise in (0.01, 0.4)
    )
    assert quiet.head.to_json() == noisy.head.to_json()
    assert quiet.report.agreement == noisy.report.agreement
    assert quiet.report.holdout != noisy.report.holdout


def test_a_source_with_the_same_people_cannot_flatter_the_left_out_errors(bundle):
    rows = make_rows(20, seed=1)
    clips = as_clips(rows, rows.labels + 0.1)
    alone = adapt(bundle, clips).report
    with_copy = adapt(bundle, clips, sources={"copy": SourceDomain(clips)}).report
    assert (with_copy.errors, with_copy.intervals) == (alone.errors, alone.intervals)
    assert "'copy' was left out" in with_copy.notes[-1]


def test_the_base_models_own_training_clips_do_not_narrow_the_intervals(tmp_path):
    bundle, rows = make_bundle(tmp_path, make_rows(30)), make_rows(20, seed=1)
    memorised = as_clips(rows, 0.8 * rows.scores + 0.2 * rows.labels)
    clips = [replace(clip, sha256=f"{number:x<64}") for number, clip in enumerate(memorised)]
    assert max(adapt(bundle, clips).report.intervals.values()) < 0.7 * HALF_WIDTH
    record_fitted(tmp_path, [clip.sha256 for clip in clips])
    report = adapt(bundle, clips).report
    assert min(report.intervals.values()) == pytest.approx(HALF_WIDTH)
    assert "trained on 20 of the labelled clips" in report.notes[-1]


def test_the_ranking_improves_with_embedding_weights_and_not_with_an_offset(bundle):
    rows = make_rows(100, seed=1)
    learned = adapt(bundle, as_clips(rows, with_embedding_weights(1)(rows))).report.ranking
    assert learned.verdict == "better" and learned.after > learned.before + 0.05
    rows = make_rows(10, seed=1)
    moved = adapt(bundle, as_clips(rows, rows.labels + 0.15)).report.ranking
    assert moved.verdict == "no_clear_change"
    assert moved.after == moved.before


def test_the_report_says_which_way_scores_moved(bundle):
    rows = make_rows(60, seed=1)
    report = adapt(bundle, as_clips(rows, rows.labels + np.array([0.15, 0, 0, 0, -0.15]))).report
    assert report.moves["openness"].mean == pytest.approx(0.15, abs=0.04)
    assert "rise for openness" in report.effect and "fall for neuroticism" in report.effect
    report = adapt(bundle, as_clips(rows, 0.5 * rows.labels + 0.25)).report
    assert "closer together" in report.effect


def test_no_weight_shows_where_nothing_was_applied(bundle):
    rows = make_rows(10, seed=1)
    report = adapt(bundle, as_clips(rows, rows.labels)).report
    assert (report.adapted, report.moves, report.effect) == (False, None, "No score changes.")
    assert report.similarity and not any(each.weight for each in report.similarity)
    assert adapt(bundle, as_clips(rows)).report.next_step.startswith("Label 10 clips")


def test_labels_that_are_reverse_coded_are_pointed_out(bundle):
    rows = make_rows(40, seed=1)
    assert adapt(bundle, as_clips(rows, rows.labels)).report.turned_round == []
    rows.labels[:, 4] = 1 - rows.labels[:, 4]
    report = adapt(bundle, as_clips(rows, rows.labels)).report
    assert report.turned_round == ["neuroticism"]
    assert "neuroticism" in report.next_step and "reverse-coded" in report.notes[0]


def test_suggested_clips_teach_more_than_random_ones(bundle, others):
    def rated(rows):
        return with_embedding_weights(20)(
            replace(rows, labels=0.8 * rows.scores + 0.2 * rows.labels)
        )

    gains = []
    for seed in range(1, 7):
        rows = make_rows(150, seed=seed)
        rows.embeddings[np.arange(150) % 4 > 0] *= 0.1  # most of the clips are much alike
        labelled = as_clips(rows, rated(rows))
        names = {each.name for each in suggest(bundle, as_clips(rows), 20)}
        chosen = [clip for clip in labelled if clip.name in names]
        errors = [
            error(adapt(bundle, c).head, others, rated(others)) for c in (labelled[:20], chosen)
        ]
        gains.append(errors[0] - errors[1])
    assert np.mean(gains) > 0.005


def test_suggestions_skip_labelled_and_test_clips_and_go_to_new_people(bundle):
    rows = make_rows(8, clips_each=3, seed=1)
    clips = as_clips(rows)
    clips[0] = replace(clips[0], labels=rows.labels[0])
    clips[3:6] = [replace(clip, split="test") for clip in clips[3:6]]
    found = suggest(bundle, clips, 100)
    assert sorted(each.name for each in found) == sorted([*rows.clips[1:3], *rows.clips[6:]])
    subjects = dict(zip(rows.clips, rows.sources, strict=True))
    assert {subjects[each.name] for each in found[:6]} == set(rows.sources[6:])
    assert all(0 < each.gain < 1 for each in found)
    assert suggest(bundle, []) == suggest(bundle, as_clips(rows, rows.labels)) == []
