"""Outcomes beyond regret, and a user's own measures."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import socialbandits as sb
from socialbandits.study.simulation import plan
from tests.helpers import SMALL, TWO_ARMS, both_engines, net, whole, write

PAIR = net("clique", 2)


class Switch(sb.Policy):
    """Plays arm 1, but for arm 0 from its trait's round until 9."""

    opening = False

    def choose(self, t, start):
        return 0 if start <= t < 9 else 1


@both_engines
@pytest.mark.parametrize(("rounds", "agreed"), [(8, 7), (9, 7)])
def test_outcomes_worked_out_by_hand(engine, rounds, agreed):
    network = {"kind": "edges", "nodes": ["a", "b", "c"]}
    network["attributes"] = {"start": {"a": 2, "b": 4, "c": 0}}
    how = {
        "rounds": rounds,
        "runs": 2,
        "engine": engine,
        "traits": {"start": {"attribute": "start"}},
    }
    groups = [sb.Group("odd", sb.Stubborn(1), nodes=["c"])]
    result = sb.simulate(network, sb.Gaussian([6, -3], sd=0), Switch(), groups=groups, **how)
    curves = result.curves().set_index("group")
    assert curves.loc["rest", "best_arm_share"].tolist() == [0, 0.5, 0.5, 1, 1, 1, 1, 1, 0][:rounds]
    assert curves.loc["all", "reward"].tolist() == [-3, 0, 0, 3, 3, 3, 3, 3, -3][:rounds]
    rows, ends_well = result.summary().set_index("group"), rounds == 8
    assert rows["best_arm_share"].tolist() == [2 / 3 * ends_well, 0, ends_well]
    assert np.array_equal(rows["consensus"], [ends_well, np.nan, ends_well], equal_nan=True)
    assert np.array_equal(rows["consensus_round"], [agreed, np.nan, agreed], equal_nan=True)
    assert result.agents()["last_arm"].tolist() == [1 - ends_well, 1 - ends_well, 1] * 2


def agreed_from(run):
    means = run.means_by_round()
    plays = np.eye(means.shape[1])[run.actions].cumsum(axis=0)
    is_worse = (means < means.max(axis=1, keepdims=True))[:, None]
    is_wrong = (plays == plays.max(axis=2, keepdims=True)) & is_worse
    dissent = np.flatnonzero(is_wrong.any(axis=(1, 2))) + 1
    return None if len(run.losses) in dissent else dissent.max(initial=0) + 1


def on_best(run):
    """The share on a best arm."""
    return (run.losses == 0).mean(axis=1)


@pytest.mark.parametrize("bandit", [sb.Bernoulli([0.6, 0.5, 0.6]), sb.Beta(arms=3, drift=0.002)])
def test_our_outcomes_are_what_a_users_measure_finds_even_where_curves_are_thinned(bandit):
    measures = {"start": agreed_from, "share": on_best, "agreed": lambda run: on_best(run)[-1] == 1}
    result = sb.simulate(
        net("loop", 12), bandit, sb.TargetUCB(), rounds=1500, runs=30, measures=measures
    )
    row, series = whole(result).iloc[0], result.table("series")
    assert row["consensus"] > 0
    assert (
        row.filter(regex="^consensus(_low|_high)?$").tolist() == row.filter(like="agreed").tolist()
    )
    assert result.runs()["consensus_round"].equals(result.runs()["start"])
    assert series["step"].tolist() == result.curves()["round"].tolist()
    assert np.allclose(series["value"], result.curves()["best_arm_share"])


class Idle(sb.BanditAgent):
    """Agent 0 plays only in odd rounds, and agent 1 leaves after round 4."""

    def choose(self):
        super().choose()
        if self.number == 0 and self.model.round % 2 == 0:
            self.action = -1

    def learn(self):
        if self.action != -1:
            super().learn()


class Thinning(sb.SocialBanditModel):
    agent_class = Idle

    def step(self):
        if self.round == 4:
            next(agent for agent in self.agents if agent.number == 1).remove()
        super().step()


class Late(sb.Policy):
    opening = False

    def choose(self, t, arms):
        return 0 if t < 5 else arms - 1


def test_those_who_sit_out_or_have_left_do_not_count_as_playing_badly():
    bandit = sb.Gaussian([3, 2], sd=0, new_arm=sb.NewArm(7, 5, window=4, share=1.0))
    how = {"rounds": 20, "runs": 2, "groups": [sb.Group("idle", nodes=[0])]}
    result = sb.simulate(net("clique", 3), bandit, Late(), model_class=Thinning, **how)
    curves, rows = result.curves().set_index("group"), result.summary().set_index("group")
    assert curves.loc["all", "best_arm_share"].tolist() == [1] * 20
    assert curves.loc["all", "reward"].tolist() == [3] * 4 + [7] * 16
    assert np.array_equal(curves.loc["idle", "best_arm_share"], [1, np.nan] * 10, equal_nan=True)
    names = ["best_arm_share", "consensus", "consensus_round", "adopters", "gini"]
    assert rows.loc["all", names].tolist() == [1, 1, 9, 1, 0]
    assert rows.loc["idle", names[:2]].isna().all()


def test_an_agent_who_sits_out_adopts_no_sooner_than_it_plays_the_arm():
    bandit = sb.Gaussian([3, 2], sd=0, new_arm=sb.NewArm(7, 6, window=2, share=1.0))
    result = sb.simulate(net("clique", 2), bandit, Late(), agent_class=Idle, rounds=20, runs=1)
    assert result.agents()["adopted_round"].tolist() == [7, 6]


def test_where_nobody_plays_there_is_no_round_of_consensus():
    class Absent(Idle):
        def choose(self):
            self.action = -1

    result = sb.simulate(PAIR, TWO_ARMS, sb.UCB(), agent_class=Absent, rounds=5, runs=2)
    assert whole(result)[["consensus", "consensus_round"]].isna().all(axis=None)


def test_groups_are_contrasted_run_by_run():
    groups = [sb.Group("alone", sb.UCB(), count=2), sb.Group("nobody", count=0)]
    result = sb.simulate(
        net("loop", 6), sb.Bernoulli(arms=4), sb.TargetUCB(), groups=groups, runs=40
    )
    regret = result.agents().pivot_table("regret", "run", "group")
    rows = result.table("contrasts")
    assert rows[["group", "against", "measure"]].values.tolist() == [
        ["alone", "rest", "regret"],
        ["alone", "rest", "best_arm_share"],
    ]
    interval = stats.ttest_rel(regret["alone"], regret["rest"]).confidence_interval()
    assert rows.loc[0, ["difference_low", "difference_high"]].tolist() == pytest.approx(interval)


def switches(run):
    """How often an agent changes arm."""
    return (np.diff(run.actions, axis=0) != 0).sum(axis=0).mean()


def test_a_measure_is_paired_with_the_baseline_and_the_null_model():
    policies = {"ucb": sb.UCB(), "target": sb.TargetUCB()}
    how = {"rewiring": sb.Rewiring(), "rounds": 50, "runs": 9, "measures": [switches, on_best]}
    result = sb.simulate(net("random-out", 16, watch=2), TWO_ARMS, policies, **how)
    values = result.runs().pivot(index="run", columns="condition", values="switches")
    assert values["target"][4] == switches(result.history("target", 4))
    for table, other in (("versus_baseline", "ucb"), ("versus_null", "target, null model")):
        row = result.table(table).query("condition == 'target' and measure == 'switches'")
        interval = stats.ttest_rel(values["target"], values[other]).confidence_interval()
        assert row[["difference_low", "difference_high"]].values[0] == pytest.approx(interval)
    last = result.table("series").query("condition == 'target'").iloc[-1]
    ours = result.table("versus_baseline").query("condition == 'target'").set_index("measure")
    assert last["difference"] == pytest.approx(ours.loc["best_arm_share", "difference"])


@both_engines
def test_a_measure_sees_its_own_run_and_cannot_disturb_another_measure(engine):
    def spoil(run):
        run.actions[:], run.regret[:] = 0, 0
        return 0

    def followers(run):
        return [count for _, count in run.to_networkx().in_degree]

    how = {"rewiring": sb.Rewiring(), "rounds": 30, "runs": 3, "engine": engine, "workers": 1}
    measures = {"spoil": spoil, "mine": lambda run: run.regret.mean(), "counts": followers}
    result = sb.simulate(
        net("random-out", 5, watch=2), TWO_ARMS, sb.UCB(), **how, measures=measures
    )
    assert result.runs()["mine"].tolist() == pytest.approx(result.runs()["regret"].tolist())
    expected = result.agents().groupby(["point", "label"])["followers"].mean()
    assert result.table("series")["value"].tolist() == pytest.approx(expected.tolist())


MINE = 'def last(run):\n    "The <last> arm."\n    return run.actions[-1, 0]\n'
MINE += "def paid(run):\n    return run.rewards[:, 0]\n"


def test_a_scenarios_measures_are_reported_archived_and_resumed(cli, here, monkeypatch, only_png):
    write("mine.py", MINE), write("s.toml", f'measures = ["mine.py:last", "mine.py:paid"]\n{SMALL}')
    assert "last" in cli("run", "s.toml", "--out", "out").out
    assert "The &lt;last&gt; arm" in (here / "out/report.html").read_text("utf-8")
    assert {"measure-last", "measure-paid", "best-arm-share"} <= sb.load("out").figures().keys()
    monkeypatch.setattr("socialbandits.results.analysis.Analysis._write_page", lambda *_: None)
    write("mine.py", MINE.replace("[-1, 0]", "[0, 0]"))
    assert cli("run", "s.toml", "--out", "out").code == 1
    played, play = [], plan.play_chunk
    monkeypatch.setattr(
        plan, "play_chunk", lambda x, runs, *how: played.extend(runs) or play(x, runs, *how)
    )
    more = sb.run("out/scenario.toml", "out", runs=8)
    assert sorted(played) == [6, 6, 7, 7]
    pd.testing.assert_frame_equal(more.table("series"), sb.run("s.toml", runs=8).table("series"))


def test_a_result_with_a_measure_from_python_plays_again(here, without_figures):
    sb.simulate(PAIR, TWO_ARMS, sb.UCB(), rounds=9, runs=2, measures=switches).save("out")
    assert switches(sb.load("out").history(run=1)) == sb.load("out").runs()["switches"][1]
    with pytest.raises(sb.InputError, match="was defined in Python"):
        sb.run("out/scenario.toml")


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"m": lambda run: 1 / 0}, r'the measure "m" raised ZeroDivisionError .* on run 0'),
        ({"m": lambda run: [1] * (run.run + 1)}, "a series of 1 for one run and a series of 2"),
        ({"m": lambda run: [1] if run.run else 1}, "a number for one run and a series of 1"),
        ({"m": lambda run: [1] if len(run.labels) > 1 else 1}, "in one condition and a series"),
        ({"m": lambda run: run.actions}, r"an array of shape \(5, 1\)"),
        ({"m": lambda run: "3"}, "returned a str"),
        ({"m": lambda run: {"a": 1}}, "returned a dict"),
        ({"m": lambda run: np.inf}, "returned infinity"),
        ({"m": lambda: 1}, "should take one argument"),
        ({"regret": switches}, "already a column"),
        ({"m_low": switches}, "mark intervals"),
        ([lambda run: 1], "needs a name of its own"),
        (["switches"], "give a function of a run"),
    ],
)
def test_a_bad_measure_is_refused_before_any_work(measures, message, monkeypatch):
    monkeypatch.delattr(plan, "play_chunk")
    with pytest.raises(sb.InputError, match=message):
        sb.simulate({"a": None, "b": PAIR}, TWO_ARMS, sb.UCB(), rounds=5, measures=measures)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_shape_that_changes_in_a_later_run_is_refused(workers):
    measures = {"m": lambda run: [0] * (2 + run.run // 4)}
    with pytest.raises(sb.InputError, match="a series of 2 for one run and a series of 3"):
        sb.simulate(None, TWO_ARMS, sb.UCB(), rounds=5, runs=8, workers=workers, measures=measures)


def test_runs_with_no_value_are_counted_and_said():
    measures = {
        "some": lambda run: None if run.run < len(run.labels) else run.run,
        "padded": lambda run: [1 if run.run < 2 else np.nan, 0],
    }
    how = {"rounds": 2, "runs": 5, "measures": measures}
    result = sb.simulate({"a": None, "b": PAIR}, TWO_ARMS, sb.UCB(), **how)
    row = result.table("versus_baseline").set_index("measure").loc["some"]
    assert row[["value", "baseline_value", "difference", "pairs"]].tolist() == [3, 2.5, 0, 3]
    assert result.table("series")["defined_runs"].tolist() == [2, 5, 2, 5]
    assert "at some steps in up to 3 of 5 runs" in result.notices[-1]


def test_the_run_that_a_measure_gets_prints_its_number_and_size():
    printed = set()

    def printing(run):
        printed.add(repr(run))
        return 0

    sb.simulate(PAIR, TWO_ARMS, sb.UCB(), rounds=9, runs=2, measures=printing)
    assert printed == {f"<Run of run {run}: 2 agents, 9 rounds>" for run in (0, 1)}


def test_a_stopped_run_keeps_its_last_share_and_reward():
    class Brief(sb.SocialBanditModel):
        def step(self):
            super().step()
            self.running = False

    how = {"rounds": 3, "runs": 1, "model_class": Brief}
    curves = sb.simulate(None, sb.Gaussian([4, 1], sd=0), sb.UCB(), **how).curves()
    assert curves[["best_arm_share", "reward"]].values.tolist() == [[1, 4]] * 3
