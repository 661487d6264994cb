"""Tastes, days off, turnover, and groups that come and go."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import socialbandits as sb
from socialbandits.study.report.findings import findings_of
from socialbandits.study.simulation import plan
from tests.helpers import TWO_ARMS, both_engines, net, played, whole

LOOP, ALONE, ARMS = net("loop", 20), net("alone", 20), sb.Bernoulli(arms=4)


def with_tastes(*args, arms=4, **keys):
    return sb.Bernoulli(arms=arms, tastes=sb.Tastes(*args, **keys))


# From a separate program, with errors under 1%.
@pytest.mark.parametrize(
    ("sd", "turnover", "activity", "on_a_loop", "alone"),
    [
        (0, 0, 1, 17.6, 130),
        (0.05, 0, 1, 27.7, 130),
        (0.2, 0, 1, 64.0, 130),
        (0, 0.002, 1, 47.3, 177),
        (0, 0.01, 1, 126.9, 252),
        (0, 0, 0.5, 21.9, 86),
        (0.1, 0.004, 0.7, 85.0, None),
    ],
)
def test_regret_is_what_another_program_found(sd, turnover, activity, on_a_loop, alone):
    def regret(network, policy):
        lives = {"turnover": turnover, "activity": activity, "runs": 2000, "workers": 1}
        return sb.simulate(network, with_tastes(sd, arms=10), policy, **lives).summary()["regret"][
            0
        ]

    assert regret(LOOP, sb.TargetUCB()) == pytest.approx(on_a_loop, rel=0.03)
    if alone:
        assert regret(net("alone", 4), sb.UCB()) == pytest.approx(alone, rel=0.03)


@both_engines
@pytest.mark.parametrize(
    "policy", [sb.TargetUCB(), sb.GuardedTargetUCB(), sb.Conformist()], ids=str
)
def test_lives_that_change_nothing_give_the_plain_history(engine, policy):
    def history(bandit, stay, **parts):
        groups = [sb.Group("some", count=3, **stay)]
        return played(net("star", 8), bandit, policy, engine, 80, groups=groups, **parts)

    plain, sure = history(ARMS, {}), sb.Draw("among", values=[1.0])
    for other in (
        history(with_tastes(0), {"arrives": 1}, activity=1, turnover=0),
        # These take the general ways: own clocks, own means, and only what was seen.
        history(with_tastes(1e-300), {"leaves": 81}, activity=sure, turnover=1e-300),
        history(ARMS, {}, observation=sb.Observation(history="seen")),
    ):
        assert np.array_equal(other.actions, plain.actions)
        assert np.array_equal(other.rewards, plain.rewards)
        assert other.regret == pytest.approx(plain.regret, rel=1e-12)


def test_an_alpha_optimal_agents_regret_follows_its_own_means():
    def expected(run):
        gaps = run.own_means.max(axis=1, keepdims=True) - run.own_means
        return 200 * 0.3 * gaps.sum(axis=1).mean() / 3

    how = {"rounds": 200, "runs": 5000, "measures": expected}
    runs = sb.simulate(ALONE, with_tastes(0.3), sb.AlphaOptimal(0.7), **how).runs()
    assert stats.ttest_rel(runs["regret"], runs["expected"]).pvalue > 0.001
    assert runs["regret"].corr(runs["expected"]) > 0.95


@both_engines
def test_those_who_play_their_own_best_arms_lose_nothing(engine):
    how = {"rounds": 30, "runs": 3, "engine": engine, "turnover": 0.1}
    result = sb.simulate(ALONE, with_tastes(0.5), sb.Stubborn("best"), **how)
    assert result.summary()[["regret", "best_arm_share"]].to_numpy().tolist() == [[0, 1]]
    assert len(set(result.history().actions[-1])) > 1


@both_engines
def test_a_group_is_judged_by_its_own_means(engine):
    groups = [sb.Group("contrary", count=2, means=[0.0, 1.0])]
    how = {"rounds": 10, "runs": 2, "engine": engine, "groups": groups}
    result = sb.simulate(net("loop", 5), sb.Bernoulli([1, 0.25]), sb.Stubborn(0), **how)
    rows = result.summary().set_index("group").loc[["contrary", "rest", "all"]]
    assert rows["regret"].tolist() == [10, 0, 4]
    assert rows["best_arm_share"].tolist() == pytest.approx([0, 1, 0.6])
    assert result.history().rewards.sum() == 30


def test_tastes_are_normal_and_are_reflected_at_the_ends():
    def means(bandit):
        return played(net("alone", 3000), bandit, sb.UCB(), rounds=1).own_means

    tastes = sb.Tastes(0.1)
    assert stats.kstest(means(sb.Gaussian([5, 0], tastes=tastes))[:, 0], "norm", (5, 0.1))[1] > 1e-3
    at_the_ends = abs(means(sb.Bernoulli([0, 1], tastes=tastes)) - [0, 1])
    assert stats.kstest(at_the_ends.ravel(), "halfnorm", (0, 0.1)).pvalue > 0.001


@both_engines
def test_a_camp_shares_its_tastes_and_a_newcomer_joins_the_same_camp(engine):
    def own_means(bandit, rounds, network=LOOP):
        return played(network, bandit, sb.UCB(), engine, rounds, turnover=0.5).own_means

    camps = own_means(with_tastes(0.2, camps=3), 1)
    assert sorted(np.unique(camps, axis=0, return_counts=True)[1]) == [6, 7, 7]
    assert np.array_equal(own_means(with_tastes(0.2, camps=3), 30), camps)
    assert (own_means(with_tastes(0.2), 30) != own_means(with_tastes(0.2), 1)).all()
    club = nx.karate_club_graph()
    by_club = own_means(with_tastes(0.2, by="club"), 5, club)[:, 0]
    assert list(by_club == by_club[0]) == [side == "Mr. Hi" for _, side in club.nodes("club")]


def test_ages_under_turnover_are_geometric():
    ages = played(net("alone", 5000), TWO_ARMS, sb.UCB(), rounds=200, turnover=0.1).ages[-1]
    found = np.bincount(ages.clip(max=30))[1:]
    chances = np.append(stats.geom.pmf(range(1, 30), 0.1), stats.geom.sf(29, 0.1))
    assert stats.chisquare(found, 5000 * chances).pvalue > 0.001


def test_plays_under_activity_are_binomial():
    result = sb.simulate(LOOP, ARMS, sb.TargetUCB(), rounds=6, runs=300, activity=0.4)
    found = np.bincount(result.agents()["plays"].astype(int), minlength=7)
    assert stats.chisquare(found, 6000 * stats.binom.pmf(range(7), 6, 0.4)).pvalue > 0.001


def test_each_agent_can_have_its_own_activity():
    activity = sb.Draw("among", values=[0.0, 0.25, 1.0])
    agents = sb.simulate(LOOP, ARMS, sb.TargetUCB(), runs=5, activity=activity).agents()
    assert agents.groupby("activity")["plays"].mean().tolist() == pytest.approx(
        [0, 250, 1000], 0.04
    )


@dataclass(frozen=True)
class Showing(sb.Policy):
    """Plays the arm whose number is one of its inputs."""

    which: int
    opening = False

    def choose(self, t, round, watched, degree, plays):
        shown = (t + 0.0, round + 0.0, sum(watched) + 0.0, degree * sum(plays) + 0.5)
        return int(shown[self.which])


@both_engines
def test_an_agent_has_its_own_clock_and_counts_what_it_saw_since_it_came(engine):
    parts, lives = (net("loop", 6), sb.Bernoulli(arms=90)), {"activity": 0.6, "turnover": 0.05}
    clock, round_, seen, by_degree = (
        played(*parts, Showing(which), engine, 40, **lives) for which in range(4)
    )
    has_played = clock.actions >= 0
    beside = 1 * np.roll(has_played, 1, axis=1) + np.roll(has_played, -1, axis=1)
    assert (clock.ages[-1] < 40).any()
    for row, agent in np.argwhere(has_played):
        life = slice(row + 1 - clock.ages[row, agent], row), agent
        assert clock.actions[row, agent] == 1 + has_played[life].sum()
        assert round_.actions[row, agent] == row + 1
        assert seen.actions[row, agent] == beside[life].sum()
        assert by_degree.actions[row, agent] == beside[life].sum() * has_played[life].any()


@both_engines
def test_a_newcomer_has_a_blank_mind_and_fresh_traits(engine):
    def history(rounds):
        policy = sb.TargetUCB(sb.Draw("uniform", low=2, high=3))
        return played(LOOP, ARMS, policy, engine, rounds, turnover=0.03)

    first, last = history(1), history(40)
    for age in range(1, 5):
        assert set(last.actions[last.ages == age]) == {last.actions[age - 1, 0]}
    is_founder = last.ages[-1] == 40
    assert 0 < is_founder.sum() < 20
    assert np.array_equal(first.traits["c"] == last.traits["c"], is_founder)


@both_engines
def test_a_group_plays_from_its_arrival_until_it_leaves(engine):
    groups = [sb.Group("visitors", nodes=[0], arrives=4, leaves=9)]
    history = played(net("loop", 3), TWO_ARMS, sb.Stubborn(1), engine, 12, groups=groups)
    assert history.ages[:, 0].tolist() == [0, 0, 0, 1, 2, 3, 4, 5, 0, 0, 0, 0]
    assert np.array_equal(history.actions[:, 0] == 1, history.ages[:, 0] > 0)
    assert history.regret == pytest.approx([1.0, 2.4, 2.4])


@both_engines
def test_nobody_is_replaced_as_it_arrives_or_leaves(engine):
    groups = [sb.Group("visitors", nodes=[0], arrives=3, leaves=4)]
    how = {"runs": 1, "engine": engine, "groups": groups, "traits": {"x": sb.Draw("uniform")}}
    calm, restless = (
        sb.simulate(net("loop", 3), ARMS, sb.UCB(), rounds=6, turnover=p, **how).agents().iloc[0]
        for p in (0, 1)
    )
    assert restless.equals(calm)


@both_engines
@pytest.mark.parametrize("rule", ["agreement", "random"])
def test_an_absent_agent_is_dropped_first_and_never_offered(engine, rule):
    groups = [sb.Group("gone", nodes=[0], leaves=10)]
    how = {"groups": groups, "rewiring": sb.Rewiring(rule, every=1)}
    history = played(net("random-out", 12, watch=4), ARMS, sb.TargetUCB(), engine, 40, **how)
    followers = {t: graph.nodes[0]["followers"] for t, graph in history.networks().items()}
    assert followers[8] > 0
    assert {followers[t] for t in followers if t >= 16} == {0}


@pytest.mark.parametrize(
    ("rule", "sd", "history", "regret"),
    [("agreement", 0, "seen", 25.0), ("random", 0, "seen", 23.2), ("random", 0.3, "whole", 61.7)],
)
def test_regret_under_rewiring_is_what_another_program_found(rule, sd, history, regret):
    parts = net("random-out", 60), with_tastes(sd, camps=2, arms=10), sb.TargetUCB()
    how = {"rewiring": sb.Rewiring(rule), "observation": sb.Observation(history=history)}
    found = sb.simulate(*parts, runs=400, workers=1, **how).summary().iloc[0]
    assert abs(found["regret"] - regret) < 3 * found["sd"] * (2 / 400) ** 0.5  # both had 400 runs


@both_engines
def test_a_round_in_which_nobody_plays_is_blank(engine):
    groups = [sb.Group("late", share=1.0, arrives=3, leaves=6)]
    how = {"rounds": 7, "runs": 3, "engine": engine, "groups": groups}
    result = sb.simulate(net("loop", 3), sb.Bernoulli([1, 0]), sb.Stubborn(1), **how)
    curves = result.curves().query("group == 'all' and round > 0")
    for column in ("best_arm_share", "reward"):
        assert curves[column].isna().tolist() == [True, True, False, False, False, True, True]
    summary = result.summary().iloc[0]
    assert (summary["regret"], summary["regret_per_play"]) == (3, 1)
    assert np.isnan(summary["best_arm_share"])


@both_engines
def test_a_study_in_which_nobody_ever_plays_has_no_rates(engine):
    with pytest.warns(sb.Notice, match="nobody ever plays"):
        result = sb.simulate(LOOP, ARMS, sb.TargetUCB(), rounds=20, activity=0, engine=engine)
    rates = ["regret_per_play", "best_arm_share", "consensus", "consensus_round", "locked_in"]
    assert result.summary()[rates].isna().all(axis=None)


@both_engines
def test_regret_by_age_adds_up_the_plays_of_that_age(engine):
    groups = [sb.Group("scripts", sb.Stubborn("worst"), nodes=[0])]
    how = {"rounds": 30, "runs": 4, "turnover": 0.05, "activity": 0.8, "groups": groups}
    result = sb.simulate(net("loop", 6), ARMS, sb.TargetUCB(), engine=engine, **how)
    runs = [result.history(run=run) for run in range(4)]
    ages, losses, actions = (
        np.stack([getattr(run, name)[:, 1:] for run in runs])
        for name in ("ages", "losses", "actions")
    )
    is_founder, table = ages == np.arange(1, 31)[:, None], result.table("ages")
    assert table["plays"].sum() == (actions >= 0).sum()
    for row in table.itertuples():
        within = (row.age_from <= ages) & (ages <= row.age_to) & (actions >= 0)
        within &= is_founder == (row.cohort == "founders")
        assert (row.plays, row.regret_per_play) == pytest.approx(
            (within.sum(), losses[within].mean())
        )


def test_every_key_can_be_swept_and_gives_what_python_does():
    late = {"name": "late", "count": 2, "arrives": 2}
    condition = {"name": "a", "policy": "target-ucb", "network": LOOP, "group": [late]}
    points = [
        ({"bandit.tastes.sd": 0.2}, {"bandit": with_tastes(0.2)}),
        (
            {"bandit.tastes.sd": 0.2, "bandit.tastes.camps": 2},
            {"bandit": with_tastes(0.2, camps=2)},
        ),
        ({"turnover": 0.1}, {"turnover": 0.1}),
        ({"activity": 0.5}, {"activity": 0.5}),
        ({"activity": {"draw": "uniform"}}, {"activity": sb.Draw("uniform")}),
        ({"group.late.arrives": 9}, {"groups": [sb.Group(**late | {"arrives": 9})]}),
        ({"group.late.leaves": 9}, {"groups": [sb.Group(**late, leaves=9)]}),
        ({"group.late.means": [0, 0, 1, 0]}, {"groups": [sb.Group(**late, means=[0, 0, 1, 0])]}),
        ({"observation.history": "seen"}, {"observation": sb.Observation(history="seen")}),
    ]
    scenario = {"bandit": {"arms": 4}, "condition": [condition], "sweep": [x for x, _ in points]}
    swept = whole(sb.run(scenario, rounds=30, runs=3))["regret"].tolist()
    plain = {
        "network": LOOP,
        "bandit": ARMS,
        "policy": sb.TargetUCB(),
        "groups": [sb.Group(**late)],
    }
    direct = [whole(sb.simulate(**plain | keys, rounds=30, runs=3))["regret"] for _, keys in points]
    assert swept == pd.concat(direct).tolist()
    assert len(set(swept)) == len(points)


def test_the_report_names_every_key_and_the_folder_plays_again(here, blank_figures):
    late = sb.Group("late", count=2, arrives=5, leaves=20, means=[0.1, 0.2, 0.3, 0.4])
    how = {"rounds": 30, "runs": 3, "turnover": 0.03, "activity": 0.7, "groups": [late]}
    result = sb.simulate(LOOP, with_tastes(0.25, camps=2), sb.TargetUCB(), **how)
    result.save("out")
    page = (here / "out/report.html").read_text()
    for words in ("0.25", "camps = 2", "0.03", "0.7", "arriving in round 5", "gone from round 20"):
        assert words in page
    assert "Regret by age" in page
    assert np.array_equal(sb.load("out").history(run=2).actions, result.history(run=2).actions)


def test_a_group_that_loses_less_only_by_playing_less_is_said_to_play_worse():
    late = sb.Group("late", sb.Chance(), count=3, arrives=96)
    result = sb.simulate(LOOP, TWO_ARMS, sb.Thompson(), rounds=100, runs=60, groups=[late])
    per_play, total = (" ".join(each.paragraphs) for each in findings_of(result._contents))
    assert "“late” is higher" in per_play
    assert "“late” is lower" in total


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"turnover": 1.5}, r"turnover is 1.5.*from 0 to 1"),
        ({"turnover": float("nan")}, r"turnover is nan.*from 0 to 1"),
        ({"activity": -0.1}, r"activity is -0.1.*from 0 to 1"),
        ({"activity": "often"}, r"activity is 'often'.*from 0 to 1"),
        ({"activity": {"draw": "normal"}}, r"activity.*from 0 to 1.*logistic"),
        ({"activity": {"attribute": "age"}}, r'activity.*"age"'),
        ({"bandit": {"arms": 2, "tastes": {"sd": 0.1, "by": "club"}}}, r'tastes.by.*"club"'),
        ({"bandit": {"arms": 2, "tastes": {"sd": -1}}}, r"tastes.sd is -1"),
        ({"bandit": {"arms": 2, "tastes": {"sd": 1, "camps": 2, "by": "x"}}}, r"both camps and by"),
        ({"group": [{"name": "g", "count": 1, "arrives": 9, "leaves": 5}]}, r"leave after it arr"),
        ({"group": [{"name": "g", "count": 1, "arrives": 5000}]}, r"after the last round"),
        ({"group": [{"name": "g", "count": 1, "means": [0.5]}]}, r"one for each arm"),
        ({"group": [{"name": "g", "count": 1, "means": [0.5, 2]}]}, r"need means in"),
        ({"activity": 0.5, "observation": {"history": "whole"}}, r'set it to "seen"'),
    ],
)
def test_bad_lives_are_refused_before_any_work(keys, message, monkeypatch):
    monkeypatch.delattr(plan, "play_chunk")
    condition = {"name": "a", "policy": "target-ucb", "network": LOOP} | keys
    with pytest.raises(sb.InputError, match=message):
        sb.run({"bandit": {"arms": 2}, "condition": [condition]})


def test_a_trait_or_a_measure_may_share_a_name_until_that_would_confuse():
    class Asking(sb.Policy):
        def score(self, mean, round):
            return mean * round

    how = {"rounds": 20, "runs": 2, "traits": dict.fromkeys(("camp", "round", "total_weight"), 0.5)}
    named = sb.simulate(LOOP, ARMS, sb.Conformist(), measures={"plays": lambda _: 7}, **how)
    plain = sb.simulate(LOOP, ARMS, sb.Conformist(), rounds=20, runs=2)
    assert named.agents()["regret"].equals(plain.agents()["regret"])
    assert (set(named.agents()["camp"]), named.summary()["plays"][0]) == ({0.5}, 7)
    with pytest.raises(sb.InputError, match="both an input and a trait"):
        sb.simulate(LOOP, ARMS, Asking(), **how)
    with pytest.raises(sb.InputError, match=r'"camp", which is a column of this study'):
        sb.simulate(LOOP, with_tastes(0.1, camps=2), sb.UCB(), **how)
