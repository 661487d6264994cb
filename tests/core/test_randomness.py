import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from socialbandits.core import randomness
from socialbandits.core.beta_draws import beta
from socialbandits.core.randomness import agent_key, fold, run_key, uniform
from socialbandits.jit.compiler import compile_function

KEYS = fold(12345, np.arange(20_000)).tolist()


@given(st.integers(0, 2**63 - 1), st.integers(-5, 2**62))
def test_python_numpy_and_compiled_code_hash_alike(key, number):
    expected = fold(key, number)
    assert 0 <= expected < 2**63
    assert fold(np.array([key]), np.array([number]))[0] == expected
    assert compile_function(fold, (0, 0))(key, number) == expected


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (uniform, stats.uniform()),
        (randomness.normal, stats.norm()),
        (randomness.gumbel, stats.gumbel_r()),
        (lambda key: beta(key, 3.0, 7.0), stats.beta(3, 7)),
        (lambda key: beta(key, 0.3, 0.6), stats.beta(0.3, 0.6)),
    ],
)
def test_draws_follow_their_laws(draw, law):
    assert stats.kstest([draw(key) for key in KEYS], law.cdf).pvalue > 1e-3


def test_neighbouring_seeds_runs_agents_and_rounds_are_uncorrelated():
    seed, run, agent, t = np.indices((20, 20, 20, 20))
    draws = uniform(fold(agent_key(run_key(seed, run), randomness.REWARDS, agent), t))
    assert len(np.unique(draws)) == draws.size
    for axis in range(4):
        correlation = np.corrcoef(draws.ravel(), np.roll(draws, 1, axis).ravel())[0, 1]
        assert abs(correlation) < 4 / draws.size**0.5
