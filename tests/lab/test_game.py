from contextlib import closing

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.lab.baselines import RUNS, regret_if_all_played, regret_if_one_played
from socialbandits.lab.database import Lab
from socialbandits.lab.design import MOST_SEATS, seat_policies
from socialbandits.lab.seat_names import seat_name
from tests.helpers import both_engines, net, played
from tests.lab.helpers import drawn


def test_the_better_button_and_the_numbers_are_drawn_for_each_game():
    setups = [drawn(4) for _ in range(80)]
    assert {setup["arm_of_button"][0] for setup in setups} == {0, 1}
    assert {setup["seats"][0]["number"] for setup in setups} == {1, 2, 3, 4}


def test_no_two_seats_of_a_lab_share_a_name_nor_two_of_a_game_an_animal():
    names = [seat_name(place) for place in range(3000)]
    assert len(set(names)) == len(names)
    for first in range(200):
        assert len({name.split()[1] for name in names[first : first + MOST_SEATS]}) == MOST_SEATS


@both_engines
@pytest.mark.parametrize("by_the_clock", [False, True])
def test_policy_seats_and_stand_ins_play_as_simulated_agents_do(stored, engine, by_the_clock):
    policies = {} if by_the_clock else dict.fromkeys("0123", "target-ucb")
    setup = drawn(4, "chain", rounds=50, policies=policies, time_limit=1)
    setup["arm_of_button"] = [1, 0]
    game = stored.games[stored.add_game(setup)]
    stored.set_clock(1, True)
    while not game.over:
        stored.time_out(1, game.finished_rounds + 1)
    arms = setup["arm_of_button"]  # policies go by the buttons
    bandit = sb.Bernoulli([setup["means"][arm] for arm in arms], order="given")
    history = played(net("chain", 4), bandit, sb.TargetUCB(), engine, seed=setup["seed"])
    found = [[arms.index(move.arm) for move in own] for own in game.moves]
    assert found == history.actions.T.tolist()
    assert set(game.table()["timed_out"]) == {by_the_clock}


@pytest.mark.parametrize("kind", seat_policies())
def test_a_policy_plays_the_same_whether_or_not_the_lab_is_restarted(here, kind):
    setup = drawn(3, rounds=12, policies={"2": kind}, time_limit=1, stand_in=kind)

    def play(path, restarts):
        lab = Lab(path)
        lab.add_game(setup), lab.set_clock(1, True)
        for round_ in range(1, 13):
            for seat in (0, 1) if round_ % 3 else (0,):
                lab.choose(1, seat, round_, "AB"[round_ % 2], None)
            lab.time_out(1, round_)
            if restarts:
                lab.close()
                lab = Lab(path)
        with closing(lab):
            return lab.games[1].moves

    assert play(here / "steady", False) == play(here / "restarted", True)


@pytest.mark.parametrize("kind", seat_policies())
def test_what_a_policy_presses_does_not_tell_the_order_of_the_means(stored, kind):
    setup = drawn(2, rounds=12, policies={"1": kind}, time_limit=1, stand_in=kind)
    pressed = []
    for means, arm_of_button in (([0.6, 0.4], [0, 1]), ([0.4, 0.6], [1, 0])):
        number = stored.add_game(setup | {"means": means, "arm_of_button": arm_of_button})
        stored.set_clock(number, True)
        for round_ in range(1, 13):
            stored.time_out(number, round_)
        pressed.append(stored.games[number].table()["button"].tolist())
    assert pressed[0] == pressed[1]
    assert len(pressed[0]) == 24


def target_ucb_beside(seen, means, runs):
    """The formula, written apart from the package. `seen` is [neighbour, round]."""
    rng, means, rows = np.random.default_rng(0), np.array(means), np.arange(runs)
    plays, wins = np.zeros((2, runs, 2))
    for t in range(1, seen.shape[1] + 1):
        arm = np.full(runs, t - 1)
        if t > 2:
            theirs = np.bincount(seen[:, : t - 1].ravel(), minlength=2) / len(seen)
            optimism = np.sqrt(np.maximum(0, theirs - plays) / np.maximum(theirs, 1e-9))
            scores = wins / plays + np.sqrt(2 * np.log(t) / plays) * optimism
            arm = (scores + 1e-12 * rng.random(scores.shape)).argmax(axis=1)
        plays[rows, arm] += 1
        wins[rows, arm] += rng.random(runs) < means[arm]
    return plays @ (means.max() - means)


def test_target_ucb_in_a_seat_is_shown_what_its_neighbours_really_played():
    watches, means = ((1,), (0, 2), (1,)), (0.6, 0.4)
    arms = np.array([[0] * 100, [1] * 100, [0, 1] * 50])
    found = regret_if_one_played(watches, means, arms.tolist())
    for seat, watched in enumerate(watches):
        regrets = target_ucb_beside(arms[list(watched)], means, 20_000)
        assert found[seat] == pytest.approx(regrets.mean(), abs=4 * regrets.std() / RUNS**0.5)
    assert found[0] > 4 * regret_if_all_played(watches, means, 100)["Target-UCB"][0]
