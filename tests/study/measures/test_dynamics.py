import networkx as nx
import numpy as np
import pytest

import socialbandits as sb
from socialbandits.study.measures import influencers
from socialbandits.study.measures.adoption_prediction import area_under_curve, held_out_chances
from socialbandits.study.measures.adoption_tree import structural_virality
from socialbandits.study.measures.leaders import Leaders
from tests.helpers import TWO_ARMS, arcs, both_engines, net, played, whole


def test_influencers_match_an_independent_implementation():
    result = sb.run("influencers")
    table = whole(result).iloc[:5]
    assert table["regret"].tolist() == pytest.approx([21.7, 19.0, 27.7, 16.3, 20.2], rel=0.05)
    assert table["gini"].tolist() == pytest.approx([0.31, 0.85, 0.31, 0.93, 0.93], abs=0.04)
    assert table["merit"].tolist() == pytest.approx([0.04, 0.64, 0.00, 0.47, 0.17], abs=0.04)
    nulls = result.table("versus_null").groupby("condition")["null_model"].first()
    assert nulls["agreement, friends of friends"] == "random, friends of friends"


def test_a_missing_null_model_is_added():
    rewiring = sb.Rewiring("agreement", candidates="friends-of-friends")
    result = sb.simulate(
        net("random-out", 9), TWO_ARMS, sb.TargetUCB(), rounds=50, runs=4, rewiring=rewiring
    )
    ginis, row = whole(result)["gini"], result.table("versus_null").set_index("measure").loc["gini"]
    assert ginis.index.tolist() == ["target-ucb", "target-ucb, null model"]
    assert row["difference"] == pytest.approx(ginis.iloc[0] - ginis.iloc[1])


@both_engines
@pytest.mark.parametrize("rule", ["agreement", "reward"])
def test_a_watcher_moves_to_the_better_player_and_stays(rule, engine):
    company = [sb.Group(arm, sb.Stubborn(arm), nodes=[arm]) for arm in ("best", "worst")]
    graph, rewiring = arcs(("a", "worst")) | {"nodes": ["best"]}, sb.Rewiring(rule, every=2)
    history = played(
        graph, sb.Bernoulli([1, 0]), sb.TargetUCB(), engine, groups=company, rewiring=rewiring
    )
    assert list(history.to_networkx().edges) == [("a", "best")]


def test_swaps_wait_until_each_arm_has_been_tried():
    assert [sb.Rewiring(every=every).first_round(10) for every in (1, 3, 10, 25)] == [
        10,
        12,
        10,
        25,
    ]


def test_measures_on_a_star_and_on_equals():
    followers, regret = np.array([[3, 0, 0, 0], [2, 2, 2, 2]]), np.array([[1.0, 2, 3, 4]] * 2)
    found = influencers.inequality(followers, directed=np.array([True, True]))
    found |= influencers.merit(followers, regret)
    found = {name: values.tolist() for name, values in found.items()}
    assert found == {
        "gini": [0.75, 0],
        "top_share": [1, 0.25],
        "centralisation": [1, 0],
        "merit": pytest.approx([0.6**0.5, np.nan], nan_ok=True),
        "leader_percentile": [0, 50],
    }


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.star_graph(4), 1),
        (nx.path_graph(5), 2 / 12),
        (nx.cycle_graph(5), 0),
        (nx.path_graph(2), 0),
        (nx.DiGraph([(fan, 0) for fan in range(1, 5)]), 1),
    ],
)
def test_centralisation_is_freemans_for_edges_and_for_arcs(graph, expected):
    result = sb.simulate(graph, TWO_ARMS, sb.UCB(), rounds=3, runs=2)
    assert whole(result)["centralisation"].item() == pytest.approx(expected)


def test_concentration_and_tenure():
    followers = np.array([[2, 2, 1], [2, 2, 1], [1, 3, 1], [2, 2, 1]])[:, None]
    leaders = Leaders(followers[0])
    leaders.see(np.array([10, 20, 30, 40]), followers)
    assert (leaders.concentration_round.tolist(), leaders.spells.tolist()) == ([30], [2])


@both_engines
def test_concentration_and_tenure_are_seen_at_every_revision(engine, monkeypatch):
    monkeypatch.setattr("socialbandits.study.measures.plays.SNAPSHOTS", 100)
    how = {"rewiring": sb.Rewiring(every=3), "rounds": 100, "runs": 2, "engine": engine}
    result = sb.simulate(net("random-out", 20, watch=2), TWO_ARMS, sb.TargetUCB(), **how)
    networks = result.history(0, 1).networks()
    followers = np.array([[count for _, count in each.in_degree] for each in networks.values()])
    leader, spells = followers[0].argmax(), 1
    for now in followers:
        if now[leader] < now.max():
            leader, spells = now.argmax(), spells + 1
    first = np.flatnonzero(np.sort(followers)[:, -2:].sum(axis=1) >= 20)[0]
    assert spells > 2
    assert result.runs().loc[1, ["concentration_round", "leader_tenure"]].tolist() == [
        first,
        100 / spells,
    ]


@pytest.mark.parametrize("n", [2, 5, 30])
def test_structural_virality_of_a_star_and_a_chain(n):
    order = np.arange(n)
    assert structural_virality(np.array([-1] + [0] * (n - 1)), order) == pytest.approx(
        2 * (n - 1) / n
    )
    assert structural_virality(order - 1, order) == pytest.approx((n + 1) / 3)


@pytest.mark.parametrize(("mean", "low", "high"), [(0.9, 0.95, 1), (0.2, 0, 0.02)])
def test_a_clearly_best_arm_is_adopted_and_a_clearly_worse_one_is_not(mean, low, high):
    bandit = sb.Bernoulli([0.6, 0.4], new_arm=sb.NewArm(mean, 100, count=2))
    row = whole(sb.simulate(net("barabasi-albert", 40), bandit, sb.TargetUCB(), rounds=500)).iloc[0]
    assert low <= row["adopters"] <= high
    assert low <= row["viral"] <= high


def adoption_of(new, launch, window):
    """The round after the running sum was lowest, up to the first window that confirms it."""
    confirmed = (t for t in range(launch, len(new) + 1) if new[t - window : t].sum() > window / 2)
    if (t := next(confirmed, None)) is not None:
        return int(np.argmin(np.cumsum(new[:t] - 0.5))) + 2


@pytest.mark.parametrize("kind", ["barabasi-albert", "clique"])
def test_adoption_and_parents_match_their_definitions(kind, monkeypatch):
    monkeypatch.setattr("socialbandits.study.simulation.chunk.STRETCH_CELLS", 1000)
    bandit = sb.Bernoulli([0.6, 0.4], new_arm=sb.NewArm(0.6, 30, nodes=[5], window=10))
    result = sb.simulate(net(kind, 30), bandit, sb.TargetUCB(), rounds=150, runs=8, workers=1)
    parents = 0
    for run, rows in result.agents().groupby("run"):
        history = result.history(run=run)
        graph, new = history.to_networkx(), history.actions == 2
        adopted = {agent: adoption_of(new[:, agent], 30, 10) for agent in graph}
        assert rows["adopted_round"].fillna(0).tolist() == [t or 0 for t in adopted.values()]
        if result.runs()["viral"][run]:
            half = sorted(filter(None, adopted.values()))[14]
            assert result.runs()["time_to_half"][run] == half - 29
        expected = {}
        for agent, t in adopted.items():
            earlier = [o for o in graph[agent] if t and adopted[o] and adopted[o] < t]
            if earlier and agent != 5:
                expected[str(agent)] = str(
                    min((-new[:t, o].sum(), adopted[o], o) for o in earlier)[2]
                )
        assert rows.set_index("label")["parent"].dropna().to_dict() == expected
        parents += len(expected)
    assert parents > 50


def test_under_rewiring_a_parent_was_a_neighbour_when_the_agent_adopted(monkeypatch):
    monkeypatch.setattr("socialbandits.study.measures.plays.SNAPSHOTS", 100)
    bandit = sb.Bernoulli([0.6, 0.4], new_arm=sb.NewArm(0.8, 30, count=3, window=30))
    how = {"rounds": 100, "rewiring": sb.Rewiring("random", 2)}
    history = played(net("random-out", 30, watch=2), bandit, sb.TargetUCB(), **how)
    nodes, networks = history.to_networkx().nodes, history.networks()
    parents = nx.get_node_attributes(history.to_networkx(), "parent")
    assert len(parents) > 10
    for agent, parent in parents.items():
        assert networks[nodes[agent]["adopted_round"] - 1].has_edge(agent, int(parent))


def test_a_run_that_ends_before_anyone_could_adopt_has_no_share_of_adopters():
    bandit = sb.Bernoulli([0.6, 0.4], new_arm=sb.NewArm(0.9, 76, count=2))
    short, enough = (
        sb.simulate(net("clique", 4), bandit, sb.Stubborn("best"), rounds=t, runs=2)
        for t in (100, 102)
    )
    assert whole(short)[["adopters", "viral"]].isna().all(axis=None)
    assert "adoption has no value" in short.notices[0]
    assert whole(enough)[["adopters", "viral"]].to_numpy().tolist() == [[1, 1]]


def test_an_arm_that_always_spreads_reaches_half_of_a_clique_clearly_sooner():
    bandit = sb.Bernoulli([0.5, 0.3], new_arm=sb.NewArm(0.9, 100, count=2))
    networks = {kind: net(kind, 30) for kind in ("loop", "clique")}
    table = sb.simulate(networks, bandit, sb.TargetUCB(), runs=30).table("versus_baseline")
    assert table.set_index("measure")["verdict"]["time_to_half"] == "lower"


def test_prediction_is_scored_on_runs_that_it_has_not_seen():
    rng = np.random.default_rng(0)
    signal, viral = rng.random(200), rng.random(200) < 0.5
    assert np.mean((held_out_chances(signal, viral) - viral) ** 2) > viral.var()
    assert np.mean((held_out_chances(signal, signal > 0.5) - (signal > 0.5)) ** 2) < 0.02
    assert area_under_curve(np.array([1, 2, 2, 3]), np.array([False, False, True, True])) == 0.875


def test_before_and_after_keeps_each_agent_in_one_place_and_ranks_stand_beside_zipfs_law():
    parts = net("random-out", 15), TWO_ARMS, sb.TargetUCB()
    figures = sb.simulate(*parts, rounds=60, runs=2, rewiring=sb.Rewiring()).figures()
    panels = [ax for ax in figures["before-and-after"].axes if ax.get_title()]
    before, *after = (ax.collections[-1].get_offsets().tolist() for ax in panels)
    assert after == [before, before]
    (ranks,) = figures["ranks"].axes
    assert (ranks.get_xscale(), ranks.get_yscale()) == ("log", "log")
    assert ranks.lines[-1].get_xydata().tolist() == [[1, 15], [15, 1]]
