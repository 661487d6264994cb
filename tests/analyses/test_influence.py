import networkx as nx
import pandas as pd
import pytest

import socialbandits as sb
from tests.helpers import TWO_ARMS, net, played

ARMS = sb.Bernoulli(arms=10)


def ranking(network, policy=None, **options):
    return sb.influence(
        network, ARMS, policy or sb.TargetUCB(), **{"rounds": 300, "runs": 100} | options
    )


def test_an_agent_whom_nobody_watches_has_exactly_no_influence():
    table = ranking(nx.DiGraph([(0, 1), (1, 2), (2, 1)])).summary().set_index("label")
    assert table.loc["0", ["effect", "effect_low", "effect_high"]].tolist() == [0, 0, 0]
    assert (table.loc[["1", "2"], "effect"] != 0).all()


def test_a_stars_hub_ranks_first():
    top = ranking(net("star", 8)).summary().iloc[0]
    assert top[["label", "rank", "rank_low", "rank_high"]].tolist() == ["0", 1, 1, 1]


def test_agents_on_a_loop_cannot_be_told_apart():
    table = ranking(net("loop", 8)).summary()
    assert set(table["rank_low"]) == {1}
    assert set(table["rank_high"]) == {8}
    assert (table["effect_low"] > 0).all()


def test_among_agents_who_ignore_each_other_influence_is_zero():
    assert not ranking(net("clique", 5), sb.UCB()).summary()["effect"].any()


def test_harm_rises_with_degree():
    found = ranking(net("barabasi-albert", 20, m=2), rounds=1000, runs=200)
    assert found.predictors()["correlation"][0] >= 0.7


def test_the_effect_is_what_a_stubborn_group_does_to_the_rest():
    options = {"rounds": 100, "runs": 20}
    found = sb.influence(net("chain", 4), TWO_ARMS, sb.TargetUCB(), arm="best", **options)
    rest = [
        sb.simulate(net("chain", 4), TWO_ARMS, sb.TargetUCB(), groups=[group], **options).summary()[
            "regret"
        ][2]
        for group in (sb.Group("g", sb.Stubborn(0), nodes=[1]), sb.Group("g", nodes=[1]))
    ]
    assert found.summary().set_index("label")["effect"]["1"] == pytest.approx(rest[0] - rest[1])
    assert found.summary()["effect"].is_monotonic_increasing


def test_both_engines_find_the_same_influence():
    compiled, mesa = (
        ranking(net("star", 4), rounds=30, runs=3, engine=e) for e in ("compiled", "mesa")
    )
    assert compiled.summary().equals(mesa.summary())
    assert mesa.summary()["effect"].all()


def test_a_large_graph_is_sampled_with_a_notice():
    with pytest.warns(sb.Notice, match="sample of 6 of the 50 agents"):
        table = ranking(net("star", 50), sample=6, rounds=20, runs=4).summary()
    assert len(table) == 6
    assert "0" in set(table["label"])


def test_with_rewiring_it_ranks_the_network_that_run_0_leaves_and_can_be_saved(here):
    parts, rewiring = (net("random-out", 8, watch=1), ARMS, sb.TargetUCB()), sb.Rewiring(every=2)
    found = sb.influence(*parts, rewiring=rewiring, rounds=100, runs=10)
    left = played(*parts, rounds=100, rewiring=rewiring).to_networkx()
    assert found.summary().equals(ranking(nx.DiGraph(left), rounds=100, runs=10).summary())
    found.save("out")
    saved = pd.read_csv("out/influence.csv")
    assert saved["effect"].tolist() == pytest.approx(found.summary()["effect"].tolist())
    with pytest.raises(sb.InputError, match="overwrite"):
        ranking(net("star", 3), rounds=20, runs=2).save("out")


def test_with_rewiring_top_means_the_most_followed_at_the_start():
    graph = nx.DiGraph([(0, 1), *((fan, 0) for fan in range(1, 8))])

    nx.set_node_attributes(graph, {node: node for node in graph}, "quality")
    rewiring = sb.Rewiring({"kind": "trait", "name": "quality"}, every=2)

    def effects(**picked):
        bandit = sb.Bernoulli([0.6, 0.4], new_arm=sb.NewArm(0.1, 20, **picked))
        options = {"groups": [sb.Group("g", sb.Stubborn(1), **picked)], "rounds": 200, "runs": 5}
        options |= {"rewiring": rewiring, "traits": {"quality": {"attribute": "quality"}}}
        return sb.influence(graph, bandit, sb.TargetUCB(), **options)

    by_top, by_name = effects(top=1).summary(), effects(nodes=[0]).summary()
    assert by_top.loc[by_top["followers"].idxmax(), "label"] == "7"
    assert by_top.equals(by_name)
