"""What counts as lock-in, where it is a risk, and how intervals allow for it."""

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import socialbandits as sb
from tests.helpers import TWO_ARMS, arcs, both_engines, net, whole


class Late(sb.Policy):
    opening = False

    def __init__(self, good_until):
        self.good_until = good_until

    def choose(self, t):
        return 1 if t <= self.good_until else 2


@pytest.mark.parametrize(("good_until", "locked"), [(1800, 1), (1801, 1), (1802, 0)])
def test_lock_in_needs_under_one_percent_near_the_best_in_the_last_tenth(good_until, locked):
    bandit = sb.Bernoulli([0.8, 0.76, 0.75, 0])
    result = sb.simulate(None, bandit, Late(good_until), rounds=2000, runs=2)
    assert whole(result)["locked_in"].item() == locked


@both_engines
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-4, 0), (1000, -5000)])
def test_near_the_best_does_not_depend_on_the_scale_of_rewards(scale, shift, engine):
    means = scale * np.array([0.8, 0.76, 0.75, 0]) + shift
    policies = {"near": Late(20), "far": Late(0)}
    result = sb.simulate(None, sb.Gaussian(means), policies, rounds=20, runs=2, engine=engine)
    assert whole(result)["locked_in"].tolist() == [0, 1]


def test_a_pair_on_arms_that_seldom_pay_often_locks_in():
    result = sb.simulate(net("clique", 2), sb.Bernoulli([0.1, 0.06]), sb.TargetUCB(), runs=2000)
    assert whole(result)["locked_in"].item() == pytest.approx(0.17, abs=0.025)


def test_the_upper_end_allows_for_one_unseen_run_that_locks_in():
    networks = {"eight": net("clique", 8), "four": net("clique", 4)}
    result = sb.simulate(networks, TWO_ARMS, sb.TargetUCB(), rounds=5000)
    row, regret = whole(result).loc["four"], result.runs().query("point == 1")["regret"]
    y = np.append(regret, 0.2 * 5000) - regret.min()
    scale = y.var() / 102 / y.mean()
    expected = regret.min() + stats.gamma.ppf(0.975, y.mean() / scale, scale=scale)
    assert row["ci_high"] == pytest.approx(expected)
    assert result.curves()["ci_high"].iloc[-1] == pytest.approx(expected)
    assert (row["regret"] < 2, row["verdict"]) == (True, "inconclusive")  # it is truly about 5
    assert row["difference_low"] < -30 < 30 < row["difference_high"]
    assert row["ratio_high"] > 10
    assert row["warning"].startswith("the interval allows for a rare run that loses 1,000")
    assert "More runs would narrow it" in repr(result)
    assert result.notices == []


def is_widened(network, policy=None, bandit=TWO_ARMS, **how):
    result = sb.simulate(network, bandit, policy or sb.TargetUCB(), rounds=2000, runs=20, **how)
    return result.summary()["warning"].iloc[-1] != ""


FANS = nx.DiGraph([*nx.complete_graph(4, nx.DiGraph).edges, *((fan, 0) for fan in range(4, 30))])


class Greedy(sb.Policy):
    def score(self, wins, plays):
        return (wins + 5) / (plays + 5)


def target(policy):
    return {"groups": [sb.Group("target", policy, nodes=["b"])]}


@pytest.mark.parametrize(
    ("network", "how", "is_a_risk"),
    [
        (net("clique", 10), {}, True),
        (net("clique", 11), {}, False),
        (net("clique", 11), {"bandit": sb.Bernoulli([0.25, 0.05])}, True),
        (net("clique", 4), {"bandit": sb.Gaussian([1, 0], sd=0.1)}, False),
        (nx.karate_club_graph(), {}, False),
        (FANS, {}, True),
        (FANS.reverse(), {}, False),
        (nx.disjoint_union(nx.complete_graph(6), nx.cycle_graph(20)), {}, True),
        (net("clique", 4), {"groups": [sb.Group("a", sb.UCB(), count=1)]}, False),
        (net("clique", 4), {"policy": sb.PooledUCB()}, False),
        (arcs("ab"), target(sb.Stubborn("best")), False),
        (arcs("ab"), target(sb.Stubborn(1)) | {"bandit": sb.Bernoulli([0.99, 0.1])}, True),
        (None, {"policy": sb.UCB()}, False),
        (None, {"policy": Greedy(), "bandit": sb.Bernoulli([0.8, 0.4])}, True),
        (net("clique", 5), {"bandit": sb.Bernoulli([0.9, 0.1])}, True),
        (net("clique", 6), {"bandit": sb.Bernoulli([0.9, 0.1])}, False),
        (None, {"policy": sb.UCB(0.4)}, True),
    ],
)
def test_only_where_lock_in_is_a_risk_does_it_widen_the_interval(network, how, is_a_risk):
    assert is_widened(network, **how) == is_a_risk


def test_a_measure_of_your_own_allows_for_it_too():
    measures = {
        "last": lambda run: run.regret.max(),
        "spent": lambda run: run.losses[:, 0].cumsum(),
    }
    result = sb.simulate(net("clique", 6), TWO_ARMS, sb.TargetUCB(), measures=measures)
    row, step = whole(result).iloc[0], result.table("series").iloc[-1]
    # One run in 101 that loses 200 could add about 3.7 · 200 / 101.
    assert row["last_high"] - row["last"] == pytest.approx(7, abs=1)
    assert step["value_high"] - step["value"] == pytest.approx(7, abs=1)
