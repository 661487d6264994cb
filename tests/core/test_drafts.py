"""A draft is its function to 12 digits, or says that it is unsure."""

import math
from functools import wraps
from itertools import product

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.core.drafts import draft_of, drafts_for
from socialbandits.jit.compiler import compile_source
from socialbandits.policies.kl_index import highest_plausible

KEYS = sb.fold(99, np.arange(4000)).tolist()


def draft_and_exact(function, cases):
    """The fullest draft, compiled, and the function in Python, for each tuple of arguments."""
    names = ", ".join(f"a{place}" for place in range(len(cases[0])))
    source, scope = f"def entry({names}):\n    return draft({names})", drafts_for(function)[-1]
    draft = compile_source(source, {"draft": scope}, cases[0], checked=True).entry_point
    drafts = np.array([draft(*case) for case in cases])
    sure = ~np.isnan(drafts)
    exact = np.array([function(*cases[place]) for place in np.flatnonzero(sure)])
    return drafts[sure], exact, sure.mean()


@sb.drafted
def elementary(which, x):
    return math.log(x) if which == 0 else math.exp(x) if which == 1 else math.cos(x)


@pytest.mark.parametrize(
    ("which", "points", "absolute"),
    [
        (0, [*np.geomspace(1e-299, 1e299, 3000), *(1 + np.linspace(-1e-9, 1e-9, 99))], 0),
        (0, np.linspace(0.5, 2, 3000), 0),
        (1, np.linspace(-699, 699, 5001), 0),
        (2, np.linspace(-99, 99, 5001), 1e-13),
    ],
)
def test_the_series_are_the_functions(which, points, absolute):
    drafts, exact, sure = draft_and_exact(elementary, [(which, float(x)) for x in points])
    assert sure == 1
    np.testing.assert_allclose(drafts, exact, rtol=2e-13, atol=absolute)
    assert (drafts != exact).any()  # or the library's own would have been compared with itself


def test_the_series_are_unsure_beyond_their_range():
    beyond = [(0, 0.0), (0, -1.0), (0, 5e-324), (1, 710.0), (1, -750.0), (2, 1e9)]
    cases = [*beyond, *product(range(3), [math.nan, math.inf, -math.inf])]
    assert draft_and_exact(elementary, cases)[2] == 0


@pytest.mark.parametrize("draw", [sb.normal, sb.gumbel])
def test_simple_draws_are_always_drafted(draw):
    drafts, exact, sure = draft_and_exact(draw, [(key,) for key in (0, 2**63 - 1, *KEYS)])
    assert sure == 1
    np.testing.assert_allclose(drafts, exact, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("a", "b", "least_sure"),
    [
        *[(a, b, 0.95) for a, b in [(1, 1), (0.5, 0.5), (1, 900), (3.7, 2.1), (1e6, 1e5)]],
        *[(a, b, 0) for a, b in [(0.01, 0.01), (1e-280, 1), (1e9, 1e9), (1e17, 1), (1e280, 2)]],
    ],
)
def test_a_drafted_beta_is_the_same_draw(a, b, least_sure):
    drafts, exact, sure = draft_and_exact(sb.beta, [(key, float(a), float(b)) for key in KEYS])
    assert sure >= least_sure
    np.testing.assert_allclose(drafts, exact, rtol=1e-12)


def test_halleys_method_ends_where_bisection_does():
    rounds = [2, 11, 1000, 10**6, 10**9]
    counts = [*range(1, 25), 100, 999, 10**5, 10**9]
    means = [0, 1e-12, 1e-4, *np.linspace(0.01, 0.99, 23), 1 - 1e-4, 1 - 1e-9, 1 - 1e-16, 1]
    cases = [(float(m), n, math.log(t)) for m, n, t in product(means, counts, rounds)]
    drafts, exact, sure = draft_and_exact(highest_plausible, cases)
    assert sure > 0.8
    np.testing.assert_allclose(drafts, exact, rtol=1e-12)


def test_which_built_in_policies_are_drafted_and_how_often():
    kinds = sb.Policy.kinds().items()
    scores = {kind: getattr(owner, "score", None) for kind, owner in kinds}
    expected = {"thompson": 2, "guarded-target-ucb": 2, "kl-ucb": 1, "conformist": 1, "toyokawa": 1}
    assert {kind: len(drafts_for(x)) for kind, x in scores.items() if draft_of(x)} == expected


def test_a_wrapper_does_not_take_over_the_draft_of_what_it_wraps():
    @wraps(sb.beta)
    def doubled(key, a, b):
        return 2 * sb.beta(key, a, b)

    drafts, exact, sure = draft_and_exact(doubled, [(key, 2.0, 3.0) for key in KEYS[:50]])
    assert sure > 0.9
    np.testing.assert_allclose(drafts, exact, rtol=1e-12)


def test_a_draft_that_cannot_stand_in_is_refused():
    with pytest.raises(sb.InputError, match="give it the same arguments"):
        sb.drafted(by=lambda b, a: a - b)(lambda a, b: a - b)
    with pytest.raises(sb.InputError, match="plain functions"):
        sb.drafted(math.log)
