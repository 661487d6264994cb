"""Values worked out on paper, so that the two engines cannot be wrong together."""

from functools import partial
from math import exp, log

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.policies.ucb import target_optimism
from tests.helpers import TWO_ARMS, arcs, both_engines, net, played


def test_target_ucb_multiplies_its_two_optimisms():
    # Ñ = 32/2 = 16, so sqrt(2 · 2/4) · sqrt(12/16) = 0.8660.
    index = sb.TargetUCB().score(mean=0.5, plays=4, watched=32, degree=2, log_t=2)
    assert index == pytest.approx(1.3660254)


@pytest.mark.parametrize(("watched", "degree"), [(0, 3), (21, 3), (20, 3), (7 * 49, 49)])
def test_target_optimism_is_exactly_zero_unless_the_target_is_ahead(watched, degree):
    assert target_optimism(7, watched, degree) == 0


def test_ucb_and_pooled_ucb():
    assert sb.UCB().score(mean=0.25, plays=8, log_t=1) == 0.75
    assert sb.PooledUCB().score(wins=1, plays=2, watched_wins=5, watched=6, log_t=1) == 1.25


def test_kl_ucb_solves_its_equation():
    assert sb.KLUCB().score(0.0, 2, 3.0) == pytest.approx(1 - exp(-1.5), abs=2e-6)
    # kl(1/2, 4/5) = ln(5/4)
    assert sb.KLUCB().score(0.5, 10, 10 * log(1.25)) == pytest.approx(0.8, abs=2e-6)
    assert sb.KLUCB().score(1.0, 3, 2.0) == 1


@both_engines
def test_a_history_worked_out_by_hand(engine):
    # Arm 0 always pays and arm 1 never; the target plays arm 1 from round 1. In round t the
    # index of arm 1 is sqrt(2 ln t / N · (t − 1 − N) / (t − 1)), and it must pass 1:
    # t = 3: 1.048; 4: 0.680; 5: 0.897; 6: 1.037; 7: 0.805; 8: 0.890; 9: 0.957; 10: 1.012.
    target = [sb.Group("target", sb.Stubborn(1), nodes=["b"])]
    history = played(arcs("ab"), sb.Bernoulli([1, 0]), sb.TargetUCB(), engine, 10, groups=target)
    assert history.actions[:, 0].tolist() == [0, 1, 1, 0, 0, 1, 0, 0, 0, 1]
    assert history.regret.tolist() == [4, 10]


@both_engines
def test_an_agent_who_watches_nobody_plays_ucb(engine):
    target, ucb = (played(None, TWO_ARMS, p, engine, 300) for p in (sb.TargetUCB(), sb.UCB()))
    assert np.array_equal(target.actions, ucb.actions)


@both_engines
def test_a_follower_sees_only_earlier_rounds(engine):
    target = [sb.Group("target", sb.Replay(actions=[1, 0, 0, 1, 1, 1]), nodes=["b"])]
    actions = played(arcs("ab"), TWO_ARMS, sb.GreedyFollower(), engine, 6, groups=target).actions
    assert actions[[1, 3, 5], 0].tolist() == [1, 0, 1]


@both_engines
def test_ties_break_uniformly(engine):
    actions = played(
        net("alone", 30), sb.Bernoulli(arms=3), sb.GreedyFollower(), engine, 100
    ).actions
    assert np.bincount(actions.ravel()) / 3000 == pytest.approx([1 / 3] * 3, abs=0.035)


def shares(policy, means, network=None, **parts):
    actions = played(network, sb.Bernoulli(means), policy, rounds=20_000, **parts).actions
    return np.bincount(actions[:, 0], minlength=len(means)) / len(actions)


def test_alpha_optimal_spreads_its_mistakes_evenly():
    assert shares(sb.AlphaOptimal(0.7), [0.1, 0.9, 0.5]) == pytest.approx(
        [0.15, 0.7, 0.15], abs=0.015
    )


def test_epsilon_greedy_explores_all_arms_at_rate_epsilon():
    assert shares(sb.EpsilonGreedy(0.3), [0, 1, 0]) == pytest.approx([0.1, 0.8, 0.1], abs=0.015)


def test_stubborn_finds_the_best_and_the_worst_arm():
    assert shares(sb.Stubborn("best"), [0.5, 0.9, 0.1]).tolist() == [0, 1, 0]
    assert shares(sb.Stubborn("worst"), [0.5, 0.9, 0.1]).tolist() == [0, 0, 1]


def test_thompson_plays_an_arm_as_often_as_it_may_be_the_best():
    # After one win on arm 0, or one loss on arm 1, arm 0 is the better with probability 2/3.
    actions = played(net("alone", 20_000), sb.Bernoulli([1, 0]), sb.Thompson(), rounds=2).actions
    assert (actions == 0).mean(axis=1) == pytest.approx([1 / 2, 2 / 3], abs=0.015)


def test_a_conformist_copies_in_proportion_to_a_power_of_the_crowd():
    crowd = [sb.Group("x", sb.Stubborn(0), nodes=["b", "c"])]
    crowd.append(sb.Group("y", sb.Stubborn(1), nodes=["d"]))
    found = shares(
        sb.Conformist(sigma=1, theta=2), [0.5, 0.5], arcs("ab", "ac", "ad"), groups=crowd
    )
    assert found[0] == pytest.approx(2.1**2 / (2.1**2 + 1.1**2), abs=0.012)


def test_a_lone_conformist_is_a_softmax_learner():
    found = shares(sb.Conformist(alpha=0.5, beta=1), [1, 0])
    assert found[0] == pytest.approx(exp(1) / (exp(1) + 1), abs=0.012)
    memory = [0.5, 0.0]
    sb.Conformist(alpha=0.2).learn(memory, 0, 1.0)
    assert memory == [0.6, 0.0]


@both_engines
@pytest.mark.parametrize(
    "kind", [k for k, policy in sb.Policy.kinds().items() if not policy.scripted]
)
def test_neighbours_rewards_change_a_choice_only_where_that_is_declared(kind, engine):
    policy = sb.Policy.kinds()[kind]()
    script = [sb.Group("target", sb.Replay(actions=[0, 1, 1] * 70), nodes=["target"])]
    # A bystander renumbers the target, and so changes its reward draws and nothing else.
    first, second = (
        played(
            arcs(("a", "target")) | {"nodes": extra}, TWO_ARMS, policy, engine, 200, groups=script
        )
        for extra in ([], ["bystander"])
    )
    assert np.array_equal(first.actions[:, -1], second.actions[:, -1])
    assert not np.array_equal(first.rewards[:, -1], second.rewards[:, -1])
    unchanged = np.array_equal(first.actions[:, 0], second.actions[:, 0])
    assert unchanged == ("rewards" not in policy.sees())


def test_the_guards_trust_falls_as_the_target_plays_what_it_has_found_worse():
    trust = sb.GuardedTargetUCB().prepare
    # Beliefs 0.8 and 0.2, each of variance 0.16/9, lie 10.125 squared errors apart.
    assert trust([7, 1], [8, 8], [0, 50], 2) == pytest.approx(1 / (1 + (10.125 / 4) ** 2))
    assert trust([7, 1], [8, 8], [50, 0], 2) == 1
    assert trust([7, 1], [8, 8], [0, 0], 2) == 0


def test_the_guards_index_has_each_of_its_terms():
    # With trust 1/2, two of four neighbours on the arm vouch for 1/2 · 1.1 · 2 · 2/4 = 0.55 wins,
    # so p = 3.85/5.15 = 0.747573, and its standard error is 0.194272. Following adds
    # sqrt(1/2 · 0.7 · 0.6 · ln(1 + 21/1.6)) = 0.745700 of those, and leaning 1/2 · 1.5 · 1/2.
    sights = {"watched": 40, "watched_last": 2, "degree": 4, "total_weight": 4, "neighbours": 4}
    no_draw = 2**63 - 1
    index = sb.GuardedTargetUCB().score(0.5, wins=3, plays=4, t=21, key=no_draw, **sights)
    assert index == pytest.approx(0.747573 + (0.745700 + 0.375) * 0.194272, abs=2e-6)


def test_the_guard_leaves_exploring_to_neighbours_as_far_as_they_cover_the_arm():
    # They cover 2 · (1 + 1)/10 = 0.4 of it, and take over 1/2 · 4 · 0.4² · (6 + 800 · 10/1000)
    # = 4.48 parts of the exploring for each part of the agent's own.
    sights = {"watched": 4, "watched_last": 0, "degree": 4, "total_weight": 4, "neighbours": 4}
    score = partial(sb.GuardedTargetUCB().score, 0.5, wins=0, plays=9, t=1000, **sights)
    keys, index = [sb.fold(1, n) for n in range(20_000)], score(key=2**63 - 1)
    drawn = [sb.uniform(key) for key in keys if score(key=key) > index]
    assert max(drawn) == pytest.approx(1 / 5.48, abs=1e-3)


def test_the_guard_beats_a_lone_learner_beside_a_bad_target_and_a_pair_does_not_lock_in():
    guard, target = sb.GuardedTargetUCB(), [sb.Group("t", sb.AlphaOptimal(0.001), nodes=["b"])]
    beside = sb.simulate(
        arcs("ab"), sb.Bernoulli([0.9, 0.8]), guard, rounds=15000, runs=300, groups=target
    )
    assert beside.summary()["compared_regret"][0] < 103
    pair = sb.simulate(net("clique", 2), TWO_ARMS, guard, rounds=5000, runs=2000)
    assert pair.summary()["locked_in"][0] < 0.002
