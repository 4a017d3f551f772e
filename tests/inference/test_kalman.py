"""The Kalman filter and its smoother, against dense Gaussian algebra."""

import numpy as np
import pytest

from scoreline.inference import kalman
from scoreline.inference.kalman import (
    GaussianState,
    SmootherAdjoint,
    Transition,
    apply_partial_update,
)

from simulation import condition_gaussian
from support import approx

STATE_COUNT, STEP_COUNT, OBSERVATION_COUNT = 9, 6, 4


@pytest.fixture
def state():
    rng = np.random.default_rng(0)
    root = rng.normal(size=(STATE_COUNT, STATE_COUNT))
    return GaussianState(rng.normal(size=STATE_COUNT), root @ root.T)


def build_joint_prior(transitions):
    """Return the mean and covariance of the states at all steps, from a standard normal start."""
    # Each state is a linear function of independent standard normals.
    mean, root = np.zeros(STATE_COUNT), np.eye(STATE_COUNT, STATE_COUNT * (STEP_COUNT + 1))
    means, roots = [], []
    for step, (indices, decay, shift, variance) in enumerate(transitions, 1):
        mean[indices], root[indices] = decay * mean[indices] + shift, decay[:, None] * root[indices]
        root[indices, step * STATE_COUNT + indices] = np.sqrt(variance)
        means.append(mean.copy())
        roots.append(root.copy())
    return np.concatenate(means), np.vstack(roots) @ np.vstack(roots).T


@pytest.mark.parametrize("scipy_min_state_count", [0, 100])
@pytest.mark.parametrize(("seed", "transition_size"), [(0, 9), (1, 2), (2, 5)])
def test_filter_and_smoother_equal_dense_conditioning(
    seed, transition_size, scipy_min_state_count, monkeypatch
):
    monkeypatch.setattr(kalman, "SCIPY_MIN_STATE_COUNT", scipy_min_state_count)
    rng, shape = np.random.default_rng(seed), (STEP_COUNT, OBSERVATION_COUNT)
    transitions = [
        Transition(
            rng.permutation(STATE_COUNT)[:transition_size], *rng.uniform(0, 1, (3, transition_size))
        )
        for _ in range(STEP_COUNT)
    ]
    designs, values = rng.normal(size=(*shape, STATE_COUNT)), rng.normal(size=shape)
    noise_variances = rng.uniform(0.1, 2, shape)
    joint_design = np.einsum("tu,tes->teus", np.eye(STEP_COUNT), designs).reshape(values.size, -1)

    def compute_expected_moments(step, observed_count):
        rows = slice(observed_count)
        mean, covariance = condition_gaussian(
            *build_joint_prior(transitions),
            joint_design[rows],
            values.ravel()[rows],
            noise_variances.ravel()[rows],
        )
        return np.array([mean, covariance.diagonal()]).reshape(2, STEP_COUNT, -1)[:, step]

    state = GaussianState.from_marginals(np.zeros(STATE_COUNT), np.ones(STATE_COUNT))
    identity, trace = np.eye(STATE_COUNT), []
    for step, design in enumerate(designs):
        state.predict(transitions[step])
        prior, cross_covariance = state.compute_moments(identity), state.covariance.copy()
        update = state.update(design, values[step] - design @ state.mean, noise_variances[step])
        trace.append((prior, cross_covariance, update))
        expected = compute_expected_moments(step, (step + 1) * OBSERVATION_COUNT)
        assert np.array(state.compute_moments(identity)) == approx(expected, 1e-10)
        partial = apply_partial_update(prior, identity, update, np.arange(OBSERVATION_COUNT) < 3)
        expected = compute_expected_moments(step, step * OBSERVATION_COUNT + 3)
        assert np.array(partial) == approx(expected, 1e-10)

    adjoint = SmootherAdjoint.from_state_count(STATE_COUNT)
    for step, (prior, cross_covariance, update) in reversed([*enumerate(trace)]):
        adjoint.propagate_update(designs[step], update)
        smoothed = adjoint.smooth_moments(prior, cross_covariance)
        assert np.array(smoothed) == approx(compute_expected_moments(step, None), 1e-10)
        adjoint.propagate_transition(transitions[step])


def test_sparse_moments_equal_dense_moments_with_repeated_indices(state):
    indices, coefficients = np.array([[0, 3, 3], [8, 1, 2]]), np.array([[1, 2, -0.5], [0.3, 0, 1]])
    design = np.einsum("rt,rts->rs", coefficients, np.eye(STATE_COUNT)[indices])
    expected = np.array(state.compute_moments(design))
    assert np.array(state.compute_sparse_moments(indices, coefficients)) == approx(expected, 1e-12)


def test_select_states_returns_the_marginal_distribution(state):
    indices = np.array([5, 0, 2])
    marginal, selection = state.select_states(indices), np.eye(STATE_COUNT)[indices]
    assert marginal.mean == approx(selection @ state.mean, 1e-12)
    assert marginal.covariance == approx(selection @ state.covariance @ selection.T, 1e-12)


def test_resize_states_appends_zeros_and_truncates(state):
    resized = state.copy()
    resized.resize_states(STATE_COUNT + 2)
    assert not resized.mean[STATE_COUNT:].any()
    assert not resized.covariance[STATE_COUNT:].any()
    resized.resize_states(4)
    assert np.array_equal(resized.mean, state.mean[:4])
    assert np.array_equal(resized.covariance, state.covariance[:4, :4])
