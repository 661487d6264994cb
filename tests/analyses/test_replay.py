"""`replay` on a lab's export, where policies made some of the moves."""

import re

import numpy as np
import pytest

import socialbandits as sb
from tests.helpers import write

pytestmark = pytest.mark.usefixtures("without_figures")


@pytest.fixture
def replayed(cli):
    """A capital is a person's move, and a small letter is a policy's. B costs 0.5."""

    def replay(*seats, options=()):
        rows = [
            f"{round_},p{seat},{arm.upper()},{'person' if arm.isupper() else 'ucb'}\n"
            for seat, arms in enumerate(seats, 1)
            for round_, arm in enumerate(arms, 1)
        ]
        write("game.csv", "round,player,arm,played_by\n" + "".join(rows))
        ran = cli("replay", "game.csv", "--means", 0.75, 0.25, "--runs", 2, *options)
        header, *lines = (re.split(" {2,}", line) for line in ran.out.splitlines() or [""])
        column = {name: [line[place] for line in lines] for place, name in enumerate(header)}
        return column, ran.err

    return replay


def test_a_policys_seat_is_not_among_the_people(replayed):
    column, said = replayed("AAAB", "bbbb", "ABBB", options=["--out", "out"])
    assert column["player"] == ["1: player p1", "3: player p3", "all, as a group"]
    assert list(map(float, column["regret"])) == [0.5, 1.5, 1]
    assert 'left out of the people’s results: 4 moves by "ucb"' in said
    assert "no person played in 1 seat" in said
    assert "compare only rows" not in said
    assert sb.load("out").history("a Target-UCB clique").actions.shape == (4, 2)


def test_moves_after_a_hand_over_or_a_time_out_are_not_the_persons(replayed):
    column, said = replayed("AbBA", "BAbb", "AAAB")
    assert column["rounds"] == ["3", "2", "4", "2"]
    assert list(map(float, column["regret"])) == pytest.approx([0.5, 0.5, 0.5, 1 / 3], abs=0.001)
    assert "players made from 2 to 4 choices" in said
    column, said = replayed("AbBA", "BAbb", "AAAB", options=["--rounds", 2])
    assert list(map(float, column["regret"]))[:3] == [0.5, 0.5, 0]
    assert "compare only rows" not in said


def test_more_rounds_than_a_person_played_are_refused(replayed):
    assert "2 rounds, and 3 are asked for" in replayed("BAbb", options=["--rounds", 3])[1]


def test_a_file_of_policies_alone_is_replayed_as_such(replayed):
    column, said = replayed("ab", "bb", options=["--out", "out"])
    assert list(map(float, column["regret"])) == [0.5, 1, 0.75]
    assert 'no move is by a "person"' in said
    assert "the policies together" in set(sb.load("out").summary()["condition"])


def test_the_result_compares_only_players_with_equal_rounds(replayed):
    replayed("AAAB", "BA", "ABBB", "BB", options=["--out", "out"])
    summary = sb.load("out").summary().query("baseline != ''")
    pairs = set(zip(summary["condition"], summary["baseline"], strict=True))
    assert pairs == {
        ("3: player p3", "1: player p1"),
        ("4: player p4", "2: player p2"),
        ("the people together", "2: player p2"),
        ("a Target-UCB clique", "the people together"),
    }


def test_a_seat_replayed_whole_says_which_moves_were_a_policys(replayed, cli):
    assert "no person made" not in replayed("AAAB", "BAbb")[1]
    bound = ["bound", "--recording", "game.csv", "--means", 0.75, 0.25, "--runs", 2, "--player"]
    assert "no person made" not in cli(*bound, 1).err
    assert 'p2 is replayed with moves that no person made: 2 moves by "ucb"' in cli(*bound, 2).err


def table_of(cli, text, *options):
    ran = cli("replay", write("r.csv", text), "--runs", 20, *options)
    return [re.split(" {2,}", line)[1:] for line in ran.out.splitlines()[1:]]


@pytest.mark.parametrize(("win", "loss"), [(8, 0), (0.125, 0), (4, -4)])
def test_wins_of_any_size_scale_the_regret_of_people_and_of_learners(cli, win, loss):
    def regrets(win, loss):
        plays = [("A", win), ("A", win), ("A", loss), ("A", win), ("B", loss), ("B", loss)] * 5
        text = "arm,reward\n" + "".join(f"{arm},{paid}\n" for arm, paid in plays)
        means = [loss + (win - loss) * chance for chance in (0.75, 0.25)]
        ((person, learner),) = table_of(cli, text, "--means", *means)
        return np.array([float(person), float(learner.split()[0])])

    assert regrets(win, loss) == pytest.approx(regrets(1, 0) * (win - loss), rel=0.003)


def test_means_in_points_with_no_rewards_give_only_the_peoples_regret(cli):
    text = "player,t,arm\na,1,A\na,2,B\nb,1,B\nb,2,B\n"
    assert table_of(cli, text, "--means", 60, 40) == [["20"], ["40"], ["30"]]
    assert table_of(cli, text, "--means", 60, 40, "--alone") == [["20"], ["40"]]


def test_a_file_that_carries_its_chances_needs_no_means_and_takes_no_others(cli):
    text = "t,arm,reward,chance_A,chance_B\n1,B,1,0.75,0.25\n2,B,0,0.75,0.25\n"
    assert float(table_of(cli, text)[0][0]) == 1
    assert "gives the chances 0.75, 0.25" in cli("replay", "r.csv", "--means", 0.6, 0.4).err


def test_other_rewards_scale_too_and_means_on_another_scale_are_refused(cli):
    def regrets(unit):
        plays = zip("AAABAB" * 3, [5, 7, 6, 3, 6, 5] * 3, strict=True)
        text = "arm,reward\n" + "".join(f"{arm},{paid * unit}\n" for arm, paid in plays)
        ((person, learner),) = table_of(cli, text, "--means", 6 * unit, 4 * unit)
        return np.array([float(person), float(learner.split()[0])])

    assert regrets(0.125) * 64 == pytest.approx(regrets(8), rel=0.005)
    assert "theory" not in cli("replay", "r.csv", "--means", 48, 32, "--runs", 2).err
    assert "in the unit of the rewards" in cli("replay", "r.csv", "--means", 600, 400).err
