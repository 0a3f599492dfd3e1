import json
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from harness.world import as_clips, features, make_rows, with_embedding_weights

from thinslice.adaptation import Head, Sources, adapt
from thinslice.core.bundle import Bundle
from thinslice.core.errors import Notice
from thinslice.core.reading import Reading, Speaker, Turn
from thinslice.profiles import ProfileClip, Profiler, Tally, exclusion

PEOPLE = make_rows(300, clips_each=3, seed=5)
OWN = np.arange(len(PEOPLE)).reshape(-1, 3)
TASTE = with_embedding_weights(1)


def numbers(traits):
    """Scores, lows and highs."""
    return np.array([astuple(trait)[:3] for trait in traits.values()]).T


def kept(bundle, indices, *head, widening=1.0, **options):
    clips = (features(PEOPLE, i, widening, bundle.id) for i in indices)
    return [ProfileClip.of(clip, bundle, *head, **options) for clip in clips]


def rescored(head, indices):
    tallies = (Tally.of(head, features(PEOPLE, i)) for i in indices)
    return numbers(sum(tallies, Tally.empty()).profile(head))


def coverage(profiler, clips_of, labels):
    _, low, high = np.stack([numbers(profiler.profile(clips_of(own)).traits) for own in OWN], 1)
    means = np.clip(labels, 0, 1)[OWN].mean(1)
    return ((low <= means) & (means <= high)).mean()


def variant(bundle, **changes):
    return Bundle(Path(), bundle.manifest.model_copy(update=changes))


@pytest.fixture(scope="module")
def domain():
    return make_rows(150, seed=1)


@pytest.fixture(scope="module")
def head(bundle, domain):
    return adapt(bundle, as_clips(domain, TASTE(domain))).head


def test_embeddings_or_this_heads_results_give_what_scoring_again_would(bundle, head):
    profiler = Profiler(Head.from_json(head.to_json()), variant(bundle))
    for clips in (kept(bundle, OWN[0], keep_embedding=True), kept(bundle, OWN[0], head)):
        stored = json.loads(json.dumps([clip.to_json() for clip in clips]))
        profile = profiler.profile(map(ProfileClip.from_json, stored))
        np.testing.assert_allclose(numbers(profile.traits), rescored(head, OWN[0]))
        assert (profile.clips, profile.estimated_clips, profile.other_model_clips) == (3, 0, 0)
    assert kept(bundle, [0], head)[0].embedding is None


@pytest.mark.parametrize("slope", [1.0, 0.6])
def test_scores_alone_are_enough_for_an_offset_or_a_scale(bundle, head, slope):
    rows = make_rows(10, seed=1)
    later = adapt(bundle, as_clips(rows, slope * (rows.labels - 0.5) + 0.62)).head
    profiler = Profiler(later, bundle)
    for own in OWN[:20]:
        found = numbers(profiler.profile(kept(bundle, own, head)).traits)
        again = numbers(profiler.profile(kept(bundle, own, later)).traits)
        np.testing.assert_allclose(found, again, atol=0.005)


@pytest.mark.parametrize("stored", ["now", "first release"])
def test_without_embeddings_the_interval_widens_by_what_is_lost(bundle, head, stored):
    if stored != "now":
        head = head.model_copy(update={"scores_only": None, "score_covariance": None})
    profiler = Profiler(head, variant(bundle))
    covered = coverage(profiler, lambda own: kept(bundle, own), TASTE(PEOPLE))
    # With nothing to go by, the embedding is taken to be as wide as a real model's.
    assert 0.85 < covered < (1 if stored == "first release" else 0.95)
    profile = profiler.profile(kept(bundle, OWN[0]))
    assert profile.estimated_clips == 3
    assert (np.ptp(numbers(profile.traits), axis=0) > np.ptp(rescored(head, OWN[0]), axis=0)).all()


def test_a_strangers_clip_widens_the_interval_and_a_persons_own_narrows_it(bundle):
    rows, profiler = make_rows(200, clips_each=5, seed=6), Profiler(Head.base(bundle), bundle)

    def width(indices):
        clips = [ProfileClip.of(features(rows, i), bundle) for i in indices]
        return np.ptp(numbers(profiler.profile(clips).traits), axis=0).mean()

    own = np.arange(len(rows)).reshape(-1, 5)
    four, five = (np.array([width(each[:count]) for each in own]) for count in (4, 5))
    mixed = np.array([width([*each[:4], each[0] - 1]) for each in own])
    apart = np.abs(rows.scores[own[:, 0] - 1] - rows.scores[own[:, :4]].mean(1)).mean(1) > 0.12
    assert np.mean(five < four) > 0.85
    assert apart.sum() > 20
    assert np.mean((mixed > four)[apart]) > 0.95


def test_models_pool_by_their_widths_only_if_they_share_labels(bundle):
    profiler = Profiler(Head.base(bundle), bundle)
    earlier = kept(variant(bundle, id="earlier"), [1], widening=2.0, keep_embedding=True)
    foreign = kept(variant(bundle, id="foreign", label_set="other"), [2])
    profile = profiler.profile(kept(bundle, [0]) + earlier + foreign)
    assert (profile.clips, profile.other_model_clips) == (2, 1)
    expected = 0.8 * PEOPLE.scores[0] + 0.2 * PEOPLE.scores[1]
    np.testing.assert_allclose(numbers(profile.traits)[0], expected)
    assert profiler.profile(foreign) is None


def test_a_domains_scores_that_were_stored_without_base_scores_go_on_counting(bundle, head):
    clip = features(PEOPLE, 0, 1.2)
    profiler = Profiler(head, bundle)
    scores, half_widths = (each.tolist() for each in head.estimate(clip))
    in_domain = ProfileClip(
        model_id="retired", label_set=None, scores=scores, half_widths=half_widths
    )
    found = numbers(profiler.profile([in_domain]).traits)
    np.testing.assert_allclose(found, numbers(head.apply(clip)))


def test_many_people_at_once_get_what_each_would_alone(bundle, head):
    profiler = Profiler(head, bundle)
    earlier = kept(variant(bundle, id="earlier"), [9])
    people = [
        [],
        kept(bundle, [0, 1]),
        [],
        kept(bundle, [3], head) + earlier,
        kept(bundle, [6], head),
    ]
    found = profiler.profiles(people)
    counts = [each and astuple(each)[2:] for each in found]
    assert counts == [None, (2, 0, 2), None, (2, 1, 1), (1, 0, 0)]
    for index in (1, 3, 4):
        alone = profiler.profile(people[index])
        np.testing.assert_allclose(numbers(found[index].traits), numbers(alone.traits))
        np.testing.assert_allclose(found[index].vector, alone.vector)


def test_one_file_counts_once_by_its_best_record(bundle, head):
    clips = kept(bundle, [0], file="a") + kept(bundle, [0], head, file="a")
    profile = Profiler(head, bundle).profile(clips)
    assert profile.clips == 1
    np.testing.assert_allclose(numbers(profile.traits), rescored(head, [0]))


@pytest.mark.parametrize("adapted", [False, True])
def test_vectors_are_centred_and_white(bundle, head, adapted):
    profiler = Profiler(head if adapted else Head.base(bundle), bundle)
    clips = kept(bundle, OWN[:, 0], keep_embedding=True)
    vectors = np.array([profiler.profile([clip] * 20).vector for clip in clips])
    assert np.abs(vectors.mean(0)).max() < 0.35
    np.testing.assert_allclose(np.cov(vectors.T), np.eye(5), atol=0.35)


def test_a_vector_is_shrunk_where_the_profile_is_thin(bundle):
    profiler = Profiler(Head.base(bundle), bundle)
    profiles = (kept(bundle, [0], widening=1.4), kept(bundle, [0]), kept(bundle, [0] * 5))
    thin, one, five = (np.linalg.norm(profiler.profile(clips).vector) for clips in profiles)
    assert thin < 0.9 * one < 0.8 * five


def test_a_model_that_recorded_no_covariance_still_gives_a_sound_vector():
    real = Bundle.open()
    calibration = real.manifest.calibration.model_copy(update={"score_covariance": None})
    bundle = variant(real, calibration=calibration)
    population = Sources.load(real).population
    draws = np.random.default_rng(0).multivariate_normal(
        population.mean[1:6] + 0.5, population.covariance[1:6, 1:6], 300
    )
    clip = features(PEOPLE, 0, model_id=bundle.id)
    profiler = Profiler(Head.base(bundle), bundle)
    clips = (ProfileClip.of(replace(clip, scores=scores), bundle) for scores in draws)
    vectors = np.array([profiler.profile([clip] * 20).vector for clip in clips])
    variances = np.linalg.eigvalsh(np.cov(vectors.T))
    assert np.abs(vectors.mean(0)).max() < 0.2 and variances[-1] < 0.65 * variances.sum()


@pytest.mark.parametrize(
    ("codes", "living_faces", "reason"),
    [
        ([], 1, None),
        (["multiple_faces", "no_speech", "short_clip"], 1, None),
        ([], 2, "multiple_faces"),
        (["multiple_faces", "multiple_speakers"], 2, "multiple_speakers"),
        (["speaker_unsure"], 2, "speaker_unsure"),
        (["still_picture"], 0, "still_picture"),
        (["no_face"], None, "no_face"),
    ],
)
def test_only_clips_that_show_the_subject_count(codes, living_faces, reason):
    speaker = None if living_faces is None else Speaker("lips_match", 2, living_faces)
    warnings = tuple(Notice(code, "") for code in codes)
    clip = vars(features(PEOPLE, 0))
    reading = Reading(
        **clip, used={}, contributions={}, duration=15, warnings=warnings, speaker=speaker
    )
    assert exclusion(reading) == reason


@pytest.mark.parametrize(
    ("turns", "reason"),
    [([], "other_voice"), ([(0, 1), (9, 10.5)], "other_voice"), ([(0, 1), (9, 11.5)], None)],
)
def test_beside_other_voices_a_clip_needs_three_seconds_of_its_own(turns, reason):
    reading = Reading(
        **vars(features(PEOPLE, 0)),
        **{"used": {}, "contributions": {}, "duration": 15},
        warnings=(Notice("other_voice", ""),),
        speaker=Speaker("only_face", turns=tuple(Turn(*each) for each in turns)),
    )
    assert exclusion(reading) == reason
