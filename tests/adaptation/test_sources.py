from dataclasses import replace

import numpy as np
import pytest
from harness.world import THEMES, as_clips, make_bundle, make_rows

from thinslice.adaptation import Sources, adapt
from thinslice.adaptation.moments import Moments
from thinslice.adaptation.shots import Shots
from thinslice.adaptation.topics import MIN_PEOPLE, Topics
from thinslice.core.bundle import Bundle
from thinslice.core.errors import SetupError
from thinslice.core.head import EMBEDDING, design


@pytest.mark.parametrize("missing", [0.0, 0.3])
def test_the_gradient_from_moments_is_the_rows_own(missing):
    rows, random = make_rows(50), np.random.default_rng(0)
    labels = np.where(random.random((50, 5)) < missing, np.nan, rows.labels)
    inputs = design(rows.scores, rows.embeddings)
    weights, direction = random.normal(size=(2, inputs.shape[1], 5))

    def loss(at):
        return np.nanmean((rows.scores + inputs @ at - labels) ** 2, axis=0).sum()

    gradient = Moments.of(Shots.of(inputs, labels, rows.sources, 0.5)).gradient(weights)
    slope = (loss(weights + direction) - loss(weights - direction)) / 2
    assert (gradient * direction).sum() == pytest.approx(slope)


def test_topics_are_named_by_words_that_many_people_use(bundle):
    names = list(Sources.load(bundle).topics)
    assert len(names) == 20
    assert {name.split(": ")[1].split(",")[0] for name in names} == set(THEMES)
    assert not any("secret" in name for name in names)


def test_no_topic_describes_only_a_few_people():
    rows = make_rows(100, clips_each=3)
    rows.topics[:6] = -1
    found = Topics.find(rows.topics, rows.sources, seed=0).assign(rows.topics)
    assert min(len(set(rows.sources[found == topic])) for topic in set(found)) >= MIN_PEOPLE


def test_prototypes_average_ten_people_and_keep_the_populations_spread(bundle, train):
    prototypes = Sources.load(bundle).prototypes
    assert prototypes.people.min() >= MIN_PEOPLE
    assert prototypes.people.sum() == 1200
    gaps = np.linalg.norm(prototypes.inputs[:, None, EMBEDDING] - train.embeddings, axis=-1)
    assert gaps.min() > 0.2
    stand_ins, _ = prototypes.stand_ins()
    np.testing.assert_allclose(stand_ins.mean(0), train.embeddings.mean(0), atol=1e-5)
    np.testing.assert_allclose(stand_ins.std(0), train.embeddings.std(0), atol=1e-5)


def test_a_small_topics_moments_do_not_single_out_its_rows():
    rows = make_rows(12)
    (moments,) = Sources.fit(rows).topics.values()
    assert np.linalg.matrix_rank(moments.gram[0]) == moments.gram.shape[-1]


@pytest.mark.parametrize(("people", "topics"), [(40, 1), (4, 0)])
def test_a_tiny_wordless_corpus_gives_a_model_that_adapts(tmp_path, people, topics):
    rows = make_rows(people)
    rows = replace(rows, topics=0 * rows.topics, transcripts=np.full(people, ""))
    bundle = make_bundle(tmp_path, rows)
    assert len(Sources.load(bundle).topics) == topics
    target = make_rows(25, seed=1)
    assert adapt(bundle, as_clips(target, target.labels + 0.2)).report.adapted
    assert not adapt(bundle, as_clips(target)).report.adapted


def test_missing_summaries_are_a_setup_error(bundle, tmp_path):
    with pytest.raises(SetupError, match="can't be adapted"):
        Sources.load(Bundle(tmp_path, bundle.manifest))


def test_the_bundled_summaries_fit_the_bundled_model():
    sources = Sources.load(Bundle.open())
    assert len(sources.topics) == 20
    assert sources.prototypes.people.min() >= MIN_PEOPLE
    assert sources.prototypes.spreads.shape[1] <= 64
