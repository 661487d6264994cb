import re
import warnings

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import socialbandits as sb
from socialbandits.analysis.intervals import mean_of, ratio_of, share_of
from socialbandits.analysis.quality import assess, cumulative
from tests.helpers import TWO_ARMS, arcs, net, played, whole


def test_intervals_are_over_runs_and_not_agents():
    policies = {"alone": sb.UCB(), "social": sb.TargetUCB()}
    result = sb.simulate(net("clique", 6), TWO_ARMS, policies, rounds=100, runs=12)
    means = result.agents().groupby(["condition", "run"])["regret"].mean()
    row = whole(result).loc["social"]
    own = stats.ttest_1samp(means["social"], 0).confidence_interval()
    paired = stats.ttest_rel(means["social"], means["alone"]).confidence_interval()
    assert row[["ci_low", "ci_high"]].tolist() == pytest.approx(list(own))
    assert row[["difference_low", "difference_high"]].tolist() == pytest.approx(list(paired))
    assert row[["sd", "median"]].tolist() == pytest.approx(
        [means["social"].std(), means["social"].median()]
    )


@pytest.mark.parametrize("hits", [0, 3, 40])
def test_a_shares_interval_is_exact(hits):
    expected = stats.binomtest(hits, 40).proportion_ci()
    assert share_of(np.arange(40) < hits)[1:] == pytest.approx(tuple(expected))


def test_the_ratios_interval_covers_about_95_percent():
    rng = np.random.default_rng(0)
    base = rng.gamma(4, size=(2000, 100))
    intervals = [ratio_of(row * rng.uniform(0, 1, 100), row) for row in base]
    assert np.mean([low <= 0.5 <= high for _, low, high in intervals]) == pytest.approx(
        0.95, abs=0.02
    )


def test_one_run_has_no_interval():
    assert np.isnan(mean_of(np.array([3.0]))[1:]).all()


def test_scripted_agents_are_left_out_of_the_comparison_and_of_lock_in():
    scripted = {"name": "s", "nodes": [0], "policy": {"kind": "stubborn", "arm": 1}}
    plain = {"policy": "ucb", "network": net("alone", 3)}
    conditions = [{"name": "a", **plain}, {"name": "b", "group": [scripted], **plain}]
    summary = sb.run({"bandit": {"means": [1, 0]}, "condition": conditions}, runs=3).summary()
    assert summary["group"].tolist() == ["all", "all", "s", "rest"]
    assert summary.loc[1, ["compared", "ratio", "locked_in"]].tolist() == ["learners", 1, 0]
    assert summary["regret"][1] == pytest.approx((1000 + 2 * summary["regret"][0]) / 3)


class Late(sb.Policy):
    opening = False

    def __init__(self, good_until):
        self.good_until = good_until

    def choose(self, t):
        return 1 if t <= self.good_until else 2


@pytest.mark.parametrize(("good_until", "locked"), [(1800, 1), (1801, 1), (1802, 0)])
def test_lock_in_needs_under_one_percent_near_the_best_in_the_last_tenth(good_until, locked):
    result = sb.simulate(
        None, sb.Bernoulli([0.8, 0.75, 0.74]), Late(good_until), rounds=2000, runs=2
    )
    assert whole(result)["locked_in"].item() == locked


def test_a_pair_locks_in_and_the_summary_says_that_rare_runs_carry_the_mean():
    with pytest.warns(sb.Notice, match="rare runs carry the mean"):
        row = whole(
            sb.simulate(net("clique", 2), TWO_ARMS, sb.TargetUCB(), rounds=5000, runs=2000)
        ).iloc[0]
    assert row["locked_in_low"] < 0.08 < row["locked_in_high"]
    assert row["median"] < row["regret"] / 10


@pytest.mark.parametrize("seed", range(8))
def test_a_clique_of_four_is_always_warned_of_at_200_runs(seed):
    result = sb.simulate(
        net("clique", 4), TWO_ARMS, sb.TargetUCB(), rounds=5000, runs=200, seed=seed
    )
    assert whole(result)["warning"].item().startswith("rare runs")
    assert "rare runs" in result.notices[0]


def lock_in_notices(network, policy=None, **how):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", sb.LockInNotice)
        result = sb.simulate(network, TWO_ARMS, policy or sb.TargetUCB(), **{"runs": 20} | how)
    return result, [str(each.message) for each in caught]


def test_the_readmes_example_is_not_warned_aloud_and_keeps_its_column():
    result, _ = lock_in_notices(nx.karate_club_graph(), runs=500)
    assert result.notices == []
    assert whole(result)["warning"].item().startswith("rare runs could have been missed")


def test_missed_runs_are_said_once_with_the_runs_that_settle_it():
    networks = {"loop": net("loop", 20), "eight": net("clique", 8), "nine": net("clique", 9)}
    result, (said,) = lock_in_notices(networks)
    runs = int(re.search(r"About ([\d,]+) runs .* 1 other condition$", said)[1].replace(",", ""))
    assert "loop" not in said
    assert said in result.notices
    assert lock_in_notices(networks["nine"], runs=runs // 2)[1]
    assert not lock_in_notices(networks["nine"], runs=runs * 11 // 10)[1]


def test_lock_in_is_a_live_risk_where_all_follow_a_few_who_only_copy():
    fans = nx.DiGraph(
        [*nx.complete_graph(4, nx.DiGraph).edges, *((fan, 0) for fan in range(4, 30))]
    )
    assert lock_in_notices(fans)[1]
    assert not lock_in_notices(fans.reverse())[1]
    assert lock_in_notices(nx.disjoint_union_all(map(nx.complete_graph, (5, 5, 5, 1))))[1]
    assert not lock_in_notices(net("clique", 4), groups=[sb.Group("a", sb.UCB(), count=1)])[1]


def test_the_two_warnings_are_filtered_apart():
    with pytest.warns(sb.HeavyTailNotice):
        sb.simulate(net("clique", 2), TWO_ARMS, sb.TargetUCB(), runs=400)
    assert not lock_in_notices(net("clique", 2), runs=400)[1]


def test_well_behaved_means_get_no_warning():
    policies = {"ucb": sb.UCB(), "target": sb.TargetUCB()}
    result = sb.simulate(net("loop", 20), sb.Bernoulli(arms=10), policies, runs=400)
    assert result.notices == []


def test_target_quality_on_a_history_worked_out_by_hand():
    # The learner alternates; arm 0 always pays and arm 1, the target's, never. The lead of 1
    # must pass sqrt(7.474 · 20/81 · 7/12) = 1.04 in round 7, and sqrt(7.731 / 8) = 0.98 in round 8.
    own = np.array([0, 1] * 10)
    found = assess(cumulative(own, 2), cumulative(own, 2, 1 - own), cumulative(np.ones(20, int), 2))
    assert found["gain"] == -0.5
    assert found["flagged_round"] == 8


def test_a_bad_neighbour_is_flagged_and_a_good_one_is_not():
    company = [sb.Group(arm, sb.Stubborn(arm), nodes=[arm]) for arm in ("best", "worst")]
    graph = arcs(("a", "best"), ("a", "worst"))
    history = played(graph, sb.Bernoulli([0.8, 0.3]), sb.TargetUCB(), rounds=1000, groups=company)
    quality = history.target_quality().set_index("neighbour")
    assert quality.loc["best", "gain"] > 0 > quality.loc["worst", "gain"]
    assert np.isnan(quality.loc["best", "flagged_round"])
    assert quality.loc["worst", "flagged_round"] < 500
