import re
from dataclasses import dataclass
from math import inf, log
from typing import ClassVar

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.polynomial.hermite_e import hermegauss
from scipy.optimize import brentq, minimize
from scipy.special import expit
from scipy.stats import binom, chi2, ttest_1samp

import socialbandits as sb
from socialbandits.analyses.fitting.population import bandit_like
from socialbandits.running import runner
from tests.analyses.fitting.helpers import (
    QUICKLY,
    THREE_ARMS,
    Coin,
    population_files,
    recorded,
    table,
)
from tests.helpers import played

DIFFERING = sb.QLearner(sb.Draw("uniform", low=0.1, high=0.7), sb.Draw("uniform", low=2, high=8))


def tosses(*players):
    rows = [(t, who, arm) for who, arms in enumerate(players) for t, arm in enumerate(arms, 1)]
    return pd.DataFrame(rows, columns=["round", "player", "arm"])


def test_every_number_of_a_coins_fit_is_as_by_hand():
    (row,) = sb.fit(tosses("AAAB" * 6 + "BBBBBBAA"), Coin()).table().itertuples()

    def height(p):
        return 20 * log(p) + 12 * log(1 - p)

    top = height(20 / 32)
    assert (row.p, row.log_likelihood) == pytest.approx((20 / 32, top), abs=1e-5)
    assert (row.aic, row.bic) == pytest.approx((2 - 2 * top, log(32) - 2 * top))
    assert row.held_out == pytest.approx(2 * log(0.75) + 6 * log(0.25), abs=1e-3)
    edge = top - chi2.ppf(0.95, 1) / 2
    ends = [brentq(lambda p: height(p) - edge, row.p, end) for end in (0.01, 0.99)]
    assert [row.p_low, row.p_high] == pytest.approx(ends, abs=2e-3)
    assert (row.choices, row.held_out_choices, row.flags) == (32, 8, "none")


def test_parameters_are_fixed_or_bounded_for_all_policies_or_for_one():
    moves, policies = tosses("AAAB" * 5), {"low": Coin(), "held": Coin()}
    fit = sb.fit(moves, policies, bounds={"low.p": (0.1, 0.6)}, fixed={"held.p": 0.3})
    rows = fit.table()[["p", "free_parameters", "flags"]].to_numpy().tolist()
    assert rows == [[0.6, 1, "p at upper bound"], [0.3, 0, "none"]]
    assert sb.fit(moves, policies, fixed={"p": 0.2}).table()["p"].tolist() == [0.2, 0.2]


def test_long_games_give_back_the_parameters_and_the_policy():
    moves, true = recorded(DIFFERING, games=3, rounds=1000)
    fit = sb.fit(moves, ["chance", "q-learner", "ucb"], **QUICKLY)
    assert fit.summary()[["policy", "best_by_bic", "best_by_held_out"]].iloc[0].tolist() == [
        "q-learner",
        12,
        12,
    ]
    rows = fit.table().query("policy == 'q-learner'")
    for name in ("alpha", "beta"):
        assert rows[name].to_numpy() == pytest.approx(true[name], rel=0.35)


def test_a_prior_brings_short_games_closer_to_the_truth_and_leaves_the_criteria():
    moves, true = recorded(DIFFERING, games=6, rounds=40)
    plain, shrunk = (sb.fit(moves, "q-learner", prior=x, **QUICKLY).table() for x in (False, True))
    for name in ("alpha", "beta"):
        errors = [((each[name] - true[name]) ** 2).mean() for each in (plain, shrunk)]
        assert errors[1] < errors[0]
        assert (shrunk[f"{name}_low"] <= plain[f"{name}_low"]).all()
        assert (shrunk[f"{name}_high"] >= plain[f"{name}_high"]).all()
    assert shrunk["held_out"].sum() > plain["held_out"].sum()
    assert (shrunk["log_likelihood"] <= shrunk["max_log_likelihood"]).all()
    assert shrunk["bic"].tolist() == pytest.approx(plain["bic"].tolist(), abs=1e-3)


def test_a_notice_names_the_parameter_that_only_the_prior_decides():
    """With two neighbours, any θ above 2 copies alike, while σ differs between the players."""
    fit = sb.fit("simulated-class", "conformist", prior=True, **QUICKLY)
    assert fit.table()["theta"].std() < 0.05 and fit.table()["sigma"].std() > 0.05
    assert any("the prior all but decides theta, so" in notice for notice in fit.notices)


@dataclass(frozen=True)
class CoinInCompany(Coin):
    def probability(self, arm, degree):
        p = self.p if degree else 0.5
        return p if arm == 0 else 1 - p


def beside_lone_players(heads):
    moves = tosses(*("A" * n + "B" * (40 - n) for n in heads), *["AB"] * 20)
    return moves.assign(game=moves["player"].where(moves["player"] >= len(heads), 0))


def test_lone_players_do_not_make_the_prior_seem_to_decide():
    fit = sb.fit(beside_lone_players([4, 12, 20, 28, 36]), CoinInCompany(), prior=True, **QUICKLY)
    assert fit.table()["p"].max() > 0.8
    assert not any("all but decides" in notice for notice in fit.notices)


def test_lone_players_do_not_count_towards_the_prior_of_a_social_parameter():
    moves, message = beside_lone_players([4, 12, 20, 28]), r"\.p, and the recording has 4"
    with pytest.raises(sb.InputError, match=message):
        sb.fit(moves, CoinInCompany(), prior=True, **QUICKLY)
    with pytest.raises(sb.InputError, match=message):
        sb.fit(moves, CoinInCompany(), **QUICKLY).population(new=True)


def test_an_interval_goes_on_along_a_second_ridge():
    moves = sb.read_recording("simulated-class").to_frame().query("game == '3'")
    moves["played_by"] = np.where(moves["player"] == "5", "person", "policy")
    free, held = (sb.fit(moves, "target-ucb", fixed=x).table() for x in ({}, {"lapse": 0.1}))
    assert 2 * (free["log_likelihood"] - held["log_likelihood"]).item() < chi2.ppf(0.95, 1)
    assert free["lapse_low"].item() < 0.1


def test_the_prior_is_the_spread_of_the_group():
    logits = np.random.default_rng(0).normal(0.8, 0.6, 60)
    heads = np.random.default_rng(1).binomial(24, expit(logits))
    moves = tosses(*("A" * n + "B" * (24 - n) for n in heads)).assign(game=lambda x: x["player"])
    draw = sb.fit(moves, Coin(), **QUICKLY).population(new=True).p
    nodes, weights = hermegauss(40)

    def depth(x):
        """By quadrature, with the standard normal on the mean, and the spread's n − 1."""
        marginal = binom.pmf(heads[:, None], 24, expit(x[0] + x[1] * nodes)) @ weights
        return x[0] ** 2 / 2 - log(x[1]) - np.log(marginal).sum()

    exact = minimize(depth, [0, 1], bounds=[(-3, 3), (0.05, 3)]).x
    assert [draw.mean, draw.sd] == pytest.approx(exact, abs=0.01)


def test_a_persons_fit_depends_neither_on_other_games_nor_on_workers(monkeypatch):
    moves = recorded(DIFFERING, games=2)[0]
    alone = sb.fit(moves.query("game == 1"), "q-learner", workers=1).table()
    monkeypatch.setattr(runner, "_WORTH_WORKERS", 0)
    together = sb.fit(moves, "q-learner", workers=2).table()
    pd.testing.assert_frame_equal(together[4:].reset_index(drop=True), alone, check_exact=True)


def test_those_who_played_alone_have_no_social_parameters():
    moves = pd.concat(
        [recorded(DIFFERING, seats=2)[0], recorded(DIFFERING, seats=1)[0].assign(game=9)]
    )
    fit = sb.fit(moves, ["conformist", "q-learner"], **QUICKLY)
    social, lone = fit.table().query("game == '9'").itertuples()
    assert "sigma has no effect; theta has no effect" in social.flags
    assert social.bic == pytest.approx(lone.bic, abs=1e-4)
    with pytest.warns(sb.Notice, match="1 player say nothing of sigma or theta.*leaves them out"):
        assert len(fit.population("conformist").sigma.values) == 2


def test_a_default_passes_for_an_estimate_neither_in_a_table_nor_in_a_population():
    moves = recorded(DIFFERING, games=2, seats=1)[0]
    fit = sb.fit(moves, "conformist", means=[0.6, 0.5, 0.3], **QUICKLY)
    assert fit.table()[["sigma", "sigma_low", "theta_high"]].isna().all().all()
    assert not population_files(fit)
    with pytest.raises(sb.InputError, match="a value for sigma and theta with --fix"):
        fit.population()
    chosen = sb.fit(moves, "conformist", fixed={"sigma": 0.4, "theta": 1}, **QUICKLY)
    assert chosen.population().sigma == 0.4


def test_the_gaps_count_each_game_once_and_allow_for_every_rival():
    moves = tosses(*("A" * n + "B" * (40 - n) for n in (28, 30, 24, 25, 33, 31, 27, 22)))
    policies = {name: Coin() for name in "abc"}
    fixed = {"a.p": 0.7, "b.p": 0.5, "c.p": 0.3}
    fit = sb.fit(moves.assign(game=moves["player"] // 2), policies, fixed=fixed)
    bic = fit.table().pivot_table("bic", "game", "policy")
    expected = ttest_1samp(bic["b"] - bic["a"], 0).confidence_interval(1 - 0.05 / 3)
    assert fit.summary().loc[1, ["bic_gap_low", "bic_gap_high"]].tolist() == pytest.approx(expected)


def test_a_distant_rival_that_is_not_ruled_out_is_named():
    moves = tosses(*("A" * n + "B" * (40 - n) for n in [40] * 10 + [36, 22]))
    fixed = {"best.p": 0.85, "near.p": 0.6, "bold.p": 1 - 1e-9}
    text = repr(sb.fit(moves, {name: Coin() for name in ("best", "near", "bold")}, fixed=fixed))
    assert "Against bold, its lead is inconclusive" in text


def test_a_population_is_the_fitted_people_on_any_network():
    fit = sb.fit(recorded(DIFFERING)[0], ["chance", "q-learner"], **QUICKLY)
    traits = played(nx.path_graph(8), THREE_ARMS, fit.population()).traits
    people = fit.table().query("policy == 'q-learner'")[["alpha", "beta"]].to_numpy().tolist()
    agents = np.column_stack([traits["alpha"], traits["beta"]]).tolist()
    assert sorted(agents) == sorted(people * 2)


def test_people_are_set_beside_their_simulated_selves():
    moves = tosses(*["AAAB" * 5] * 3)
    fit = sb.fit(moves, [Coin(), "chance"], means=[0.9, 0.1], recover=True, **QUICKLY)
    shares = fit.table("best_arm").groupby("policy")
    assert shares.get_group("Coin")["people"].tolist() == [1, 0.5] * 5
    assert shares["fitted"].mean().to_dict() == pytest.approx(
        {"Coin": 0.75, "chance": 0.5}, abs=0.03
    )
    (recovery,) = fit.table("recovery").itertuples()
    assert recovery.simulated == 60
    assert recovery.coverage > 0.85
    confusion = fit.table("confusion").set_index(["simulated", "fitted"])["best_by_bic"]
    assert confusion["Coin", "Coin"] > 0.5 > confusion["chance", "Coin"]


@pytest.mark.parametrize(
    ("bandit", "said"),
    [
        (sb.Bernoulli([0.3, 0.7]), "paid most: 1"),
        (
            sb.Gaussian([1, 0], changes=[sb.Change(31, means=[0, 2])]),
            "0 from round 1, 1 from round 31",
        ),
    ],
)
def test_without_means_the_rewards_show_the_best_arm(bandit, said):
    fit = sb.fit(recorded(sb.Chance(), games=5, bandit=bandit)[0], "chance")
    assert any(notice.endswith(said) for notice in fit.notices)


def test_games_with_different_best_arms_are_kept_apart_and_wrong_means_are_noticed():
    arms = sb.Bernoulli([0.9, 0.1]), sb.Bernoulli([0.1, 0.9])
    games = [recorded(sb.QLearner(), bandit=each)[0].assign(game=n) for n, each in enumerate(arms)]
    assert sb.fit(pd.concat(games), "chance").table("best_arm")["people"].mean() > 0.8
    swapped = sb.fit(games[0], "chance", means=[0.1, 0.9])
    assert "check their order" in swapped.notices[-1]
    with pytest.raises(sb.InputError, match="check their order"):
        swapped.table("best_arm")


def test_means_in_other_units_than_the_rewards_are_noticed():
    moves = recorded(sb.Chance(), bandit=sb.Gaussian([60, 50, 30]))[0]
    right, wrong = (
        " ".join(sb.fit(moves, "chance", means=means, reward_scale=0.01).notices)
        for means in ([60, 50, 30], [0.6, 0.5, 0.3])
    )
    assert "is given as 0.6, but it paid" in wrong
    assert "is given as" not in right


def test_an_arm_that_nobody_played_is_pointed_out_and_gets_the_others_spread():
    moves = recorded(sb.Chance(), bandit=sb.Gaussian([0, 1], sd=2))[0]
    assert any("2 was never played" in x for x in sb.fit(moves, "chance", arms=range(3)).notices)
    arms = bandit_like(sb.fit(moves, "chance", means=[0, 1, 5])._analysis._payoffs[0])
    assert arms.sd[2] == pytest.approx(2, rel=0.15)


ODD_ONES = "1 few A 1, 2 few B 0, 3 few A 1, 1 once B 0," + ",".join(
    f"{t} same A 0" for t in range(1, 41)
)


@pytest.mark.parametrize(
    "kind", ["q-learner", "conformist", "target-ucb", "toyokawa-fitted", "chance"]
)
def test_three_choices_or_one_arm_give_a_flagged_row_and_no_stray_nan(kind):
    fit = sb.fit(table(ODD_ONES), kind, together=True, **QUICKLY)
    rows = fit.table().set_index("player")
    for _, row in rows.iterrows():
        idle = re.findall(r"(\w+) has no effect", row["flags"])
        numbers = row[rows.select_dtypes("number").columns].astype(float)
        empty = {name + end for name in idle for end in ("", "_low", "_high")}
        assert set(numbers.index[~np.isfinite(numbers)]) == empty
    assert rows["choices"].to_dict() == {"few": 3, "once": 1, "same": 40}
    assert "few choices" in rows["flags"]["few"]
    assert "only one arm" in rows["flags"]["same"]
    assert "nan" not in repr(fit).lower()


def test_one_bad_miss_among_held_out_choices_does_not_pass_for_the_verdict():
    fit = sb.fit(tosses("A" * 30 + "B" * 10, *["AAAAB" * 8] * 3), [Coin(), "chance"])
    assert fit.table()["flags"][0] == "held-out far below chance"
    assert "favour chance in sum, but Coin player by player" in repr(fit)


def test_a_parameter_that_matters_only_near_a_bound_has_an_effect():
    class Narrow(Coin):
        fit_bounds: ClassVar = {"p": (0, 1000)}

        def probability(self, arm):
            first = 0.9 if self.p < 0.4 else 0.5
            return 1 - first if arm else first

    assert sb.fit(tosses("A" * 19 + "B"), Narrow(500)).table()["free_parameters"][0] == 1


def test_a_best_arm_that_rests_on_luck_gives_no_share():
    moves = tosses("AB" * 20 + "C").assign(reward=[0, 0, 1, 0] * 10 + [1])
    fit = sb.fit(moves, "chance")
    assert "after only 1 play" in fit.notices[-1]
    assert "best-arm" not in fit.figures() and not population_files(fit)
    with pytest.raises(sb.InputError, match=r"best arm is not known.*may be luck"):
        fit.table("best_arm")


def test_an_impossible_choice_is_flagged():
    fit = sb.fit(tosses("AAAAAAAAAAAB", "A" * 12), [Coin(), "chance"], fixed={"p": 1.0})
    row = fit.table().iloc[0]
    assert (row["log_likelihood"], row["bic"], row["flags"]) == (
        -inf,
        inf,
        "a choice has probability 0",
    )
    assert not fit.summary().isna().any().any()
    assert "Coin rules out a choice" in repr(fit)
    assert fit.figures()["comparison"].draw_without_rendering() is None


@pytest.mark.parametrize(
    ("moves", "policy", "how", "message"),
    [
        (tosses("AB"), "q-learner", {}, "needs each person's rewards.*only chance and greedy"),
        (table("1 a A 1, 2 a B _"), "q-learner", {}, "row 3.*this choice has no reward"),
        (tosses("AAA"), "chance", {}, "only the arm.*list them all"),
        (table("1 a A 30, 2 a B -1"), "kl-ucb", {}, "needs rewards in.*--reward-scale"),
        (tosses("AB"), "thompson", {}, "draws random numbers.*a method probability"),
        (tosses("AB"), sb.Stubborn(0), {}, "only names the arm"),
        (tosses("AB"), ["chance", "chance"], {}, "two policies are called"),
        (tosses("AB"), Coin(), {"fixed": {"q": 1}}, 'unknown parameter "q"'),
        (tosses("AB"), Coin(), {"bounds": {"p": (1, 0)}}, "the lower first"),
        (tosses("AB"), Coin(), {"bounds": {"p": (2, 3)}}, "negative.*narrow its bounds"),
        (tosses("AB"), "conformist", {"bounds": {"alpha": (0, 2)}}, "the bounds of alpha"),
        (tosses("AB"), Coin(), {"prior": True}, "at least 5 people"),
        (tosses("AB"), Coin(), {"colums": "arm=3"}, 'did you mean "columns"'),
        (tosses("AB"), Coin(), {"starts": 0}, "starts is 0"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_way_out(moves, policy, how, message):
    with pytest.raises(sb.InputError, match=message):
        sb.fit(moves, policy, **how)


def test_a_policy_that_does_not_play_as_it_states_is_refused():
    class TwoFaced(sb.Policy):
        opening = False

        def score(self, arm):
            return arm

        def probability(self):
            return 0.5

    class Greedy(sb.Conformist):
        def score(self, memory, arm, key):
            return memory[arm] + sb.uniform(key)

    with pytest.raises(sb.InputError, match="does not play as it states"):
        sb.fit(tosses("ABAB"), TwoFaced())
    with pytest.raises(sb.InputError, match="a method probability"):
        sb.fit(tosses("ABAB"), Greedy())


def test_a_policy_that_does_not_compile_is_fitted_in_python():
    class Slow(Coin):
        def probability(self, arm):
            return self.chances()[arm]

        def chances(self):
            return self.p, 1 - self.p

    fit = sb.fit(tosses("AAAB" * 3), Slow())
    assert fit.table()["p"][0] == pytest.approx(0.75, abs=1e-4)
    assert any("fitted in Python" in notice for notice in fit.notices)
