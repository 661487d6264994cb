import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.study.simulation import chunk
from tests.helpers import SMALL, TWO_ARMS, both_engines, net, whole, write

RANDOM, ARMS = net("erdos-renyi", 8), sb.Bernoulli(arms=4)


def test_figure_3_matches_an_independent_implementation():
    regret = whole(sb.run("topologies"))["regret"].tolist()
    assert regret == pytest.approx([130.1, 17.2, 17.5, 18.5, 19.4, 18.9, 18.7], rel=0.02)
    assert regret[:6] == pytest.approx([129.91, 16.98, 17.34, 18.43, 19.22, 18.97], rel=0.03)


def test_workers_and_batches_change_no_byte(monkeypatch):
    def tables(workers):
        result = sb.simulate(RANDOM, ARMS, sb.TargetUCB(), rounds=200, runs=90, workers=workers)
        return [table.to_csv() for table in (result.summary(), result.curves(), result.agents())]

    expected = tables(1)
    assert tables(2) == expected
    monkeypatch.setattr(chunk, "_BATCH_AGENTS", 3)
    monkeypatch.setattr("socialbandits.world.batch.STRETCH_CELLS", 1000)
    assert tables(2) == expected


def test_more_runs_or_conditions_leave_the_earlier_ones_unchanged():
    few = sb.simulate(RANDOM, ARMS, {"a": sb.TargetUCB()}, rounds=99, runs=5).runs()
    more = sb.simulate(RANDOM, ARMS, {"b": sb.UCB(), "a": sb.TargetUCB()}, rounds=99, runs=9).runs()
    assert more.query("condition == 'a'")["regret"].tolist()[:5] == few["regret"].tolist()
    assert more["regret"].is_unique


def test_conditions_share_their_arms_and_draws():
    result = sb.simulate(RANDOM, ARMS, {"a": sb.UCB(), "b": sb.UCB()}, rounds=50, runs=5)
    assert whole(result).loc["b", ["difference", "difference_high", "ratio"]].tolist() == [0, 0, 1]


@both_engines
def test_global_random_state_is_untouched(engine):
    def state():
        return random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]  # noqa: NPY002

    before = state()
    sb.simulate(RANDOM, ARMS, sb.Thompson(), rounds=9, runs=2, engine=engine).figures()
    assert state() == before


@pytest.mark.parametrize(("rounds", "points"), [(1, [1]), (1000, [1000]), (2345, range(400, 1001))])
def test_curves_end_with_the_last_round(rounds, points):
    result = sb.simulate(net("loop", 3), TWO_ARMS, sb.UCB(), rounds=rounds, runs=4)
    curve, summary = result.curves(), result.summary()
    assert len(curve) in points
    assert curve["round"].iloc[-1] == rounds
    assert curve[["regret", "sd"]].iloc[-1].tolist() == pytest.approx(
        summary[["regret", "sd"]].iloc[0].tolist()
    )


def test_tables_given_out_are_copies():
    result = sb.simulate(None, TWO_ARMS, sb.UCB(), rounds=9, runs=2)
    summary = result.summary()
    summary.loc[0, "regret"] = -1
    assert result.summary()["regret"].item() > 0


def test_agents_who_watch_nobody_are_counted():
    with pytest.warns(sb.Notice, match="2 of 3 agents watch nobody"):
        sb.simulate(nx.DiGraph([(0, 1), (0, 2)]), TWO_ARMS, sb.TargetUCB(), rounds=5, runs=2)


def test_a_saved_result_loads_and_replays_and_its_scenario_runs_again(here):
    groups = [
        sb.Group("hub", sb.Stubborn(1), top=1),
        sb.Group("officers", where={"club": "Officer"}),
    ]
    graph = nx.karate_club_graph()
    result = sb.simulate(
        graph, TWO_ARMS, sb.TargetUCB(), rounds=50, runs=6, groups=groups, weight="weight"
    )
    result.save("saved")
    loaded = sb.load("saved")
    for table in (sb.Result.summary, sb.Result.curves, sb.Result.runs, sb.Result.agents):
        pd.testing.assert_frame_equal(table(loaded), table(result))
    assert sb.run("saved/scenario.toml").summary().equals(result.summary())
    worst = loaded.history(engine="mesa")
    assert worst.run == whole(result)["worst_run"].item()
    assert worst.regret.mean() == pytest.approx(whole(result)["worst"].item())


def test_a_history_that_would_differ_from_the_stored_run_is_refused(here):
    sb.run(write("study.toml", SMALL), "out")
    resolved = here / "out" / "scenario.toml"
    write(resolved, resolved.read_text().replace("seed = 0", "seed = 1"))
    with pytest.raises(sb.InputError, match="does not play as it did"):
        sb.load("out").history("loop", 0)


def test_the_plot_goes_where_it_is_told_and_shows_the_curves():
    from matplotlib.figure import Figure

    result = sb.simulate(RANDOM, ARMS, {"a": sb.UCB(), "b": sb.TargetUCB()}, rounds=30, runs=3)
    ax = Figure().subplots()
    assert result.plot(ax) is ax
    assert [line.get_ydata()[-1] for line in ax.lines] == pytest.approx(
        whole(result)["regret"].tolist()
    )
