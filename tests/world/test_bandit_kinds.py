"""Kinds of arm, their ranges, and means that drift."""

from dataclasses import dataclass
from math import inf

import numpy as np
import pytest
from scipy import stats

import socialbandits as sb
from socialbandits.world.reward_ranges import reflected
from tests.helpers import both_engines, net, played, whole, write


def rewards_of(bandit, arm=0):
    return played(net("alone", 100), bandit, sb.Stubborn(arm), rounds=1000).rewards.ravel()


def path_of(bandit, engine="compiled", rounds=4000, **how):
    return played(None, bandit, sb.Stubborn(0), engine, rounds, **how).means_by_round()


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (-5000, 300), (3e-9, 1e-9), (1e9, 0.5)])
def test_gaussian_rewards_fit(mean, sd):
    rewards = rewards_of(sb.Gaussian([2 * mean, mean], sd=[0, sd]), arm=1)
    assert stats.kstest(rewards, stats.norm(mean, sd).cdf).pvalue > 0.01


@pytest.mark.parametrize(
    ("trials", "mean"),
    [(1, 0.3), (12, 0.5), (20, 0.5), (40, 0.74), (1000, 0.501), (1000, 0.995), (10**6, 0.2)],
)
def test_binomial_rewards_fit(trials, mean):
    successes, law = (
        rewards_of(sb.Binomial([mean], trials=trials)) * trials,
        stats.binom(trials, mean),
    )
    assert np.allclose(successes, successes.round(), rtol=0, atol=1e-3)
    edges = np.unique(law.ppf([0.001, *np.linspace(0.02, 0.98, 40), 0.999]))
    edges = edges[edges < trials]
    counts = np.bincount(np.searchsorted(edges, successes.round()))
    assert stats.chisquare(counts, np.diff([0, *law.cdf(edges), 1]) * 100_000).pvalue > 0.01


def test_certain_binomial_arms_pay_their_mean():
    bandit = sb.Binomial([0, 1], trials=50)
    assert [set(rewards_of(bandit, arm)) for arm in (0, 1)] == [{0}, {1}]


@pytest.mark.parametrize(
    "bandit",
    [
        sb.Gaussian([4000, 1000, 2500], sd=900),
        sb.Gaussian([-7, -3, -1000], sd=2),
        sb.Gaussian([1e-8, 2e-8], sd=1e-8),
        sb.Gaussian([0, 1e-6], sd=1e-6, drift=1e5),
    ],
)
def test_means_deviations_and_intervals_are_right_on_any_scale(bandit):
    def simulate(workers):
        measures = {
            "lost": lambda run: run.losses.mean(axis=1).cumsum(),
            "paid": lambda run: run.rewards.mean(axis=1),
        }
        how = {"rounds": 60, "runs": 12, "workers": workers, "measures": measures}
        return sb.simulate(net("loop", 3), bandit, sb.EpsilonGreedy(0.5), **how)

    result = simulate(1)
    curves, series = result.curves(), result.table("series").set_index("measure")
    lost, paid, regret = series.loc["lost"], series.loc["paid"], result.runs()["regret"]
    close = {"rtol": 1e-9, "atol": 1e-9 * regret.mean() / 60}
    assert np.allclose(curves["regret"], lost["value"], **close)
    assert np.allclose(curves["reward"], paid["value"], **close)
    runs = [result.history(run=run) for run in range(12)]
    losses, rewards = (
        np.mean([getattr(x, name) for x in runs], axis=2) for name in ("losses", "rewards")
    )
    for end, values in (("ci_high", losses.cumsum(axis=1)), ("reward_high", rewards)):
        half = stats.t.ppf(0.975, 11) * stats.sem(values)
        assert np.allclose(curves[end], values.mean(axis=0) + half, **close)
    ends = stats.t.interval(0.95, 11, regret.mean(), stats.sem(regret))
    assert whole(result)[["ci_low", "ci_high"]].to_numpy()[0] == pytest.approx(
        ends, rel=1e-12, abs=0
    )
    assert simulate(3).curves().equals(curves)


@both_engines
def test_a_new_arm_is_not_the_best_before_its_launch_even_among_losses(engine):
    bandit = sb.Gaussian([-2, -5], new_arm=sb.NewArm(-1, 4, count=1))
    result = sb.simulate(None, bandit, sb.Stubborn(0), rounds=5, runs=2, engine=engine)
    assert result.curves()["regret"].tolist() == [0, 0, 0, 1, 2]
    assert result.curves()["best_arm_share"].tolist() == [1, 1, 1, 0, 0]


def test_drift_takes_normal_steps_from_the_given_means():
    path = path_of(sb.Gaussian([10, -10], drift=0.5))
    steps = np.diff(path, axis=0)
    assert path[0].tolist() == [10, -10]
    assert stats.kstest(steps.ravel(), stats.norm(0, 0.5).cdf).pvalue > 0.01
    assert abs(np.corrcoef(steps.T)[0, 1]) < 0.05


def test_drift_is_reflected_and_so_ends_up_uniform():
    assert [reflected(x, 0, 1) for x in (-0.25, 1.25, 2.25, -3.25)] == [0.25, 0.75, 0.25, 0.75]
    assert (reflected(1, 3, inf), reflected(5, -inf, 3)) == (5, 1)
    path = path_of(sb.Bernoulli([0.0] * 20, drift=0.2))
    assert stats.kstest(path[100::50].ravel(), "uniform").pvalue > 0.01


def test_each_mean_is_redrawn_with_its_chance():
    path = path_of(sb.Bernoulli(arms=5, redraw=0.1))
    moved = np.diff(path, axis=0) != 0
    assert stats.binomtest(moved.sum(), moved.size, 0.1).pvalue > 0.01
    assert stats.kstest(path[1:][moved], "uniform").pvalue > 0.01
    assert moved.all(axis=1).sum() < 3


@both_engines
def test_regret_follows_a_path_that_conditions_share_and_runs_do_not(engine):
    changes, launch = [sb.Change(20, arm=1, mean=0.5)], sb.NewArm(0.25, 10, count=1)
    bandit = sb.Bernoulli(arms=2, drift=0.1, redraw=0.1, changes=changes, new_arm=launch)
    history = played(net("loop", 3), bandit, sb.TargetUCB(), engine, 40)
    path = history.means_by_round()
    lost = path.max(axis=1, keepdims=True) - np.take_along_axis(path, history.actions, axis=1)
    assert history.regret == pytest.approx(lost.sum(axis=0))
    assert (path[:9, 2].max(), path[9, 2], path[19, 1]) == (0, 0.25, 0.5)
    assert np.array_equal(path, path_of(bandit, rounds=40))
    assert not np.array_equal(np.diff(path), np.diff(path_of(bandit, rounds=40, run=1)))
    assert not played(None, bandit, sb.Stubborn("best"), engine, 40).regret.any()


@dataclass(frozen=True)
class Prize(sb.Bandit):
    prize: float = 10.0
    reward_range = (0, 10)

    def pay(self, true_mean, key):
        return self.prize if sb.uniform(key) < true_mean / self.prize else 0.0


@both_engines
def test_a_users_arms_pay_within_their_range_or_stop_the_study(engine):
    rewards = played(None, Prize([3]), sb.Stubborn(0), engine, 2000).rewards
    assert (set(rewards.ravel()), rewards.mean()) == ({0, 10}, pytest.approx(3, abs=0.3))
    with pytest.raises(sb.InputError, match=r'"Prize" paid .* outside its reward_range, \[0, 10\]'):
        played(None, Prize([9], prize=11), sb.Stubborn(0), engine)


SURE = """
import socialbandits as sb
class Sure(sb.Bandit):
    def pay(self, true_mean):
        return true_mean
"""
SWEPT = """
bandit = { kind = "arms.py:Sure", means = [1] }
sweep = { "bandit.means" = [[-4], [70]] }
condition = [{ name = "a", policy = "epsilon-greedy" }]
"""


def test_a_users_arms_can_be_named_and_swept_in_a_scenario(here):
    write("arms.py", SURE), write("s.toml", SWEPT)
    assert sb.run("s.toml", rounds=1, runs=1, engine="mesa").curves()["reward"].tolist() == [-4, 70]


@pytest.mark.parametrize("policy", [sb.Thompson(), sb.KLUCB(), sb.GuardedTargetUCB()])
def test_a_policy_that_would_be_meaningless_is_refused(policy):
    for bandit in (sb.Gaussian([0.5, 0.4], sd=0.01), Prize([0.5, 0.4])):
        with pytest.raises(sb.InputError, match=rf"{policy.kind} needs rewards in \[0, 1\]"):
            sb.simulate(net("loop", 3), bandit, sb.UCB(), groups=[sb.Group("a", policy, count=1)])
    model = sb.SocialBanditModel(None, sb.Bernoulli([0.5]), policy)
    with pytest.raises(sb.InputError, match="needs rewards"):
        model.bandit = sb.Gaussian([0.5])


def test_a_lapse_of_theory_is_only_noticed():
    policies = {"ucb": sb.UCB(), "greedy": sb.EpsilonGreedy()}
    (notice,) = sb.simulate(None, sb.Gaussian([1, 1]), policies, rounds=5, runs=1).notices
    assert notice.startswith('condition "ucb": the theory of ucb assumes rewards in [0, 1]')
    assert not sb.simulate(None, sb.Binomial([1], trials=2), policies, rounds=5, runs=1).notices


@pytest.mark.parametrize(
    ("bandit", "message"),
    [
        (
            lambda: sb.Gaussian([0], sd=-1),
            "bandit.sd is -1; it should be greater than or equal to 0",
        ),
        (lambda: sb.Gaussian([0, 1], sd=[1, -1]), "bandit.sd holds -1"),
        (lambda: sb.Gaussian([0, 1], sd=[1]), "bandit.sd lists 1 for 2 arms"),
        (lambda: sb.Binomial([1.5], trials=3), "bandit.means holds 1.5"),
        (lambda: sb.Binomial([0.5], trials=0), "bandit.trials is 0"),
        (lambda: sb.Bernoulli([0.5], drift=-1), "bandit.drift is -1"),
        (lambda: sb.Bernoulli([0.5], redraw=2), "bandit.redraw is 2"),
        (lambda: sb.Bernoulli([0.5], new_arm=sb.NewArm(2, 5, count=1)), "new_arm.mean is 2"),
        (lambda: Prize([1], changes=[sb.Change(2, means=[11])]), "changes.means holds 11"),
        (lambda: sb.Resampled(rewards=[[1]], drift=0.1), "recorded rewards cannot change"),
        (lambda: sb.simulate(None, sb.Bandit([1]), sb.UCB()), "Bandit needs a method pay"),
    ],
)
def test_bad_arms_are_refused(bandit, message):
    with pytest.raises(sb.InputError, match=message):
        bandit()


class Roomy(sb.Bandit):
    reward_range = (0, 1e15)

    def pay(self, true_mean):
        return true_mean


@pytest.mark.parametrize("bandit", [Roomy([0.3, 0.2]), sb.Gaussian([1e10, 1e10 + 0.5], sd=0)])
def test_rounding_is_fine_beside_the_gaps_whatever_the_range(bandit):
    rewards = played(None, bandit, sb.UCB(), "mesa", 2).rewards.ravel()
    assert rewards == pytest.approx(bandit.means, rel=0, abs=1e-9)


def test_a_subclass_of_our_arms_keeps_to_their_range():
    class Generous(sb.Bernoulli):
        def pay(self):
            return 5.0

    with pytest.raises(sb.InputError, match=r"outside its reward_range, \[0, 1\]"):
        played(None, Generous([0.5]), sb.KLUCB(), "mesa")
