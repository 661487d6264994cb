"""Homophily, camps, and which group holds the lead."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from tests.helpers import both_engines, net, whole

CROWD, SEEN = net("random-out", 60, watch=3), sb.Observation(history="seen")


def with_tastes(*args, arms=10, **keys):
    return sb.Bernoulli(arms=arms, tastes=sb.Tastes(*args, **keys))


def rewired(bandit, network=CROWD, **more):
    how = {"rewiring": sb.Rewiring("agreement"), "workers": 1} | more
    return sb.simulate(network, bandit, sb.TargetUCB(), **how)


def clubs(*pairs, **club):
    graph = nx.DiGraph(pairs)
    for name, members in club.items():
        graph.add_nodes_from(members, club=name)
    return graph


# The next three are from a separate program.
def test_agreement_sorts_two_camps():
    found = whole(rewired(with_tastes(0.3, camps=2), runs=400))
    assert found["regret"].tolist() == pytest.approx([23.4, 61.7], rel=0.05)
    assert found["homophily"].tolist() == pytest.approx([0.93, 0.49], abs=0.03)


def test_agreement_does_worse_than_chance_among_those_who_count_what_they_saw():
    result = rewired(sb.Bernoulli(arms=10), observation=SEEN, runs=100)
    assert whole(result)["regret"].tolist() == pytest.approx([25.0, 23.2], rel=0.05)
    assert result.table("versus_null").query("measure == 'regret'")["verdict"].item() == "higher"


@pytest.mark.parametrize(("arrives", "followers", "leads"), [(1, 46.5, 0.8), (501, 20.2, 0.04)])
def test_a_gifted_agent_leads_only_if_it_comes_early(arrives, followers, leads, monkeypatch):
    monkeypatch.setattr("socialbandits.scenario.study.null_model", lambda _: None)
    gifted = sb.Group("gifted", sb.TargetUCB(0.25), count=1, arrives=arrives)
    found = rewired(sb.Bernoulli(arms=10), groups=[gifted], observation=SEEN, runs=300).summary()
    assert found["mean_followers"][1] == pytest.approx(followers, rel=0.05)
    assert found["leads"].tolist() == pytest.approx([leads, leads, 1 - leads], abs=0.05)


def test_camps_that_have_the_same_tastes_do_not_sort():
    result = rewired(with_tastes(0, camps=[2, 1]), net("random-out", 18), rounds=200, runs=300)
    found, chance = whole(result), (12 * 11 + 6 * 5) / (18 * 17)
    assert found["homophily_by_chance"].tolist() == pytest.approx([chance] * 2)
    assert found["homophily"].tolist() == pytest.approx([chance] * 2, abs=0.01)
    one = whole(rewired(with_tastes(0.3, camps=1), net("random-out", 18), rounds=50, runs=3))
    assert one[["homophily", "homophily_by_chance"]].eq(1).all(axis=None)


@both_engines
def test_a_small_network_gives_the_values_worked_out_on_paper(engine):
    graph = clubs("ab", "ba", "cb", "ax", "xb", "yb", "yx", left="abc", right="xy")
    groups = [sb.Group("b", nodes=["b"]), sb.Group("gone", nodes=["c"], leaves=5)]
    how = {"rounds": 9, "runs": 2, "engine": engine, "groups": groups}
    result = sb.simulate(graph, with_tastes(0.2, by="club"), sb.TargetUCB(), **how)
    summary, camps = result.summary(), result.table("camps")
    assert summary["homophily"][0] == 3 / 6
    assert summary["homophily_by_chance"][0] == pytest.approx(1 / 3)
    assert summary["leads"].tolist() == [1, 1, 0, 0]
    assert camps[["name", "agents"]].to_numpy().tolist() == [["left", 3], ["right", 2]]
    assert camps["homophily"].tolist() == pytest.approx([2 / 3, 1 / 3])
    assert camps["mean_followers"].tolist() == [2, 1]
    assert camps[["leads", "own_leader", "leader_reach"]].to_numpy().tolist() == [
        [1, 1, 1],
        [0, 0.5, 1],
    ]
    assert camps["regret"].tolist() == pytest.approx(
        result.agents().groupby("camp")["regret"].mean().tolist()
    )


def test_a_camps_leader_may_be_of_another_camp():
    graph = clubs("ax", "bx", "cx", "ab", "xy", left="abc", right="xy")
    result = sb.simulate(graph, with_tastes(0.2, by="club"), sb.TargetUCB(), rounds=5, runs=1)
    assert result.agents()["camp_leader"].tolist() == ["x", "x", "x", "y", "y"]
    assert result.table("camps")["own_leader"].tolist() == [0, 1]


def test_a_large_clique_is_measured_as_its_listed_edges_are():
    how = {"rounds": 12, "runs": 2, "groups": [sb.Group("gone", count=4, leaves=6)]}
    short, listed = (
        sb.simulate(each, with_tastes(0.2, camps=[3, 1]), sb.TargetUCB(), **how)
        for each in (net("clique", 30), nx.complete_graph(30))
    )
    for name in ("summary", "camps", "homophily"):
        pd.testing.assert_frame_equal(short.table(name), listed.table(name))


def sorting(run):
    side = run.own_means.argmax(axis=1) if run.camps is None else run.camps
    return [np.mean([side[u] == side[v] for u, v in x.edges]) for x in run.networks().values()][1:]


def holding(run):
    def share(graph):
        most = max(n for _, n in graph.in_degree)
        return np.mean([graph.nodes[x]["group"] == "late" for x, n in graph.in_degree if n == most])

    return list(map(share, run.networks().values()))[1:]


@both_engines
@pytest.mark.parametrize("camps", [None, 3])
def test_the_series_are_those_that_a_users_measure_finds_in_the_snapshots(engine, camps):
    late = [sb.Group("late", count=4, arrives=30)]
    how = {"rounds": 100, "runs": 3, "groups": late, "engine": engine}
    bandit = with_tastes(0.3, camps, arms=3)
    result = rewired(bandit, net("random-out", 12), measures=[sorting, holding], **how)
    own = result.table("series").groupby("measure")["value"]
    ours = result.table("homophily").query("round > 1")["homophily"]
    assert ours.tolist() == pytest.approx(own.get_group("sorting").tolist())
    ours = result.table("leads").query("group == 'late'")["leads"]
    assert ours.tolist() == pytest.approx(own.get_group("holding").tolist())


def test_snapshots_withhold_attributes_that_a_measure_does_not_name():
    def peeks(run):
        return sum(next(iter(data.values())) for _, data in run.networks()[0].nodes(data=True))

    nx.set_node_attributes(graph := nx.path_graph(3), 7, "salary")
    with pytest.raises(sb.InputError, match='"salary" without naming it'):
        sb.simulate(graph, sb.Bernoulli(arms=2), sb.UCB(), rounds=3, runs=1, measures=peeks)


def test_a_users_measure_may_be_named_homophily_where_ours_is_not_taken(here, blank_figures):
    how = {"rounds": 5, "runs": 2, "measures": {"homophily": lambda run: 7, "leads": lambda run: 8}}
    result = sb.simulate(net("loop", 4), sb.Bernoulli(arms=2), sb.UCB(), **how)
    result.save("out")
    assert result.summary()[["homophily", "leads"]].iloc[0].tolist() == [7, 8]
    assert "800%" not in str(result) + (here / "out/report.html").read_text("utf-8")
    with pytest.raises(sb.InputError, match="already a column"):
        sb.simulate(net("loop", 4), with_tastes(0.1), sb.UCB(), **how)


def test_listed_camps_have_their_sizes_and_none_may_be_empty():
    agents = sb.simulate(
        net("loop", 10), with_tastes(0.1, [0.6, 0.3, 0.1]), sb.UCB(), rounds=2, runs=3
    ).agents()
    assert agents.groupby(["run", "camp"]).size().tolist() == [6, 3, 1] * 3
    with pytest.raises(sb.InputError, match="leaves camp 1 with none of the 10 agents"):
        sb.simulate(net("loop", 10), with_tastes(0.1, [99, 1]), sb.UCB())


def test_the_figures_name_the_leaders_and_set_homophily_beside_the_null_model():
    figures = rewired(
        with_tastes(0.3, 2, arms=3), net("random-out", 12), rounds=60, runs=2
    ).figures()
    assert [x.get_label() for x in figures["homophily"].axes[0].lines] == [
        "in the condition", "in its null model", "by chance"
    ]  # fmt: skip
    assert all("is led by" in ax.get_xlabel() for ax in figures["camps"].axes)


def arriving(**more):
    condition = {
        "name": "a",
        "policy": "target-ucb",
        "network": net("random-out", 16),
        "rewiring": "agreement",
    }
    condition["group"] = [{"name": "late", "share": 0.5, "arrives": 1}]
    return {"rounds": 150, "bandit": {"arms": 3}, "condition": [condition | more]}


def test_worlds_take_arrival_as_a_factor():
    cohorts = [
        {"name": "late", "count": 4, "arrives": 130},
        {"name": "later", "count": 4, "arrives": 140},
    ]
    found = sb.worlds(arriving(group=cohorts), starts=20, worlds=4, workers=1)
    explained = found.table("explained").query("point == 0").set_index("factor")["explained"]
    assert explained["the whole start"] > explained["arrival"] > 2 * explained["late"] > 0
    assert found.plot(against="arrival_round").get_xlabel() == "Round of arrival"
    assert "arrival round" in str(found)
    alone = sb.worlds(arriving(group=cohorts[:1]), starts=3, worlds=2).table("explained")
    assert alone["factor"][:2].tolist() == ["late", "arrival"]
    assert alone["explained"][0] == pytest.approx(alone["explained"][1])


@pytest.mark.parametrize(("more", "is_told"), [({}, True), ({"observation": SEEN}, False)])
def test_a_comparison_of_whole_counts_with_seen_ones_is_pointed_out(more, is_told):
    result = sb.run(arriving(sweep={"group.late.arrives": [1, 20]}, **more), runs=2, rounds=30)
    assert any("for one rule in both" in each for each in result.notices) == is_told
