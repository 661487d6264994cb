"""Parallel worlds: their measures, known answers, and folders."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.analyses.worlds import statistics
from socialbandits.analyses.worlds.explained_variance import explained_by
from tests.helpers import SMALL, contents, net, write
from tests.report.pages import answer_of

BY_QUALITY = {"kind": "trait", "name": "quality"}


def scenario(rounds=100, bandit=None, **parts):
    condition = {"name": "a", "policy": "target-ucb", "network": net("random-out", 12)}
    condition = {k: v for k, v in (condition | {"rewiring": "agreement"} | parts).items() if v}
    return {"rounds": rounds, "bandit": bandit or {"arms": 3}, "condition": [condition]}


def explained(found):
    return found.table("explained").query("point == 0").set_index("factor")


def test_worlds_match_an_independent_implementation():
    pairs = [("random", "anyone"), ("agreement", "anyone"), ("agreement", "popular")]
    conditions = [
        {"name": f"{rule}, {offered}", "policy": "target-ucb", "network": net("random-out", 60)}
        | {"rewiring": {"rule": rule, "candidates": offered}}
        for rule, offered in [*pairs, ("popularity", "anyone")]
    ]
    table = sb.worlds({"bandit": {"arms": 10}, "condition": conditions}).summary().iloc[:4]
    expected = [0.0103, 0.0284, 0.0305, 0.0245]
    assert table["unpredictability"].tolist() == pytest.approx(expected, rel=0.07)
    assert table["same_leader"][:3].tolist() == pytest.approx([1 / 60] * 3, abs=0.01)
    assert table["same_leader"][3] == pytest.approx(0.08, abs=0.02)


def test_the_measures_are_their_definitions():
    followers = np.random.default_rng(0).integers(0, 4, (5, 7))
    shares = followers / followers.sum(axis=1, keepdims=True)
    gaps = [abs(one - other).mean() for one, other in combinations(shares, 2)]
    assert statistics.unpredictability(followers) == pytest.approx(np.mean(gaps))
    tied = np.array([[2, 2, 0], [3, 1, 0], [0, 1, 3]])
    assert statistics.same_leader(tied) == pytest.approx((0.5 + 0 + 0) / 3)


@pytest.mark.parametrize(("by_trait", "by_rest_of_start"), [(0, 0), (0, 0.5), (0.3, 0.2)])
def test_the_variance_explained_is_the_share_that_was_put_in(by_trait, by_rest_of_start):
    rng, found = np.random.default_rng(0), []
    sizes = np.sqrt([by_trait, by_rest_of_start, 1 - by_trait - by_rest_of_start])
    for _ in range(400):
        (trait, hidden), luck = rng.normal(size=(2, 60)), rng.normal(size=(4, 60))
        followers = sizes[0] * trait + sizes[1] * hidden + sizes[2] * luck
        found.append([explained_by(trait, followers), statistics.fixed_by_start(followers)])
    expected = [by_trait, by_trait + by_rest_of_start]
    assert np.mean(found, axis=0) == pytest.approx(expected, abs=0.015)


def test_a_fixed_graph_is_wholly_predictable():
    found = sb.worlds(scenario(network=net("barabasi-albert", 20), rewiring=None), starts=5)
    assert found.table("starts")["unpredictability"].tolist() == [0] * 5
    assert explained(found)["explained"].tolist() == pytest.approx([1, 1])
    star = sb.worlds(scenario(network=net("star", 6), rewiring=None), starts=5).summary().iloc[0]
    assert star["same_leader"] == 1
    assert star["same_leader_low"] == pytest.approx(0.025 ** (1 / 5))


def test_a_far_better_agent_leads_in_nearly_every_world_if_the_rule_can_tell():
    ace = [sb.Group("ace", sb.Stubborn("best"), count=1)]
    setting = scenario(1000, sb.Bernoulli([0.8, 0.4, 0.2]), policy=sb.AlphaOptimal(0.6), group=ace)
    setting["condition"][0]["network"] = net("random-out", 20, watch=1)
    found = sb.worlds(setting, starts=20)
    told, blind = found.summary()["same_leader"]
    assert told > 0.95
    assert blind < 0.1
    assert explained(found).loc["ace", "explained"] > 0.9


def test_only_the_trait_that_the_rule_reads_explains_a_following():
    traits = {"quality": sb.Draw("uniform"), "height": sb.Draw("normal")}
    parts = {"network": net("random-out", 30), "rewiring": {"rule": BY_QUALITY, "every": 2}}
    table = explained(sb.worlds(scenario(traits=traits, **parts), starts=100, worlds=3))
    all_that_repeats = table.loc["the whole start", "explained"]
    assert all_that_repeats > 0.5
    assert table.loc["quality", "explained"] == pytest.approx(all_that_repeats, abs=0.02)
    assert table.loc["height", "explained"] == pytest.approx(0, abs=0.08)


class Moderate(sb.Rule):
    def worth(self, their_quality):
        return -abs(their_quality - 0.5)


class Eccentric(sb.Rule):
    def worth(self, their_quality):
        return -min(abs(their_quality - 0.2), abs(their_quality - 0.7))


@pytest.mark.parametrize("rule", [Moderate(), Eccentric()])
def test_a_trait_that_decides_all_explains_nearly_all_wherever_it_is_best(rule):
    parts = {"network": net("random-out", 60), "rewiring": sb.Rewiring(rule, 2)}
    traits = {"quality": sb.Draw("uniform"), "height": sb.Draw("normal")}
    table = explained(sb.worlds(scenario(300, traits=traits, **parts), starts=100, worlds=2))
    value, _, high = table.loc["quality"].filter(like="explained")
    assert 0.85 < value <= table.loc["the whole start", "explained"] <= high
    assert (table.loc[["height", "followers at the start"], "explained_high"].abs() < 0.15).all()


@pytest.mark.parametrize("having", [slice(30), slice(50, 60)])
def test_an_idle_parameter_that_only_some_have_explains_nothing(having):
    rng, found, followers = np.random.default_rng(0), [], np.tile(60 / np.arange(60, 0, -1), (2, 1))
    for _ in range(2000):
        values = np.full(60, np.nan)
        values[having] = rng.random(60)[having]
        found.append(explained_by(values, followers))
    assert abs(np.mean(found)) < 4 * np.std(found) / 2000**0.5


def test_a_bandit_assigned_in_another_world_keeps_that_worlds_drift():
    bandit = sb.Bernoulli(arms=3, drift=0.05)
    model = sb.SocialBanditModel(net("loop", 3), bandit, sb.UCB(), world=2)
    for _ in range(20):
        model.step()
    before, model.bandit = tuple(model.means), bandit
    assert tuple(model.means) == before


def test_a_start_keeps_its_arms_graph_groups_and_traits_and_nothing_else():
    parts = net("random-out", 12), sb.Bernoulli(arms=3), sb.TargetUCB()
    groups, traits = [sb.Group("few", count=3)], {"quality": sb.Draw("uniform")}
    setting = scenario(group=groups, traits=traits)
    found = sb.worlds(setting, starts=2, worlds=3, seed=4).table("shares").query("point == 0")
    for name in ("group", "quality", "followers_at_start"):
        assert (found.groupby("label")[name].nunique() == 1).all()
    by_world = found.groupby("world_number")["followers"].apply(list)
    first_run = sb.run(setting, runs=1, seed=4).agents().query("point == 0")
    assert by_world[0] == first_run["followers"].tolist() != by_world[1]
    options = {"groups": groups, "traits": traits, "rewiring": sb.Rewiring(), "seed": 4}
    models = [sb.SocialBanditModel(*parts, **options, world=world) for world in (0, 2)]
    assert models[0].means == models[1].means
    for _ in range(100):
        models[1].step()
    watched = [other.number for agent in models[1].agents for other in agent.neighbours]
    assert np.bincount(watched, minlength=12).tolist() == by_world[2]


def test_starts_that_straddle_chunks_change_nothing():
    one, three = (sb.worlds(scenario(), starts=5, worlds=7, workers=n) for n in (1, 3))
    pd.testing.assert_frame_equal(one.table("starts"), three.table("starts"), check_exact=True)


def test_the_command_writes_a_folder_that_only_the_same_work_extends(cli, only_png):
    write("study.toml", SMALL + 'rewiring = { rule = "agreement", one_way = true }\n')
    ran = cli("worlds", "study.toml", "--starts", 3, "--worlds", 2, "--out", "out")
    assert "left out: 1 condition with a lone agent" in ran.err
    expected = sb.worlds("study.toml", starts=3, worlds=2)
    assert ran.out.strip() == repr(expected)
    table = pd.read_csv("out/worlds.csv")
    assert table.columns[0] == "condition"
    for name in ("unpredictability", "same_leader"):
        assert table[name].tolist() == pytest.approx(expected.summary()[name].tolist())
    before = contents("out")
    assert "figures/shares-by-followers_at_start.png" in before
    assert "--overwrite" in cli("worlds", "study.toml", "--worlds", 3, "--out", "out").err
    assert "--overwrite" in cli("run", "study.toml", "--out", "out").err
    assert contents("out") == before
    expected.save("saved")
    assert contents("saved")["worlds.csv"] == before["worlds.csv"]


def test_the_figure_of_shares_draws_every_agent_in_every_world():
    found = sb.worlds(scenario(traits={"quality": sb.Draw("uniform")}), starts=2, worlds=3)
    rows = found.table("shares").query("point == 0")
    drawn = found.plot().lines[0].get_xydata()
    assert drawn.tolist() == rows[["quality", "share_of_follows"]].to_numpy().tolist()
    with pytest.raises(sb.InputError, match="quality"):
        found.plot(against="qualty")


@pytest.mark.parametrize(
    ("options", "parts", "said"),
    [
        ({"starts": 1}, {}, "starts is 1; give a whole number, at least 2"),
        ({"worlds": 2.5}, {}, "worlds is 2.5"),
        ({}, {"network": None, "rewiring": None}, "no condition has a network"),
    ],
)
def test_what_cannot_be_compared_is_refused(options, parts, said):
    with pytest.raises(sb.InputError, match=said):
        sb.worlds(scenario(**parts), **options)


def test_users_text_stays_text(here):
    network = {"kind": "edges", "edges": [["=1+1", "$x^$"], ["<b>", "$x^$"]], "directed": True}
    setting = scenario(name="<b>$^$", network=network, group=[{"name": "@$^$", "count": 1}])
    sb.worlds(setting, "out", starts=2, worlds=2)
    assert "<b>" not in (here / "out/report.html").read_text("utf-8")
    assert set(pd.read_csv("out/shares.csv")["label"]) == {"'=1+1", "$x^$", "<b>"}


def test_many_conditions_that_differ_by_chance_alone_are_not_given_as_a_range(here, blank_figures):
    sb.worlds(scenario(20) | {"sweep": {"seed": list(range(6))}}, "out", starts=2, worlds=2)
    assert "no clear difference: even the gap between" in answer_of("out")
    assert "runs from" not in answer_of("out")
