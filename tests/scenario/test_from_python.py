"""Networks compared from Python, objects in scenarios, and sweeps that list their points."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from tests.helpers import TWO_ARMS, net, write

SIZE = {"rounds": 40, "runs": 3}
LOOP = {"name": "loop", "policy": "target-ucb", "network": net("loop", 4)}


def regrets(result):
    return result.summary().query("group == 'all'")["regret"].tolist()


def alone(network, policy=None, bandit=TWO_ARMS, **parts):
    return regrets(sb.simulate(network, bandit, policy or sb.TargetUCB(), **SIZE, **parts))[0]


def run(*conditions, out=None, **top):
    return sb.run({"bandit": TWO_ARMS, "condition": conditions, **SIZE, **top}, out)


def test_a_dict_of_networks_makes_a_condition_of_each():
    networks = {"lone": None, "kind": nx.star_graph(4), "loop": net("loop", 5)}
    result = sb.simulate(networks, TWO_ARMS, sb.TargetUCB(), **SIZE)
    assert regrets(result) == [alone(each) for each in networks.values()]
    assert result.summary()["baseline"].tolist() == ["", "lone", "lone"]


def test_every_policy_plays_on_every_network():
    policies = {"u": sb.UCB(), "t": sb.TargetUCB()}
    result = sb.simulate({4: net("loop", 4), 5: net("loop", 5)}, TWO_ARMS, policies, **SIZE)
    assert result.summary()["condition"].tolist() == ["4, u", "4, t", "5, u", "5, t"]
    assert regrets(result)[2] == alone(net("loop", 5), sb.UCB())


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ({"agents": 5}, "network.kind is missing"),
        ({"a": None, "b": net("loop", 2)}, 'network "b": network.agents is 2'),
        ({}, "the dict of networks is empty"),
    ],
)
def test_a_bad_dict_of_networks_is_located(network, message):
    with pytest.raises(sb.InputError, match=message):
        alone(network)


def test_a_scenario_takes_objects_and_sweeps_their_keys(here, without_figures):
    graph, groups = (
        nx.karate_club_graph(),
        [sb.Group("a", sb.Stubborn(1), where={"club": "Officer"})],
    )
    parts = {"observation": sb.Observation(delay=2), "traits": {"x": sb.Draw("normal")}}
    condition = {"name": "a", "policy": sb.TargetUCB(), "group": groups, **parts}
    condition["network"] = {"graph": graph, "weight": "weight"}
    result = run(condition, out="out", sweep={"policy.c": np.array([2.0, 9.0])})
    parts |= {"groups": groups, "weight": "weight"}
    assert regrets(result) == [alone(graph, sb.TargetUCB(c), **parts) for c in (2, 9)]
    assert regrets(sb.run("out/scenario.toml")) == regrets(result)


def test_swept_graphs_of_one_size_are_told_apart(here, without_figures):
    graphs = [nx.path_graph(5), nx.star_graph(4)]
    result = run(
        LOOP, out="out", sweep={"network": [graphs[0], {"graph": graphs[1], "name": "hub"}]}
    )
    assert regrets(result) == [alone(graph) for graph in graphs]
    assert sb.run("out/scenario.toml").summary()["network"].tolist() == ["graph 1", "hub"]


@dataclass(frozen=True)
class Fixed(sb.Policy):
    which: int = 0
    opening = False

    def choose(self):
        return self.which


class Plain(sb.Policy):
    opening = False

    def __init__(self, which):
        self.which = which

    def choose(self):
        return self.which


def test_a_users_own_objects_are_played_and_swept():
    swept = {"name": "a", "policy": Fixed(), "sweep": {"policy.which": range(2)}}
    listed = {"name": "b", "policy": "ucb", "sweep": {"policy": [Plain(1), Plain(0)]}}
    scenario = {"bandit": TWO_ARMS, "condition": [swept, listed], **SIZE}
    assert regrets(sb.run(scenario, engine="mesa")) == pytest.approx([0, 8, 8, 0])


def test_each_listed_point_is_the_condition_with_its_values_written_out(here):
    points = '[[sweep]]\npolicy.c = 3\n[[sweep]]\n"network.agents" = 6\nobservation.delay = 2\n'
    points += '[[sweep]]\nnetwork = { kind = "star", agents = 3 }\n'
    conditions = '[[condition]]\nname = "lone"\npolicy = "epsilon-greedy"\n[[condition]]\n'
    conditions += 'name = "a"\npolicy = "target-ucb"\nnetwork = { kind = "loop", agents = 4 }\n'
    result = sb.run(write("s.toml", f"bandit.means = [0.6, 0.4]\n{points}{conditions}"), **SIZE)
    assert regrets(result) == [
        alone(None, sb.EpsilonGreedy()),
        alone(net("loop", 4), sb.TargetUCB(3)),
        alone(net("loop", 6), observation={"delay": 2}),
        alone(net("star", 3)),
    ]
    assert "heat-map" not in result.figures()


def test_a_listed_point_is_compared_with_the_same_point_of_the_baseline():
    points = [{"policy.c": 3, "network.agents": 5}, {"policy.c": 3}, {}]
    summary = run(LOOP, LOOP | {"name": "twin"}, sweep=points).summary()
    assert summary["difference"].tolist()[3:] == [0, 0, 0]


def test_a_list_combines_with_a_conditions_own_grid():
    condition = LOOP | {"sweep": {"network.agents": [3, 5]}}
    summary = run(condition, sweep=[{"policy.c": 2}, {"policy.c": 4}]).summary()
    assert summary[["policy.c", "agents"]].values.tolist() == [[2, 3], [2, 5], [4, 3], [4, 5]]


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ([{"policy.c": 2}, {"policy": {"c": 2}}], "twice"),
        ([{"policy.k": 2}], 'unknown sweep key "policy.k"'),
        ([2, 3], "should hold tables"),
        ([{"policy.c": [2, 3]}], "policy.c is"),
    ],
)
def test_a_bad_list_of_points_is_refused(sweep, message):
    with pytest.raises(sb.InputError, match=message):
        run(LOOP, sweep=sweep)


def test_the_new_keys_reach_every_condition_that_has_them():
    conditions = {"name": "lone", "policy": "ucb"}, LOOP
    summary = run(
        *conditions, sweep={"observation.error": [0, 0.5], "bandit.drift": [0, 0.1]}
    ).summary()
    assert summary["condition"].tolist() == ["lone"] * 2 + ["loop"] * 4
    expected = alone(
        net("loop", 4), None, sb.Bernoulli([0.6, 0.4], drift=0.1), observation={"error": 0.5}
    )
    assert summary["regret"].iloc[-1] == expected


def test_a_key_that_a_condition_lacks_does_not_match_it_with_another_point():
    follower = LOOP | {"name": "follower", "policy": "greedy-follower"}
    summary = run(LOOP, follower, sweep=[{"rounds": 90}, {"policy.c": 4}]).summary()
    assert summary["baseline"].tolist()[2:] == ["loop (rounds = 90)", "loop (policy.c = 4)"]


def test_a_listed_key_must_reach_some_condition_at_its_own_point():
    with pytest.raises(sb.InputError, match=r'unknown sweep key "bandit\.sd"'):
        run(LOOP, sweep=[{"bandit.kind": "gaussian", "bandit.sd": 3}, {"bandit.sd": 5}])


def test_an_object_in_a_point_replaces_the_part(here, without_figures):
    rewiring, launch = sb.Rewiring("random", 7, one_way=True), sb.NewArm(0.9, 5, count=1)
    points = [
        {"rewiring": rewiring},
        {"bandit.new_arm": launch},
        {"traits": {"x": sb.Draw("normal")}},
    ]
    result = run(LOOP, out="out", sweep=points)
    assert regrets(result) == regrets(sb.run("out/scenario.toml"))
    assert regrets(result) == [
        alone(net("loop", 4), rewiring=rewiring),
        alone(net("loop", 4), bandit=sb.Bernoulli([0.6, 0.4], new_arm=launch)),
        alone(net("loop", 4)),
    ]
