"""Recommenders, growth, and rules that see followers and traits."""

import tomllib
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import socialbandits as sb
from socialbandits.networks import as_network
from socialbandits.scenario.bundled import bundled
from socialbandits.world.offers import recommended, to_shares
from socialbandits.world.setting import Setting
from tests.helpers import TWO_ARMS, both_engines, net, played, whole, write

QUALITY = {"quality": sb.Draw("uniform")}
BY_QUALITY = {"kind": "trait", "name": "quality"}
WATCHING = net("random-out", 12, watch=2)


def study(network, rewiring, **options):
    options = {"rounds": 40, "runs": 3, "traits": QUALITY} | options
    return sb.simulate(network, TWO_ARMS, sb.TargetUCB(), rewiring=rewiring, **options)


def after_each_round(network, rewiring, engine="compiled"):
    """Pairs of networks, before a revision and after it."""
    run = played(network, TWO_ARMS, sb.TargetUCB(), engine, 20, rewiring=rewiring, traits=QUALITY)
    graphs = run.networks()
    return run, [(t, graphs[t - 1], graphs[t]) for t in range(1, 21)]


def test_recommenders_and_growth_match_an_independent_implementation():
    names = ["random, popular", "random, popular squared", "agreement, popular"]
    names += ["popularity, anyone", "agreement, growing"]
    scenario = tomllib.loads(bundled()["recommenders"].read_text("utf-8"))
    scenario["condition"] = [each for each in scenario["condition"] if each["name"] in names]
    table = whole(sb.run(scenario, runs=400)).loc[names]
    assert table["regret"].tolist() == pytest.approx([27.3, 20.0, 17.2, 19.6, 20.0], rel=0.05)
    assert table["mean_watched"].tolist() == pytest.approx([3, 3, 3, 3, 7.14], rel=0.05)
    assert table["gini"].tolist() == pytest.approx([0.51, 0.94, 0.91, 0.94, 0.40], abs=0.04)
    assert table["merit"].tolist() == pytest.approx([0.01, 0.11, 0.52, 0.11, 0.50], abs=0.04)


def test_each_bundled_recommender_is_compared_with_its_own_null_model():
    result = sb.run("recommenders", runs=2, rounds=20)
    assert result.table("versus_null").groupby("condition")["null_model"].first().to_dict() == {
        "agreement, anyone": "random, anyone",
        "popularity, anyone": "random, anyone",
        "agreement, popular": "random, popular",
        "agreement, growing": "random, growing",
        "quality, from nobody": "quality, from nobody, null model",
    }


def test_growth_by_a_trait_gives_zipfs_law_and_its_null_model_grows_as_much():
    rewiring, runs = sb.Rewiring(BY_QUALITY, every=1, moves="grow"), 600
    agents = study(net("alone", 20), rewiring, rounds=400, runs=runs).agents()
    ranked = agents.sort_values(["point", "run", "quality"], ascending=[True, True, False])
    by_rule, by_null = ranked["followers"].to_numpy().reshape(2, runs, 20)
    # Those above rank i have one rival fewer, as they never meet themselves. It comes to N / i.
    error = by_rule.std(axis=0)[1:] / runs**0.5
    assert (by_rule[:, 0] == 19).all()
    assert (abs(by_rule.mean(axis=0)[1:] - 20 / np.arange(2, 21)) < 4 * error).all()
    records = sum(1 / met for met in range(1, 20))
    assert by_null.mean(axis=0) == pytest.approx(records, abs=4 * by_null.std() / runs**0.5)


def test_popular_with_exponent_0_is_anyone_in_distribution():
    flat, anyone, steep = (
        study(net("random-out", 20), sb.Rewiring(every=2, **terms), rounds=100, runs=500, seed=seed)
        .runs()
        .query("point == 0")
        for seed, terms in enumerate(
            [{"candidates": "popular", "exponent": 0}, {}, {"candidates": "popular"}]
        )
    )
    for name in ("regret", "gini", "merit", "top_share"):
        assert stats.ks_2samp(flat[name], anyone[name], nan_policy="omit").pvalue > 0.01
    assert stats.ks_2samp(steep["gini"], anyone["gini"]).pvalue < 1e-6


def test_offers_are_in_proportion_to_exposure_and_stay_within_their_run():
    exposures, shares = [9.0, 9.0, 0.0, 1.0, 0.0, 3.0, 4.0, 0.0, 9.0], [0.0] * 9
    assert to_shares(exposures, shares, 2, 8)
    offers = Counter(recommended(shares, 2, 6, sb.fold(1, draw)) for draw in range(8000))
    assert sorted(offers) == [3, 5, 6]
    assert stats.chisquare([offers[3], offers[5], offers[6]], [1000, 3000, 4000]).pvalue > 0.01


class Told(sb.Rule):
    def worth(self, followers, their_followers, last_arm, their_last_arm, quality, their_quality):
        gap = abs(their_followers - followers)
        return 100 * (last_arm == their_last_arm) - gap + (their_quality - quality) ** 2


@both_engines
def test_a_rule_is_told_of_both_agents_as_they_stood_before_anyone_moved(engine):
    run, revisions = after_each_round(WATCHING, sb.Rewiring(Told(), every=1), engine)
    swaps = 0
    for t, before, after in revisions:
        told = [dict(before.in_degree), run.actions[t - 1], run.traits["quality"]]
        for agent in before:
            worth = {
                other: Told().worth(*(each[who] for each in told for who in (agent, other)))
                for other in before
            }
            for added in set(after[agent]) - set(before[agent]):
                (dropped,) = set(before[agent]) - set(after[agent])
                assert worth[added] > worth[dropped] == min(map(worth.get, before[agent]))
                swaps += 1
    assert swaps > 40


@both_engines
@pytest.mark.parametrize("most", [None, 2])
def test_growth_adds_only_the_best_so_far_and_a_cap_drops_the_worst(most, engine):
    rewiring = sb.Rewiring(BY_QUALITY, every=1, moves="grow", most=most)
    run, revisions = after_each_round(net("alone", 30), rewiring, engine)
    quality = run.traits["quality"].__getitem__
    for _, before, after in revisions:
        for agent in before:
            old = sorted(before[agent], key=quality)
            kept = [*old, *(set(after[agent]) - set(old))][-(most or 30) :]
            assert sorted(after[agent], key=quality) == kept
    most_watched = max(dict(revisions[-1][2].out_degree).values())
    assert most_watched == 2 if most else most_watched > 4


def test_an_agent_who_starts_above_the_cap_keeps_its_number():
    result = study(net("random-out", 12, watch=4), sb.Rewiring(every=1, moves="grow", most=2))
    assert set(result.agents()["degree"]) == {4}
    assert "more than rewiring.most (2)" in " ".join(result.notices)


def only_the_good(quality):
    return max(0.0, quality - 0.5)


@both_engines
def test_nobody_is_offered_an_agent_without_exposure(engine):
    rewiring = sb.Rewiring(every=1, candidates=only_the_good, moves="grow")
    agents = study(net("alone", 20), rewiring, engine=engine).agents()
    assert agents.query("quality <= 0.5")["followers"].sum() == 0
    assert agents["degree"].min() > 0


def negative(followers, t):
    return followers + 1 if t < 20 else -1.0


def not_a_number(followers, t):
    return followers + 1 if t < 20 else np.nan


def endless(followers, t):
    return followers + 1 if t < 20 else np.inf


def nothing(followers, t):
    return followers + 1 if t < 20 else 0.0


@both_engines
@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (negative, 'agent "0" an exposure of -1'),
        (not_a_number, "NaN"),
        (endless, "an exposure of inf"),
        (nothing, "every agent an exposure of 0"),
    ],
)
def test_a_bad_exposure_names_the_function_and_the_round(function, fault, engine):
    with pytest.raises(sb.InputError) as error:
        study(WATCHING, sb.Rewiring(candidates=function), engine=engine)
    for part in (function.__name__, "round 20", fault):
        assert part in str(error.value)


def nosy(their_followers):
    return their_followers


@pytest.mark.parametrize(
    ("network", "terms", "said"),
    [
        (WATCHING, {"exponent": 2}, "rewiring.exponent belongs to"),
        (WATCHING, {"candidates": "popular", "exponent": 500}, "rewiring.exponent is 500"),
        (WATCHING, {"most": 3}, "rewiring.most caps"),
        (WATCHING, {"moves": "grow", "most": 0}, "rewiring.most"),
        (WATCHING, {"moves": "add"}, "rewiring.moves"),
        (WATCHING, {"candidates": "famous"}, "rewiring.candidates is 'famous'"),
        (WATCHING, {"candidates": nosy}, "their_followers"),
        (WATCHING, {"rule": "trait"}, "rewiring.rule.name is missing"),
        (WATCHING, {"rule": {"kind": "trait", "name": "qualty"}}, "rewiring.rule.name.*quality"),
        (net("alone", 5), {}, 'nothing to swap; set moves = "grow"'),
        (net("alone", 5), {"moves": "grow", "candidates": "friends-of-friends"}, "no friends of"),
    ],
)
def test_terms_that_cannot_work_are_refused(network, terms, said):
    with pytest.raises(sb.InputError, match=said):
        study(network, sb.Rewiring(**terms))


def test_growth_that_could_outrun_memory_is_refused_and_a_cap_lets_it_start():
    parts = net("alone", 200_000), TWO_ARMS, sb.TargetUCB()
    with pytest.raises(sb.InputError, match=r'moves = "grow".*cap it with rewiring\.most'):
        played(*parts, rounds=100_000, rewiring=sb.Rewiring(every=1, moves="grow"))
    capped = sb.Rewiring(every=1, moves="grow", most=5)
    Setting(as_network(parts[0]), *parts[1:], rewiring=capped).check_rounds(100_000)


SCENARIO = """\
rounds = 40
runs = 3
bandit = { arms = 2 }
[[condition]]
name = "mine"
policy = "target-ucb"
network = { kind = "random-out", agents = 12, watch = 2 }
traits = { quality = { draw = "uniform" } }
rewiring = { rule = "agreement", candidates = "mine.py:exposure", moves = "grow" }
"""


def test_a_recommender_from_a_file_is_archived_and_an_edit_is_noticed(here, without_figures):
    write("study.toml", SCENARIO)
    write("mine.py", "def exposure(quality):\n    return max(0.0, quality - 0.5)\n")
    result = sb.run("study.toml", "out")
    same = study(WATCHING, sb.Rewiring(candidates=only_the_good, moves="grow"), runs=3)
    assert result.agents().query("point == 1")["followers"].tolist() == (
        same.agents().query("point == 1")["followers"].tolist()
    )
    write("mine.py", "def exposure(quality):\n    return 1.0\n")
    stored = result.agents().query("point == 0 and run == 2")["followers"].tolist()
    graph = sb.load("out").history("mine", 2).to_networkx()
    assert [count for _, count in graph.in_degree] == stored
    with pytest.raises(sb.InputError, match="overwrite"):
        sb.run("study.toml", "out")


def test_each_swept_form_gets_a_null_model_of_its_own():
    condition = {"name": "a", "policy": "target-ucb", "network": WATCHING, "rewiring": "agreement"}
    sweep = {
        "rewiring.candidates": ["anyone", "popular"],
        "rewiring.exponent": [1, 2],
        "rewiring.moves": ["swap", "grow"],
    }
    scenario = {"bandit": TWO_ARMS, "condition": [condition], "sweep": sweep}
    result = sb.run(scenario, rounds=40, runs=2)
    assert len(whole(result)) == 2 * 6
    assert result.table("versus_null")["null_model"].nunique() == 6
    assert not [notice for notice in result.notices if "not swept" in notice]


def test_a_written_exponent_goes_only_to_the_points_that_take_it():
    rewiring = {"rule": "random", "candidates": "popular", "exponent": 2}
    condition = {"name": "a", "policy": "target-ucb", "network": WATCHING, "rewiring": rewiring}
    sweep = {"rewiring.candidates": ["anyone", "popular"]}
    swept = sb.run(
        {"bandit": TWO_ARMS, "condition": [condition], "sweep": sweep}, rounds=40, runs=3
    )
    plain = [study(WATCHING, sb.Rewiring(**each)) for each in ({"rule": "random"}, rewiring)]
    assert whole(swept)["gini"].tolist() == [whole(each)["gini"].item() for each in plain]


@both_engines
def test_followers_are_given_by_group_at_the_start_and_the_end(engine):
    graph = nx.DiGraph([("a", "dull"), ("b", "dull"), ("dull", "a"), ("star", "a")])
    nx.set_node_attributes(graph, {"a": 1, "b": 2, "dull": 0, "star": 3}, "quality")
    result = study(
        graph,
        sb.Rewiring(BY_QUALITY, every=1),
        groups=[sb.Group(name, nodes=[name]) for name in ("dull", "star")],
        traits={"quality": {"attribute": "quality"}},
        rounds=100,
        engine=engine,
    )
    groups = result.summary().query("point == 0").set_index("group").loc[["dull", "star", "rest"]]
    assert groups["mean_followers_at_start"].tolist() == [2, 0, 1]
    assert groups["mean_followers"].tolist() == [0, 3, 0.5]
    agents = result.agents().query("point == 0 and run == 1")
    assert agents["followers_at_start"].tolist() == [2, 0, 2, 0]
