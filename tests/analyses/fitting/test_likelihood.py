"""The likelihood against published values and sums by hand, and what each person is shown."""

from dataclasses import dataclass
from math import exp, inf, log, sqrt

import networkx as nx
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.analyses.fitting.candidates import candidates_of
from socialbandits.analyses.fitting.estimates import estimate
from socialbandits.analyses.fitting.likelihood import Likelihood, chances_in_python
from socialbandits.analyses.fitting.people import problems_of
from socialbandits.analyses.fitting.requirements import unit_of
from tests.analyses.fitting.helpers import recorded, table
from tests.helpers import shared, write

FITTABLE = [
    *("chance", "q-learner", "conformist", "toyokawa", "toyokawa-fitted", "epsilon-greedy"),
    *("target-ucb", "ucb", "pooled-ucb", "kl-ucb", "greedy-follower"),
]
COPIER = sb.Conformist(sigma=1, theta=1)
THREE = "1 a A 1, 1 b A 0, 1 c B 0, 2 a A 1, 2 b B 1, 2 c B 0"


@pytest.fixture(scope="module")
def published():
    folder, columns = (
        shared("data/toyokawa2019"),
        "player=person,game=room,arm=machine,reward=result",
    )
    recording = sb.read_recording(folder / "choices.csv", columns=columns, reward_scale=100)
    return recording, pd.read_csv(folder / "fits.csv", index_col="person")


def test_the_authors_log_likelihoods_are_matched(published):
    recording, theirs = published
    rows = theirs.drop(columns="log_likelihood").iterrows()
    ours = [recording.log_likelihood(sb.FittedToyokawa(**row.dropna()), who) for who, row in rows]
    assert len(ours) == 245
    assert ours == pytest.approx(theirs["log_likelihood"].tolist(), abs=1e-6)
    assert sum(ours) == pytest.approx(-8118.419, abs=5e-4)


def test_our_fit_is_at_least_as_likely_as_the_authors(published):
    recording, theirs = published
    candidates, _ = candidates_of("toyokawa-fitted", {}, {})
    (candidate,), unit = candidates, unit_of(recording._games, candidates)
    for name, (low, high) in candidate.for_the_recording(unit).free.items():
        assert theirs[name].dropna().between(low, high).all()
    labels = [person.label for person in recording._games.people]
    problems = dict(zip(labels, problems_of(recording._games.in_units_of(unit), 0), strict=True))
    likelihood = Likelihood(candidate, problems[labels[0]].turns)
    ours = [estimate(likelihood, problems[who], None, None, False) for who in theirs.index]
    assert ([each.log_likelihood for each in ours] >= theirs["log_likelihood"]).mean() >= 0.98


def test_a_q_learner_by_hand():
    recording = sb.read_recording(table("1 a A 1, 2 a B 4, 3 a A 0"), reward_scale=0.5)
    by_hand = log(1 / 2) + log(1 / (1 + exp(2 * 0.25))) + log(1 / (1 + exp(2 * (1 - 0.25))))
    assert recording.log_likelihood(sb.QLearner(0.5, 2), "a") == pytest.approx(by_hand)


def test_a_score_goes_through_a_softmax_with_a_lapse_after_an_opening_in_any_order():
    recording = sb.read_recording(table("1 a B 1, 2 a B 0, 3 a A 0, 4 a A 1"))
    lead = 0.5 + sqrt(2 * log(4) / 2) - sqrt(2 * log(4))
    by_hand = log(0.5) + log(0.1) + log(0.9) + log(0.8 / (1 + exp(3 * lead)) + 0.1)
    policy = {"kind": "soft-ucb", "precision": 3, "lapse": 0.2}
    assert recording.log_likelihood(policy, "a") == pytest.approx(by_hand)


@pytest.mark.parametrize("kind", FITTABLE)
def test_the_compiled_likelihood_is_that_of_the_hooks_in_python(kind):
    moves = recorded(sb.Conformist())[0].sample(frac=0.9, random_state=0).sort_index()
    (candidate,), _ = candidates_of(kind, {}, {})
    values = [0.4 * low + 0.6 * high for low, high in candidate.free.values()]
    for turns, _ in problems_of(sb.read_recording(moves)._games, 0):
        likelihood = Likelihood(candidate, turns)
        assert not likelihood.notice
        in_python = chances_in_python(candidate.at(values), turns)
        assert likelihood.chances(turns, values) == pytest.approx(in_python, rel=1e-12)


def chance_of_second_choice(recording):
    return 2 * exp(recording.log_likelihood(COPIER, "a"))


def test_who_is_watched_goes_by_an_option_a_column_or_a_graph(here):
    moves = table(THREE)
    assert chance_of_second_choice(sb.read_recording(moves, together=True)) == pytest.approx(0.5)
    moves["watches"] = ["b", "a c", ""] * 2
    assert chance_of_second_choice(sb.read_recording(moves)) == pytest.approx(1.1 / 1.2)
    for graph in (nx.DiGraph(["ac", "bc"]), write("g.csv", "source,target\na,c\nb,c\n")):
        recording = sb.read_recording(moves, graph=graph)
        assert chance_of_second_choice(recording) == pytest.approx(0.1 / 1.2)
        assert any("the column watches is ignored" in notice for notice in recording.notices)


def test_a_policys_move_is_seen_and_learnt_from_but_not_fitted():
    moves = table(THREE).assign(played_by=["ucb", "person", "ucb", "person", "person", "ucb"])
    recording = sb.read_recording(moves, together=True)
    assert recording.log_likelihood(sb.QLearner(1, 1), "a") == pytest.approx(-log(1 + exp(-1)))
    assert exp(recording.log_likelihood(COPIER, "b")) == pytest.approx(0.5 * 0.5)
    rows = sb.fit(recording, "chance").table()
    assert rows[["player", "choices"]].to_numpy().tolist() == [["a", 1], ["b", 2]]
    assert any(
        'no person played in 1 seat, the first being player "c"' in x for x in recording.notices
    )


def test_a_misspelt_person_is_named_among_the_policies():
    moves = table(THREE).assign(played_by=["Person", "persn", "ucb", "person", "person", "ucb"])
    notices = " ".join(sb.read_recording(moves).notices)
    assert 'not fitted: 1 move by "persn", 2 moves by "ucb"' in notices


def test_a_missed_round_counts_as_time_and_the_others_are_still_seen():
    @dataclass(frozen=True)
    class Clock(sb.Policy):
        def probability(self, t, watched, arm):
            first = (1 + watched[0]) / (10 + t)
            return 1 - first if arm else first

    moves = table("1 a B 0, 1 b A 0, 2 b A 0, 3 b B 0, 4 a A 0, 4 b A 0")
    recording = sb.read_recording(moves, together=True)
    assert exp(recording.log_likelihood(Clock(), "a")) == pytest.approx(10 / 11 * 3 / 14)


def test_rounds_that_all_missed_at_the_start_count_as_time():
    recording = sb.read_recording(table("1 a _ _, 2 a _ _, 3 a A 1, 4 a B 0"))
    assert recording.to_frame()["round"].tolist() == [3, 4]


def test_rooms_that_someone_moves_between_are_not_merged_into_one_game():
    moves = table("x 1 a A, x 1 b B, y 1 c A, x 2 a A, y 2 b B, y 2 c A", "room round player arm")
    with pytest.raises(sb.InputError, match="--columns game=room"):
        sb.read_recording(moves)
    apart = sb.read_recording(moves, columns="game=room").to_frame()
    assert set(apart.query("player == 'a'")["watches"]) == {"b"}
    assert "1 game" in repr(sb.read_recording(moves.assign(room=moves["round"])))


def test_someone_idle_in_another_game_cannot_be_watched_in_this_one():
    rows = "x 1 a A b, x 1 b _ _, x 2 a A b, y 1 c B {}, y 1 d A _, y 2 d A _"
    columns = "game round player arm watches"
    assert "3 players" in repr(sb.read_recording(table(rows.format("d"), columns)))
    with pytest.raises(sb.InputError, match='watches "b", who is not in that game'):
        sb.read_recording(table(rows.format("b"), columns))


@pytest.mark.parametrize("title", ["", "My class\n"])
def test_semicolons_between_the_watched_are_not_the_files_separator(here, title):
    understood = sb.read_recording(table(THREE), together=True).to_frame()
    saved = write("saved.csv", title + understood.to_csv(index=False))
    pd.testing.assert_frame_equal(sb.read_recording(saved).to_frame(), understood)


def test_a_missing_reward_of_a_policys_move_is_never_taken_for_0():
    moves = table(THREE.replace("c B 0", "c B _")).assign(played_by=["", "", "ucb"] * 2)
    recording = sb.read_recording(moves, together=True)
    assert recording.log_likelihood(sb.QLearner(0, 1), "a") == pytest.approx(log(0.25))
    with pytest.raises(sb.InputError, match=r"row 4.*has no reward"):
        recording.log_likelihood("pooled-ucb", "a")
    moves.loc[5, ["played_by", "reward"]] = "person", "1"
    with pytest.raises(sb.InputError, match=r"row 4.*has no reward"):
        sb.fit(moves, "q-learner")


def test_a_probability_too_small_for_a_float_is_0_and_not_a_wrong_number():
    recording = sb.read_recording(table("1 a A 1000, 2 a B 0"))
    with pytest.warns(sb.Notice, match="probability is 0, or below"):
        assert recording.log_likelihood(sb.QLearner(1, 6), "a") == -inf


def test_weights_count_when_they_are_asked_for():
    graph = nx.Graph([("a", "b", {"weight": 3}), ("a", "c", {"weight": 1})])
    weighted = sb.read_recording(table(THREE), graph=graph, weight=True)
    assert chance_of_second_choice(weighted) == pytest.approx(1.6 / 2.2)


def test_games_that_seem_unlike_are_pointed_out():
    moves = table("x 1 a A, x 2 a B, x 3 a C, y 2 a A, y 3 a B", "game round player arm")
    *_, arms, rounds = sb.read_recording(moves).notices
    assert 'game "y" never plays C' in arms
    assert 'game "y", in round 2' in rounds


def test_what_was_understood_reads_back_the_same_and_files_stay_apart(here):
    for name in ("one.csv", "two.csv"):
        labels = {"player": ["Ann Lee", "b", "c"] * 2, "watches": ["b c", "Ann Lee, c", ""] * 2}
        table(THREE).assign(**labels).to_csv(name, index=False)
    understood = sb.read_recording(["one.csv", "two.csv"]).to_frame()
    assert understood["game"].unique().tolist() == ["one", "two"]
    pd.testing.assert_frame_equal(sb.read_recording(understood).to_frame(), understood)


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"graph": nx.Graph(["ab"])}, 'no node of its own for the player "c"'),
        ({"reward_scale": 0}, "reward_scale is 0"),
        ({"means": [0.5]}, "a number for each arm"),
        ({"arms": ["A", "C"]}, 'unknown arm "B"'),
        ({"columns": {"watches": "arm"}}, "arm"),
    ],
)
def test_a_recording_that_cannot_be_read_so_says_why(how, message):
    with pytest.raises(sb.InputError, match=message):
        sb.read_recording(table(THREE), **how)
