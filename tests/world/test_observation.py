"""Looks that are missed, mistaken or late."""

import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from tests.helpers import TWO_ARMS, arcs, both_engines, net, played

FAN = arcs(("fan", "idol"))


class Echo(sb.Policy):
    """Plays what it holds, or else arm 0."""

    opening = False

    def score(self, watched_last, arm):
        return watched_last - 0.001 * arm


def beside(idol):
    return [sb.Group("idol", idol, nodes=["idol"])]


def echoed(script, engine="compiled", **sight):
    parts = {"groups": beside(sb.Replay(actions=script)), "observation": sight}
    return played(FAN, sb.Bernoulli(arms=4), Echo(), engine, len(script), **parts).actions[:, 0]


@both_engines
def test_perfect_sight_written_out_changes_nothing(engine):
    parts = net("clique", 30), TWO_ARMS, sb.PooledUCB(), engine, 20
    written = played(*parts, observation={"chance": 1, "error": 0, "delay": 0})
    assert np.array_equal(written.actions, played(*parts).actions)


def test_looking_along_every_arc_gives_what_perfect_sight_does():
    parts = net("barabasi-albert", 30), sb.Beta(arms=5), sb.TargetUCB(), "compiled", 200
    assert np.array_equal(
        played(*parts, observation={"error": 1e-99}).actions, played(*parts).actions
    )


@both_engines
def test_a_late_look_shows_an_earlier_action_and_nothing_before_it(engine):
    assert echoed([1, 2, 3, 1, 3, 2, 2], engine, delay=2).tolist() == [0, 0, 0, 1, 2, 3, 1]


def test_a_missed_look_keeps_the_action_last_seen():
    script = np.arange(9000) % 3 + 1
    seen = echoed(script.tolist(), chance=0.25)[100:]
    assert seen.min() == 1
    # Of looks that lie 0, 3, 6 … rounds back, each shows the same arm as the latest would.
    assert (seen == script[99:-1]).mean() == pytest.approx(0.25 / (1 - 0.75**3), abs=0.02)


def test_a_mistaken_look_shows_any_arm_the_right_one_too():
    shares = np.bincount(echoed([2] * 9000, error=0.4)) / 9000
    assert shares == pytest.approx([0.1, 0.1, 0.7, 0.1], abs=0.015)


def test_what_is_held_is_counted_in_every_round_by_its_weight():
    graph = nx.DiGraph([("fan", "idol", {"weight": 0.5})])
    how = {"groups": beside(sb.Stubborn(1)), "weight": True, "observation": {"chance": 0.1}}
    model = sb.SocialBanditModel(graph, TWO_ARMS, sb.UCB(), **how)
    fan, counts = model.agents[0].mind, []
    for _ in range(80):
        model.step()
        counts.append(fan.watched[1])
    first_look = counts.index(0.5)
    assert counts == [0] * first_look + [0.5 * n for n in range(1, 81 - first_look)]
    assert (first_look > 0, fan.degree) == (True, 0.5)


@both_engines
def test_a_mistake_never_tells_of_a_new_arm(engine):
    bandit = sb.Bernoulli([0.5, 0.4], new_arm=sb.NewArm(0.9, 5, nodes=[0]))
    blind = played(net("chain", 3), bandit, sb.TargetUCB(), engine, observation={"error": 1})
    late = played(net("chain", 3), bandit, sb.TargetUCB(), engine, observation={"delay": 3})
    assert (blind.actions == 2).any(axis=0).tolist() == [True, False, False]
    assert ((late.actions == 2).argmax(axis=0) + 1).tolist() == [5, 9, 13]


def test_what_has_no_meaning_under_imperfect_sight_is_refused():
    loop, sight = net("loop", 4), {"observation": sb.Observation(error=0.1)}
    with pytest.raises(sb.InputError, match="with a policy that sees rewards"):
        sb.simulate(loop, TWO_ARMS, sb.PooledUCB(), **sight)
    whole = {"observation": sb.Observation(error=0.1, history="whole")}
    with pytest.raises(sb.InputError, match="past cannot be seen"):
        sb.simulate(loop, TWO_ARMS, sb.UCB(), rewiring=sb.Rewiring(one_way=True), **whole)
    with pytest.raises(sb.InputError, match="needs perfect sight"):
        played(loop, TWO_ARMS, sb.TargetUCB(), **sight).target_quality()
    model = sb.SocialBanditModel(loop, TWO_ARMS, sb.TargetUCB(), **sight)
    model.step()
    with pytest.raises(sb.InputError, match="whole count cannot be seen"):
        model.agents[0].watch([])
    with pytest.raises(sb.InputError, match="sees rewards"):
        model.agents[0].policy = sb.PooledUCB()


@pytest.mark.parametrize("sight", [{"chance": 1.5}, {"delay": -1}, {"delay": 0.5}, {"eror": 0}, 1])
def test_bad_sight_is_refused(sight):
    with pytest.raises(sb.InputError, match="observation"):
        sb.simulate(None, TWO_ARMS, sb.UCB(), observation=sight)


def test_a_delay_that_leaves_nothing_to_see_is_refused(here):
    parts, late = (net("loop", 3), TWO_ARMS, sb.TargetUCB()), sb.Observation(delay=20)
    condition = {"name": "a", "policy": "ucb", "network": parts[0], "observation": {"delay": 1}}
    scenario = {
        "bandit": TWO_ARMS,
        "condition": [condition],
        "sweep": {"observation.delay": [1, 20]},
    }
    for attempt in (
        lambda: sb.simulate(*parts, observation=late, rounds=20),
        lambda: sb.influence(*parts, observation=late, rounds=20),
        lambda: sb.run(scenario, "out", rounds=20),
    ):
        with pytest.raises(sb.InputError, match="delay is 20, so nobody would see anything"):
            attempt()
    assert not (here / "out").exists()
