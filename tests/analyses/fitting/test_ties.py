from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, mannwhitneyu, norm

import socialbandits as sb
from socialbandits.analyses.ties.misfit import misfits
from tests.analyses.fitting.helpers import moves_of, recorded, table
from tests.helpers import net, played

REDRAWN = sb.Bernoulli(arms=4, redraw=0.02)


def games_of(policy, watch, rounds, games):
    for game in range(games):
        history = played(
            net("random-out", 10, watch=watch), REDRAWN, policy, rounds=rounds, run=game
        )
        yield sb.ties(moves_of(history, 10), graph=history.to_networkx(), workers=1).table()


@pytest.mark.parametrize(("rounds", "games", "least"), [(100, 30, 0.87), (300, 8, 0.97)])
def test_the_ties_of_conformists_are_ranked_first(rounds, games, least):
    pairs = pd.concat(games_of(sb.Conformist(sigma=0.3), 2, rounds, games))
    true, others = pairs["z"][pairs["could_see"]], pairs["z"][~pairs["could_see"]]
    assert len(true) == 20 * games
    assert mannwhitneyu(true, others).statistic / len(true) / len(others) >= least


@pytest.mark.parametrize("policy", [sb.Conformist(), sb.TargetUCB()], ids=lambda each: each.kind)
def test_agents_who_ignore_each_other_seldom_seem_tied(policy):
    assert (pd.concat(games_of(policy, 0, 200, 8))["p"].dropna() < 0.05).mean() <= 0.07


@pytest.fixture(scope="module")
def copying():
    """Player 1 repeats player 0, and player 2 is a policy's seat."""
    moves = recorded(sb.Chance(), seats=3)[0]
    arms = moves["arm"].to_numpy().reshape(-1, 3).copy()
    arms[1:, 1] = arms[:-1, 0]
    return moves.assign(arm=arms.ravel(), played_by=["person", "person", "chance"] * len(arms))


def test_the_arrow_points_at_whom_one_follows(copying):
    found = sb.ties(copying)
    pairs = found.table()
    assert list(pairs.columns[:6]) == ["game", "watcher", "watched", "weight", "z", "p"]
    assert (pairs["watcher"] + pairs["watched"]).tolist() == ["01", "02", "10", "12"]
    assert pairs["p"].tolist() == pytest.approx(norm.sf(pairs["z"]))
    assert pairs["q"].tolist() == pytest.approx(false_discovery_control(pairs["p"]))
    assert nx.to_dict_of_lists(found.to_networkx()) == {"0": [], "1": ["0"], "2": []}


@pytest.mark.parametrize(("scale", "shift"), [(1e6, 0), (1, 100), (0.1, -7)])
def test_neither_the_units_nor_the_zero_of_rewards_matter(copying, scale, shift):
    moved = copying.assign(reward=copying["reward"] * scale + shift)
    plain, found = (sb.ties(moves).table()["z"].tolist() for moves in (copying, moved))
    assert found == pytest.approx(plain, abs=1e-4)


def followers(policy, run, rounds=300):
    history = played(net("random-out", 10, watch=2), REDRAWN, policy, rounds=rounds, run=run)
    return moves_of(history, 10).assign(game=run)


def test_those_who_follow_a_longer_history_get_weights_and_no_verdict(here):
    found = sb.ties(followers(sb.TargetUCB(), 0), "out", workers=1)
    pairs = found.table()
    assert pairs["is_tie"].dtype == bool and not pairs["is_tie"].any()
    assert pairs[["p", "q"]].isna().all().all() and np.isfinite(pairs[["weight", "z"]]).all().all()
    assert pairs["flags"].str.fullmatch("no verdict: the (watcher|game) misfits").all()
    assert all(dict(nx.read_graphml("out/ties.graphml").nodes(data="no_verdict")).values())
    for text in (repr(found), Path("out/report.html").read_text("utf-8")):
        assert "no verdict on the 90 ordered pairs" in text
        assert not any(x in text for x in ("Found 0", "discovery rate", "is inconclusive"))
    assert all("no verdict" in each.axes[0].get_title() for each in found.figures().values())


def test_a_game_that_misfits_leaves_the_others_their_verdicts():
    games = [followers(sb.TargetUCB(), 0, 150)] + [
        followers(sb.Conformist(), n, 150) for n in (1, 2)
    ]
    found = sb.ties(pd.concat([games[0].query("player < 5"), *games[1:]]), workers=1)
    judged = found.table().dropna(subset="q")
    assert set(judged["game"]) == {"1", "2"}
    assert judged["q"].tolist() == pytest.approx(false_discovery_control(judged["p"]))
    assert f"among {len(judged)} ordered pairs" in repr(found) and "no verdict" in repr(found)


@pytest.mark.parametrize(
    ("z", "expected"),
    [
        ([2.0], False),
        ([4.0], True),
        ([2.0] * 10, True),
        ([0.7] * 10_000, False),
        ([4.0] * 20 + [0.0] * 80, True),
        ([4.0] * 2 + [0.0] * 98, False),
        ([2.0] * 10 + [np.nan] * 90, True),
        ([np.nan], False),
    ],
)
def test_a_group_misfits_on_average_or_in_number(z, expected):
    assert misfits(np.column_stack([z, np.multiply(z, 0)])) is expected


def test_thin_data_are_flagged_and_lone_players_counted():
    moves = table(
        "1 1 a A 1, 1 1 b B 0, 1 2 a B 0, 1 3 a A 0, 2 1 c A 1", "game round player arm reward"
    )
    found = sb.ties(moves)
    assert np.isfinite(found.table().select_dtypes("number")).all().all()
    assert found.table()["flags"].tolist() == ["few choices", "few choices; only one arm"]
    assert "left out 1 player who played alone" in found.notices


def test_no_rewards_or_no_company_is_an_error(copying):
    with pytest.raises(sb.InputError, match="needs each person's rewards"):
        sb.ties(copying.drop(columns="reward"))
    with pytest.raises(sb.InputError, match="nobody shares a game"):
        sb.ties(copying.query("player == 0"))
