"""How a study is written changes no mean beyond noise, unless a policy's definition says so."""

from functools import cache

import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from tests.helpers import TWO_ARMS, both_engines, net, played, whole

MEANS, GRAPH = np.array([0.7, 0.5, 0.2]), nx.lollipop_graph(4, 4)
NAME_THEIR_ARMS = {"zollman", "replay"}
# Their Q-values start at 0, or they count a reward as part of a win.
HAVE_A_ZERO = {"conformist", "toyokawa", "toyokawa-fitted", "q-learner"}
HAVE_A_ZERO |= {kind for kind, policy in sb.Policy.kinds().items() if policy.needs_range}
NEEDED = {"alpha-optimal": {"alpha": 0.7}, "stubborn": {"arm": "worst"}}


@cache
def runs_of(order=(0, 1, 2), is_relabelled=False, shift=None, opening="shuffled", seed=0):
    """Every policy and every rule, beside greedy followers, who go wherever the others begin."""
    labels = dict(zip(GRAPH, "gcahfbed" if is_relabelled else "abcdefgh", strict=True))
    new_arm = sb.NewArm(0.8 + (shift or 0), 30, window=10, nodes=[labels[3]])
    how = {"new_arm": new_arm, "order": opening}
    means = MEANS[list(order)]
    bandit = (
        sb.Bernoulli(means, **how) if shift is None else sb.Gaussian(means + shift, sd=0.4, **how)
    )
    shared = {"network": nx.relabel_nodes(GRAPH, labels), "traits": {"charm": sb.Draw("uniform")}}
    shared["group"] = [{"name": "f", "policy": "greedy-follower", "nodes": [labels[0], labels[7]]}]
    kinds = sb.Policy.kinds().keys() - NAME_THEIR_ARMS - (set() if shift is None else HAVE_A_ZERO)
    conditions = [
        shared | {"name": kind, "policy": {"kind": kind, **NEEDED.get(kind, {})}}
        for kind in sorted(kinds)
    ]
    for kind in sb.Rule.kinds():
        rule = {"kind": kind, "name": "charm"} if kind == "trait" else kind
        rewiring = {"rule": rule, "every": 3, "one_way": True}
        conditions.append(
            shared | {"name": f"by {kind}", "policy": "target-ucb", "rewiring": rewiring}
        )
    scenario = {"rounds": 60, "runs": 500, "seed": seed, "bandit": bandit, "condition": conditions}
    return (
        sb.run(scenario).runs().drop(columns=["run", "point"]).set_index("condition").astype(float)
    )


def moved(before, after):
    """The conditions and measures whose means are over 4.5 standard errors apart."""
    one, other = (runs.groupby("condition") for runs in (before, after))
    error = np.sqrt(one.var() / one.count() + other.var() / other.count())
    is_far = abs(one.mean() - other.mean()) > 4.5 * error + 1e-9
    is_far &= (one.count() >= 30) & (other.count() >= 30)
    assert {"consensus_round", "locked_in", "time_to_half", "merit", "luck"} < set(is_far)
    return is_far.stack()[lambda x: x].index.tolist()


def test_permuting_the_arms_changes_no_mean():
    assert moved(runs_of(), runs_of(order=(2, 0, 1), seed=1)) == []


def test_arms_that_are_tried_as_given_do_depend_on_their_order():
    given = (runs_of(order, opening="given") for order in ((0, 1, 2), (2, 0, 1)))
    assert ("target-ucb", "regret") in moved(*given)


def test_relabelling_the_agents_changes_no_mean():
    assert moved(runs_of(), runs_of(is_relabelled=True, seed=2)) == []


@pytest.mark.parametrize("shift", [-30, 30])
def test_shifting_gaussian_rewards_changes_no_mean(shift):
    assert moved(runs_of(shift=0), runs_of(shift=shift, seed=3)) == []


@both_engines
def test_the_agents_of_a_run_share_one_order_and_every_order_occurs(engine):
    parts = net("loop", 3), sb.Bernoulli(MEANS), sb.TargetUCB(), engine, 3
    openings = [played(*parts, run=run).actions.T.tolist() for run in range(40)]
    assert all(first == second == third for first, second, third in openings)
    assert len({tuple(each[0]) for each in openings}) == 6


@pytest.mark.parametrize(
    ("bandit", "company", "is_shuffled"),
    [
        (sb.Bernoulli(arms=6), sb.Stubborn("best"), False),
        (sb.Bernoulli(arms=6), sb.Stubborn(0), True),
        (sb.Bernoulli(arms=6, changes=[sb.Change(6, arm=0, mean=1)]), sb.UCB(), True),
        (sb.Gaussian(arms=6), sb.UCB(), False),
        (sb.Gaussian(arms=6, sd=[9, 1, 1, 1, 1, 1]), sb.UCB(), True),
    ],
)
def test_drawn_arms_are_shuffled_only_if_something_tells_them_apart(bandit, company, is_shuffled):
    groups = [sb.Group("company", company, nodes=[1])]
    history = played(net("chain", 2), bandit, sb.UCB(), rounds=6, groups=groups)
    assert (history.actions[:, 0].tolist() != list(range(6))) == is_shuffled


def mean_of(name, network, bandit, rounds):
    return whole(sb.simulate(network, bandit, sb.TargetUCB(), rounds=rounds, runs=40))[name].item()


@pytest.mark.parametrize("mean", [0.65, 0.9])
def test_time_to_half_does_not_measure_its_window(mean):
    bandits = (
        sb.Bernoulli([0.6, 0.4], new_arm=sb.NewArm(mean, 100, w, count=2)) for w in (20, 200)
    )
    times = [mean_of("time_to_half", net("loop", 40), bandit, 400) for bandit in bandits]
    assert max(times) < 1.25 * min(times)


def test_the_round_of_consensus_does_not_measure_the_horizon():
    times = [mean_of("consensus_round", net("loop", 20), TWO_ARMS, t) for t in (1000, 4000)]
    assert max(times) < 1.25 * min(times)
