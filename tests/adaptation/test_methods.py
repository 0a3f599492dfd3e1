import numpy as np
import pytest
from harness.world import as_clips, error, make_rows

from thinslice.adaptation import Sources, adapt
from thinslice.adaptation.moments import Moments
from thinslice.adaptation.priors import Prior, directions
from thinslice.adaptation.regression import NOISE_PRIOR, Regression, whitened
from thinslice.adaptation.shift import Shift
from thinslice.adaptation.shots import Shots
from thinslice.core.head import design
from thinslice.papers.gradient_similarity import Optimiser, Schedule, descend
from thinslice.papers.mars import fit_mars
from thinslice.papers.reweighting import REWEIGHTINGS, clustering, knn, training_test_knn


def shots_of(rows, shift):
    return Shots.of(design(rows.scores, rows.embeddings), rows.labels + shift, rows.sources, 0.6)


def test_the_reported_error_does_not_flatter(bundle, others):
    reported, true = [], []
    for seed in range(1, 41):
        rows = make_rows(5, 2, seed)
        result = adapt(bundle, as_clips(rows, rows.labels + 0.08))
        reported.append(np.mean([each.after for each in result.report.errors.values()]))
        true.append(error(result.head, others, others.labels + 0.08))
    assert 0.95 < np.mean(reported) / np.mean(true) < 1.15


@pytest.mark.parametrize("people", [6, 60])
def test_the_regression_is_the_gaussian_posterior_and_its_likelihood(bundle, people):
    from scipy import linalg, stats

    population, rows = Sources.load(bundle).population, make_rows(people, seed=1)
    rows.labels[::3, 1] = np.nan
    shots = shots_of(rows, 0.1)
    groups = directions(population)
    variances = np.array([Prior().variances(), Prior(0.1, 0.1, 0.3, 0.08).variances()])
    inputs, targets = whitened(shots, population.noise)
    regression = Regression.solve(inputs, targets[:, None], groups, variances, np.array([1, 0.25]))

    known = shots.known.ravel()
    plain, residuals = np.kron(shots.inputs, np.eye(5))[known], shots.residuals.ravel()[known]
    noise = linalg.block_diag(*[population.noise] * people)[known][:, known]
    prior = sum(size * each @ each.T for each, size in zip(groups, variances[1], strict=True))
    total = plain @ prior @ plain.T + 0.25 * noise
    np.testing.assert_allclose(
        regression.weights(np.array([[0], [1.0]])),
        prior @ plain.T @ np.linalg.solve(total, residuals),
        atol=1e-9,
    )
    expected = [
        stats.multivariate_t(shape=s, df=NOISE_PRIOR).logpdf(residuals) for s in (noise, total)
    ]
    found = regression.log_likelihood(regression.products[:, 0, 0], known.sum())
    assert np.diff(found) == pytest.approx(np.diff(expected))


def test_one_iteration_of_algorithm_1_is_equations_15_to_18():
    target, *sources = (shots_of(make_rows(20, seed=s), 0.1 * (s - 2.5)) for s in range(1, 5))

    def gradient(shots, weights):
        return 2 * shots.inputs.T @ (shots.inputs @ weights - shots.residuals) / len(shots)

    start = np.zeros((target.inputs.shape[1], 5))
    expected = start.copy()
    for source in sources:
        ours = gradient(source, start)
        theirs = gradient(target, start - 0.05 * ours)
        expected -= (
            0.1 * theirs * np.vdot(ours, theirs) / np.linalg.norm(ours) / np.linalg.norm(theirs)
        )
    schedule = Schedule(iterations=1, rate=0.1, inner_rate=0.05, optimiser="sgd")
    weights, cosines = descend(Moments.of(target), [Moments.of(s) for s in sources], schedule)
    np.testing.assert_allclose(weights, expected)
    assert cosines[0] > 0 > cosines[2]


def test_algorithm_1_adapts_its_outer_rate():
    target, source = (Moments.of(shots_of(make_rows(40, seed=s), 0.1)) for s in (1, 2))

    def length(rate, change):
        schedule = Schedule(20, rate, optimiser="sgd", similarity=False, rate_change=change)
        return np.linalg.norm(descend(target, [source], schedule)[0])

    assert length(1e-4, 0.1) > 2 * length(1e-4, 0)  # a timid rate grows
    assert length(1.3, 0.1) < length(1.3, 0) / 10  # and one that overshoots shrinks


@pytest.mark.parametrize(("kind", "name"), [("sgd", "SGD"), ("adam", "Adam"), ("adamw", "AdamW")])
def test_optimisers_match_torch(kind, name):
    import torch

    values = np.array([1.0, -2.0])
    theirs = torch.tensor(values, requires_grad=True)
    reference = getattr(torch.optim, name)([theirs], lr=0.1, weight_decay=0.3)
    ours = Optimiser(kind, 0.1, 0.3)
    for gradient in np.random.default_rng(0).normal(size=(5, 2)):
        values, theirs.grad = ours.step(values, gradient), torch.tensor(gradient)
        reference.step()
    np.testing.assert_allclose(values, theirs.detach().numpy())


@pytest.mark.parametrize("name", REWEIGHTINGS)
def test_weights_pull_the_source_toward_the_target(name):
    random = np.random.default_rng(0)
    source, target = random.normal(size=(800, 2)), random.normal([1, 0], 0.5, size=(150, 2))
    weights = REWEIGHTINGS[name](source, target)
    assert weights.min() >= 0 and weights.mean() == pytest.approx(1)
    # The plain k-NN forms follow the target's density, not the ratio, and so stop short of it.
    reach = 0.65 if name in ("knn", "global_knn") else 0.25
    assert np.abs(weights @ source / 800 - [1, 0]).max() < reach
    for awkward in (target + 1e4, target[:1], np.zeros((5, 2))):
        assert REWEIGHTINGS[name](source[:60], awkward).mean() == pytest.approx(1)


def test_weights_follow_their_formulas():
    source, target = np.array([[0.0], [1.0], [10.0]]), np.array([[0.5], [12.0]])

    def scaled(*weights):
        return pytest.approx(np.array(weights) / np.mean(weights))

    near, far = np.exp(-0.25), np.exp(-4)
    assert knn(source, target, k=1, gamma=1) == scaled(near, near, far)
    ratio = near / (1 + np.exp(-1))
    assert training_test_knn(source, target, k=3, gamma=1) == scaled(ratio, ratio, far)
    assert clustering(source, target, clusters=2) == scaled(1 / 2, 1 / 2, 1)


def test_shift_tests_find_the_columns_that_moved_or_spread():
    random = np.random.default_rng(0)
    source, target = random.normal(size=(1000, 8)), random.normal(size=(200, 8))
    source[:, 7] = target[:, 7] = 0
    assert not len(Shift.between(source, target).shifted)
    target[:, 2] += 1
    target[:, 5] *= 0.2
    shift = Shift.between(source, target)
    assert sorted(shift.shifted) == [2, 5]
    assert shift.ks_test[5] < 1e-6 and shift.t_test[5] > 0.05


def test_mars_fits_a_curve_where_the_weights_are():
    pytest.importorskip("pyearth")
    inputs = np.random.default_rng(0).uniform(-2, 2, (200, 1))
    labels = np.abs(inputs) * np.repeat([[1, 2], [-1, -2]], 100, axis=0)
    curve = fit_mars(inputs, labels, np.repeat([1, 1e-3], 100))
    np.testing.assert_allclose(curve(np.array([[-1.0], [1.5]])), [[1, 2], [1.5, 3]], atol=0.1)
