"""Measures of following, adoption and lock-in, where agents rest, come and go."""

import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from tests.helpers import TWO_ARMS, both_engines, net


def by_group(*parts, **how):
    return sb.simulate(*parts, **how).summary().set_index("group")


@both_engines
def test_those_who_have_left_follow_nobody(engine):
    gone = sb.Group("gone", nodes=list(range(5, 20)), leaves=10)
    how = {"rounds": 12, "runs": 2, "groups": [gone], "engine": engine}
    star = sb.simulate(nx.star_graph(19), TWO_ARMS, sb.UCB(), **how)
    assert star.summary().loc[0, ["centralisation", "gini", "top_share"]].tolist() == [1, 0.3, 0.5]
    assert star.history().to_networkx().number_of_edges() == 4
    clique = by_group(net("clique", 20), TWO_ARMS, sb.UCB(), **how)
    assert clique.loc[["gone", "rest"], "mean_followers"].tolist() == [0, 4]


def test_one_who_never_plays_still_counts_among_followers():
    star, activity = nx.star_graph(9), sb.Draw("among", values=[0.0, 1.0])
    rows = by_group(star, TWO_ARMS, sb.UCB(), rounds=5, runs=4, activity=activity)
    assert rows.loc["all", ["centralisation", "top_share"]].tolist() == [1, 0.5]


@both_engines
def test_a_rule_and_the_leaders_count_only_those_who_are_there(engine):
    def among_five(followers, t):
        return 1.0 if t < 6 or followers <= 4 else -1.0  # which would be refused

    groups = [sb.Group("gone", count=25, leaves=6)]
    rewiring = sb.Rewiring(every=2, candidates=among_five, one_way=True)
    how = {"rounds": 20, "runs": 2, "groups": groups, "rewiring": rewiring, "engine": engine}
    rows = by_group(net("clique", 30), TWO_ARMS, sb.TargetUCB(), **how)
    assert (rows.loc["all", ["gini", "concentrated"]] == 0).all(axis=None)


@pytest.mark.parametrize("launch", [3, 66])
@pytest.mark.parametrize("policy", [sb.Stubborn("best"), sb.TargetUCB()], ids=str)
def test_adopters_are_judged_by_their_own_plays(policy, launch):
    bandit = sb.Bernoulli([0.5, 0.4], new_arm=sb.NewArm(0.9, launch, share=1.0, window=20))
    how = {"rounds": 100, "runs": 1, "activity": 0.2, "turnover": 0.02}
    result = sb.simulate(net("loop", 30), bandit, policy, **how)
    history, curve = result.history(), result.table("adoption")
    for t, share in zip(curve["round"], curve["adopters"], strict=True):
        verdicts = []
        for actions, age in zip(history.actions[:t].T, history.ages[t - 1], strict=True):
            own = [arm for arm in actions[-min(age, 20) :] if arm >= 0]
            if own and (age > 10 or age == t):
                verdicts.append(age > 10 and 2 * own.count(2) > len(own))
        assert share == pytest.approx(np.mean(verdicts))
    assert curve["adopters"].max() > 0.5


def test_a_groups_allowance_for_lock_in_does_not_depend_on_strangers():
    graph = nx.complete_graph(4)
    graph.add_nodes_from(range(4, 100))

    def interval(**stay):
        groups = [sb.Group("strangers", sb.UCB(), nodes=list(range(4, 100)), **stay)]
        rows = by_group(graph, TWO_ARMS, sb.TargetUCB(), runs=20, groups=groups)
        return rows.loc["rest", ["ci_low", "ci_high"]].tolist()

    assert interval(leaves=5) == pytest.approx(interval())
    assert interval()[1] > 20


def test_a_latecomers_interval_stays_within_what_it_could_lose():
    late = [sb.Group("late", count=1, arrives=981)]
    result = sb.simulate(net("clique", 4), TWO_ARMS, sb.TargetUCB(), groups=late)
    curve = result.curves().query("group == 'late'").set_index("round")["ci_high"]
    assert (curve[980], 0 < curve[1000] < 20 * 0.2) == (0, True)


@pytest.mark.parametrize("network", [net("clique", 30), nx.complete_graph(30)], ids=["kind", "nx"])
@pytest.mark.parametrize("stay", [{"leaves": 3}, {"arrives": 990}], ids=str)
def test_a_few_who_are_left_on_their_own_can_lock_in(network, stay):
    others = [sb.Group("others", count=26, **stay)]
    rows = by_group(network, TWO_ARMS, sb.TargetUCB(), runs=20, groups=others)
    assert rows.loc["rest", "ci_high"] > 20


@both_engines
def test_consensus_comes_no_sooner_than_the_first_play(engine):
    late = [sb.Group("late", sb.GreedyFollower(), count=2, arrives=100)]
    how = {"rounds": 120, "runs": 2, "groups": late, "engine": engine}
    rows = by_group(net("clique", 4), sb.Bernoulli([1, 0]), sb.Stubborn("best"), **how)
    assert 100 <= rows.loc["late", "consensus_round"] <= 103


def test_worlds_give_no_share_for_a_trait_that_newcomers_draw_afresh(here, blank_figures):
    condition = {"name": "a", "policy": "ucb", "network": net("random-out", 12), "turnover": 0.05}
    condition |= {"traits": {"quality": {"draw": "uniform"}}}
    condition |= {"rewiring": {"rule": {"kind": "trait", "name": "quality"}, "every": 1}}
    scenario = {"rounds": 40, "bandit": {"arms": 2}, "condition": [condition]}
    found = sb.worlds(scenario, "out", starts=8, worlds=3, workers=1)
    assert found.table("explained").query("factor == 'quality'")["explained"].isna().all()
    assert any("no part of a start" in notice for notice in found.notices)
    assert " nan" not in (here / "out/report.html").read_text("utf-8") + str(found)


def test_a_mesa_model_with_tastes_keeps_its_range_of_rewards():
    tastes = sb.Tastes(0.5)
    model = sb.SocialBanditModel(net("loop", 3), sb.Gaussian([0.6, 0.4], tastes=tastes), sb.UCB())
    with pytest.raises(sb.InputError, match="same range of rewards"):
        model.bandit = sb.Bernoulli([0.6, 0.4], tastes=tastes)


@both_engines
@pytest.mark.parametrize("stay", [{"leaves": 10}, {"arrives": 10}], ids=str)
def test_regret_by_degree_leaves_out_those_who_came_late_or_left(engine, stay):
    groups = [sb.Group("visitors", count=3, **stay)]
    how = {"rounds": 30, "runs": 6, "groups": groups, "turnover": 0.02, "engine": engine}
    result = sb.simulate(net("chain", 8), TWO_ARMS, sb.TargetUCB(), **how)
    by_run = result.agents().query("group == 'rest'").groupby(["degree", "run"])["regret"].mean()
    found = result.table("degrees").set_index("degree")["regret"]
    assert found.to_dict() == pytest.approx(by_run.groupby("degree").mean().to_dict())


def test_regret_by_degree_leaves_out_an_agent_who_was_removed():
    class Leaving(sb.BanditAgent):
        def observe(self):
            super().observe()
            if self.number == 0:
                self.remove()

    parts = net("clique", 4), TWO_ARMS, sb.UCB()
    result = sb.simulate(*parts, rounds=9, runs=2, agent_class=Leaving)
    assert result.table("degrees")["degree"].tolist() == [2]


def test_there_is_no_regret_by_degree_where_nobody_stays():
    groups = [sb.Group("visitors", count=4, leaves=5)]
    result = sb.simulate(net("loop", 4), TWO_ARMS, sb.UCB(), rounds=9, runs=2, groups=groups)
    with pytest.raises(sb.InputError, match="degrees"):
        result.table("degrees")
