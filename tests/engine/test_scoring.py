"""However the compiled engine finds the best arm, it is the one that Python plays."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialbandits as sb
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
    monkeypatch.setattr(type(policy), "uses_drafts", False)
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

    def score(self, arm):
        return 1.0 if bonus(arm) > 3 else 0.0


class Catching(Capped):
    def score(self, arm):
        try:
            return bonus(arm)
        except Exception:
            return 0.0


@pytest.mark.parametrize("policy", [Capped(), Catching()], ids=["compared", "caught"])
def test_a_score_cannot_swallow_a_drafts_doubt(policy):
    assert set(on_both(policy).ravel()) == {1}


class Counting(sb.Policy):
    slots_per_arm = 1

    def score(self, memory, arm, key):
        memory[arm] += 1
        return memory[arm] + sb.beta(key, 1.0, 1.0)


def test_a_score_that_writes_to_memory_runs_once_for_each_arm():
    assert set(on_both(Counting())[10:].ravel()) == {0, 1, 2}


class Overreaching(sb.Policy):
    slots = 1

    def score(self, memory, arm, key):
        return memory[arm] + sb.gumbel(key)


@both_engines
def test_a_fault_in_a_drafted_score_is_still_named(engine):
    with pytest.raises(sb.InputError, match=r"raised IndexError .* in round 4"):
        played(LOOP, ARMS, Overreaching(), engine)


class Doubling(sb.Policy):
    def score(self, plays, key):
        # At 2, 4, 8 … a last bit of the logarithm decides this.
        return -math.floor(math.log(plays) / math.log(2)) + 0.9 * sb.beta(key, 1.0, 1.0)


def test_a_users_own_logarithm_is_left_exact():
    assert len(set(on_both(Doubling(), rounds=200)[-40:].ravel())) == 3


@sb.drafted(by=lambda mean: mean + 1e-8)
def roughly(mean):
    return mean


class Rough(sb.Policy):
    def score(self, mean, key):
        return roughly(mean) + 0.1 * sb.uniform(key)


def test_a_draft_that_is_not_good_enough_is_caught_before_the_study():
    with pytest.warns(sb.Notice, match="draft"):
        result = sb.simulate(LOOP, ARMS, Rough(), rounds=30, runs=2)
    on_mesa = sb.simulate(LOOP, ARMS, Rough(), rounds=30, runs=2, engine="mesa")
    assert result.agents().equals(on_mesa.agents())
