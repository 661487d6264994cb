"""A stated probability is how often the policy makes that choice."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import socialbandits as sb
from socialbandits.analyses.fitting.likelihood import chances_in_python
from socialbandits.analyses.fitting.turns import turns_of
from socialbandits.world.policy import states_probabilities
from socialbandits.world.soft_policies import needs_softening
from tests.analyses.fitting.helpers import recorded
from tests.helpers import TWO_ARMS, both_engines, net, played

KINDS = sb.Policy.kinds()
STATING = [owner() for owner in KINDS.values() if states_probabilities(owner)]
SOFT = [sb.Policy.of_kind(f"soft-{kind}")() for kind in KINDS if needs_softening(KINDS[kind])]
SOFT += [sb.Policy.of_kind(f"soft-{kind}")(lapse=0.3) for kind in ("q-learner", "conformist")]
MEANS = [0.7, 0.5, 0.2]


def surprise(player, stating):
    """The largest z of plays against stated chances, by arm and by tenth of the chance."""
    moves, _ = recorded(player, games=200, seats=3, rounds=30, bandit=sb.Bernoulli(MEANS))
    everybody = turns_of(sb.read_recording(moves, means=MEANS)._games)
    after = 3 * stating.opening
    chances = np.vstack([chances_in_python(stating, turns)[after:] for turns in everybody])
    chosen = np.concatenate([turns.arm[after:] for turns in everybody])[:, None] == range(3)
    assert chances.sum(axis=1) == pytest.approx(1)
    cells = pd.DataFrame(
        {"gap": (chosen - chances).ravel(), "var": (chances * (1 - chances)).ravel()}
    )
    sums = cells.groupby((np.floor(10 * chances) * 3 + range(3)).ravel()).sum()
    return (sums["gap"].abs() / (sums["var"] + 1) ** 0.5).max()


@pytest.mark.parametrize("policy", [*STATING, *SOFT], ids=lambda policy: policy.kind)
def test_each_built_in_plays_as_it_states(policy):
    assert surprise(policy, policy) < norm.isf(1e-5)


def test_that_check_covers_every_kind_and_can_fail():
    assert len(STATING) == 6
    assert surprise(sb.Conformist(sigma=0.3), sb.Conformist(sigma=0.45)) > norm.isf(1e-5)


@pytest.mark.parametrize("chances", [(0.6, 0.6), (1.5, -0.5), (np.nan, 1.0)])
@both_engines
def test_what_is_no_probability_is_an_error(chances, engine):
    @dataclass(frozen=True)
    class Fixed(sb.Policy):
        chances: tuple

        def probability(self, arm):
            return self.chances[arm]

    with pytest.raises(sb.InputError, match="negative, are NaN or do not sum to 1"):
        played(None, TWO_ARMS, Fixed(chances), engine)


def test_a_soft_policy_with_no_noise_plays_as_the_plain_one_after_its_opening():
    soft = sb.Policy.of_kind("soft-ucb")(precision=1e9, lapse=0)
    actions = played(None, sb.Bernoulli([1, 0]), soft, rounds=200).actions
    assert set(actions[:2, 0]) == {0, 1}
    assert np.array_equal(
        actions[2:], played(None, sb.Bernoulli([1, 0]), sb.UCB(), rounds=200).actions[2:]
    )


def test_a_policy_with_a_score_keeps_its_opening_whatever_its_parent_calls_probability():
    @dataclass(frozen=True)
    class Base(sb.Policy):
        probability: float = 0.1

    class Noisy(Base):
        def score(self, mean, key):
            return mean + self.probability * sb.uniform(key)

    actions = played(net("loop", 5), sb.Bernoulli(MEANS), Noisy(), rounds=3).actions
    assert actions.T.tolist() == [[0, 1, 2]] * 5


def test_listed_values_are_dealt_out_together_and_evenly():
    policy = sb.QLearner(
        sb.Draw("among", values=[0.1, 0.2, 0.3]), sb.Draw("among", values=[1, 2, 3])
    )
    traits = played(net("loop", 9), TWO_ARMS, policy).traits
    assert sorted(traits["beta"]) == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert traits["alpha"] * 10 == pytest.approx(traits["beta"])


@dataclass(frozen=True)
class OneByOne(sb.Policy):
    beta: float = 3.0
    fit_bounds: ClassVar = {"beta": (0, 30)}
    reward_powers: ClassVar = {"beta": -1}

    def probability(self, mean, arm, arms):
        return sb.softmax(mean, self.beta, arm, arms)


@dataclass(frozen=True)
class AllAtOnce(sb.Policy):
    beta: float = 3.0
    fit_bounds: ClassVar = {"beta": (0, 30)}
    reward_powers: ClassVar = {"beta": -1}

    def probabilities(self, chances, mean, arms):
        sb.softmax_into(chances, mean, self.beta, arms)


@both_engines
def test_probabilities_in_one_call_play_as_those_of_each_arm_do(engine):
    bandit = sb.Beta(arms=5, new_arm=sb.NewArm(0.9, 20, count=2))
    one, other = (played(net("loop", 6), bandit, x, engine) for x in (OneByOne(), AllAtOnce()))
    assert np.array_equal(one.actions, other.actions)
    assert set(one.actions.ravel()) == set(range(6))


def test_probabilities_in_one_call_fit_as_those_of_each_arm_do():
    moves, _ = recorded(OneByOne(), games=2, seats=3, rounds=30, bandit=sb.Bernoulli(MEANS))
    one, other = (
        sb.fit(moves, x, means=MEANS, workers=1).summary() for x in (OneByOne(), AllAtOnce())
    )
    numbers = one.select_dtypes("number").columns
    pd.testing.assert_frame_equal(one[numbers], other[numbers], rtol=1e-4)


@both_engines
def test_probabilities_that_do_not_sum_to_one_are_refused(engine):
    class Short(sb.Policy):
        def probabilities(self, chances):
            chances[0] = 0.5

    with pytest.raises(sb.InputError, match="sum to 1"):
        played(None, TWO_ARMS, Short(), engine)


def test_a_subclass_of_the_q_learner_plays_by_its_own_probability():
    class Fixed(sb.QLearner):
        def probability(self, arm):
            return 1.0 if arm == 1 else 0.0

    assert set(played(None, TWO_ARMS, Fixed()).actions.ravel()) == {1}
