"""However the compiled engine finds the best arm, it is the one that Python plays."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialbandits as sb
from socialbandits.engine import hooks
from tests.helpers import both_engines, net, played

LOOP, ARMS = net("loop", 20), sb.Bernoulli(arms=3)


def on_both(policy, bandit=ARMS, rounds=25):
    compiled, mesa = (played(LOOP, bandit, policy, e, rounds).actions for e in ("compiled", "mesa"))
    assert np.array_equal(compiled, mesa)
    return compiled


@dataclass(frozen=True)
class Fixed(sb.Policy):
    scores: tuple[float, ...]
    opening = False

    def score(self, arm):
        return self.scores[arm]


def nudged(value, arm):
    return value * (1 + 1e-12 * math.cos(arm))


@sb.drafted(by=nudged)
def itself(value, arm):
    return value


class Misdrafted(Fixed):
    """Its drafts are as far out as they may be."""

    @sb.drafted
    def score(self, arm):
        return itself(self.scores[arm], arm)


def with_scores(owner, scores):
    policy = owner((0.0,))
    object.__setattr__(policy, "scores", tuple(scores))  # a field would refuse infinities
    return policy


SIZES = [0.0, 5e-324, 1e-310, 1e-12, 1.0, 1 + 2**-52, 1 + 1e-11, 1 + 1e-8, 1e308, 1.7e308, math.inf]


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from([*SIZES, *(-size for size in SIZES)]), min_size=2, max_size=5),
    st.sampled_from([Fixed, Misdrafted]),
)
def test_the_highest_score_is_played_whatever_its_size_and_its_lead(scores, owner):
    actions = on_both(with_scores(owner, scores), sb.Bernoulli(arms=len(scores)), 6)
    assert set(actions.ravel()) == {arm for arm, each in enumerate(scores) if each == max(scores)}


@pytest.mark.parametrize("owner", [Fixed, Misdrafted])
@pytest.mark.parametrize("scores", [(math.nan, 1, 0), (0, -math.nan, 9), (math.inf, 0, math.nan)])
def test_a_nan_is_noticed_wherever_it_stands(owner, scores):
    with pytest.raises(sb.InputError, match="returned NaN"):
        played(LOOP, ARMS, with_scores(owner, map(float, scores)))


def test_the_last_of_many_arms_can_win():
    policy = with_scores(Fixed, np.linspace(-2, -1, 5000).tolist())
    assert set(played(None, sb.Bernoulli(arms=5000), policy, rounds=2).actions.ravel()) == {4999}


@pytest.mark.parametrize(
    "policy",
    [
        *map(sb.Thompson, (1, 0.5, 1e-3, 1e15)),
        sb.KLUCB(),
        sb.GuardedTargetUCB(),
        *(sb.Conformist(theta=theta, beta=beta) for theta, beta in ((2, 6), (1e306, 1e17))),
        sb.Toyokawa(),
    ],
    ids=repr,
)
def test_drafts_change_none_of_a_million_choices(policy, monkeypatch):
    def agents():
        bandit = sb.Bernoulli([0, 0.3, 0.5, 0.5, 0.97, 0.99])
        return sb.simulate(LOOP, bandit, policy, runs=50, workers=1).agents()

    with_drafts = agents()
    assert hooks.compile_component(policy, 6).notice is None
    monkeypatch.setattr(hooks, "draft_of", lambda _: None)
    assert with_drafts.equals(agents())


def unsure_of_arm_1(arm):
    if arm == 1:
        raise ValueError
    return 1.0 * arm


@sb.drafted(by=unsure_of_arm_1)
def bonus(arm):
    return 5.0 if arm == 1 else 1.0 * arm


class Capped(sb.Policy):
    opening = False

    @sb.drafted
    def score(self, arm):
        return bonus(arm) > 3


def test_a_comparison_cannot_swallow_a_drafts_doubt():
    assert set(on_both(Capped()).ravel()) == {1}
    assert hooks.compile_component(Capped(), 3).notice is None


class Catching(sb.Policy):
    @sb.drafted
    def score(self, arm):
        try:
            return bonus(arm)
        except Exception:
            return 0.0


class Counting(sb.Policy):
    slots_per_arm = 1

    @sb.drafted
    def score(self, memory, arm, key):
        memory[arm] += 1
        return memory[arm] + sb.beta(key, 1.0, 1.0)


class Listing(sb.Policy):
    @sb.drafted
    def score(self, wins, arms, key):
        return max([sb.beta(sb.fold(key, n), 1 + wins, 1.0) for n in range(arms)])


def falling_back(plays):
    return width(plays) if plays < 5 else 1 / plays


@sb.drafted(by=falling_back)
def width(plays):
    return 1 / plays


class Circling(sb.Policy):
    @sb.drafted
    def score(self, mean, plays):
        return mean + width(plays)


@sb.drafted(by=lambda plays: 1 / sum(map(float, {plays: "no dict compiles like this"}), "0"))
def narrow(plays):
    return 1 / plays


class Uncompilable(sb.Policy):
    @sb.drafted
    def score(self, mean, plays):
        return mean + narrow(plays)


@pytest.mark.parametrize(
    ("policy", "reason"),
    [
        (Catching(), "the try in score"),
        (Counting(), "setitem.*readonly"),
        (Listing(), "makes an array, a list"),
        (Circling(), "falling_back calls width"),
        (Uncompilable(), "numba says: [^\x1b]+$"),
    ],
)
def test_a_score_that_cannot_be_drafted_plays_compiled_and_says_why(policy, reason):
    how = {"rounds": 25, "runs": 1}
    with pytest.warns(sb.Notice, match=f"without its drafts .*{reason}"):
        compiled = sb.simulate(LOOP, ARMS, policy, engine="compiled", **how)
    assert compiled.agents().equals(sb.simulate(LOOP, ARMS, policy, engine="mesa", **how).agents())


@sb.drafted(seldom=True)
def rare(key, size=2.0, shift=0.0):
    return size * sb.normal(key) + shift


class ByKeyword(sb.Policy):
    @sb.drafted
    def score(self, mean, key):
        return rare(key, shift=0.1) if mean < 0.3 else mean


def test_what_is_seldom_called_takes_keywords_and_defaults():
    on_both(ByKeyword())
    assert hooks.compile_component(ByKeyword(), 3).notice is None


class Overreaching(sb.Policy):
    slots = 1

    @sb.drafted
    def score(self, memory, arm, key):
        return memory[arm] + sb.gumbel(key)


@both_engines
def test_a_fault_in_a_drafted_score_is_still_named(engine):
    with pytest.raises(sb.InputError, match=r"raised IndexError .* in round 4"):
        played(LOOP, ARMS, Overreaching(), engine)


def exact_draw(key):
    return sb.gumbel(key) + math.log(1 + sb.uniform(key))


class Recalling(sb.Policy):
    """It plays arm 1 only if a draw is the same to its last bit each time."""

    opening = False

    def prepare(self, t):
        return exact_draw(sb.fold(t, 0))

    def score(self, arm, t, prepared):
        again = sb.gumbel(sb.fold(t, 0)) + math.log(1 + sb.uniform(sb.fold(t, 0)))
        return arm == (1 if again == prepared else 0)


class RecallingByHelper(Recalling):
    @sb.drafted
    def score(self, arm, t, prepared):
        if arm < 9:  # a path with no return still compiles
            return 1.0 * (arm == (1 if exact_draw(sb.fold(t, 0)) == prepared else 0))


@pytest.mark.parametrize("policy", [Recalling(), RecallingByHelper()], ids=["score", "helper"])
def test_what_is_not_marked_is_never_drafted(policy):
    assert set(on_both(policy, rounds=200).ravel()) == {1}
    assert hooks.compile_component(policy, 3).notice is None


@sb.drafted(by=lambda mean: mean + 1e-8)
def roughly(mean):
    return mean


class Rough(sb.Policy):
    @sb.drafted
    def score(self, mean, key):
        return roughly(mean) + 0.1 * sb.uniform(key)


def test_a_draft_that_is_not_good_enough_is_caught_before_the_study():
    with pytest.warns(sb.Notice, match="draft"):
        result = sb.simulate(LOOP, ARMS, Rough(), rounds=30, runs=2)
    on_mesa = sb.simulate(LOOP, ARMS, Rough(), rounds=30, runs=2, engine="mesa")
    assert result.agents().equals(on_mesa.agents())
