import numpy as np
import pytest
from scipy import stats

import socialbandits as sb
from socialbandits.stats.differences import difference_of, ratio_of
from socialbandits.stats.intervals import FROM_ZERO, Sample, mean_of, share_of
from socialbandits.stats.target_quality import assess, cumulative
from tests.helpers import TWO_ARMS, arcs, net, played, whole


def test_intervals_are_over_runs_and_not_agents():
    policies = {"alone": sb.UCB(), "social": sb.TargetUCB()}
    result = sb.simulate(net("clique", 16), TWO_ARMS, policies, rounds=100, runs=12)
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


def test_a_skewed_sample_is_covered_better_than_by_students_interval():
    samples = np.random.default_rng(0).lognormal(size=(2000, 50))
    student = stats.ttest_1samp(samples, np.exp(0.5), axis=1).pvalue > 0.05
    ours = [low <= np.exp(0.5) <= high for _, low, high in map(mean_of, samples)]
    assert student.mean() < 0.92 < 0.93 < np.mean(ours)


def test_an_interval_stays_within_what_is_possible():
    assert mean_of(Sample(np.array([1.0, 9.0]), FROM_ZERO)).low == 0


def test_a_mean_of_a_few_runs_among_many_has_no_interval():
    assert np.array_equal(mean_of(np.array([42, 50, *[np.nan] * 28])), [46, np.nan, np.nan], True)


@pytest.mark.parametrize(
    ("values", "claims", "verdict"),
    [
        ([1, 2, 3] * 3, 1, "higher"),
        ([-1, -2, -3] * 3, 1, "lower"),
        ([0, 1, 2] * 3, 1, "higher"),  # p = 0.0085
        ([0, 1, 2] * 3, 6, "inconclusive"),
        ([0] * 9, 1, "the same in every run"),
        ([2], 1, "inconclusive for lack of runs"),
        ([1] * 5, 1, "inconclusive for lack of runs"),  # five heads in a row: p = 1/16
        ([1] * 6, 1, "higher"),
    ],
)
def test_a_verdict_allows_for_the_number_of_claims_and_the_interval_does_not(
    values, claims, verdict
):
    difference = difference_of(np.array(values), np.zeros(len(values)), claims)
    assert difference.verdict == verdict
    assert np.array_equal(difference.estimate, mean_of(np.array(values)), equal_nan=True)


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
